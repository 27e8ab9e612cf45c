"""Prints what the host must know of this interpreter. It runs no pack's code."""

import sys

# No module in the current folder may stand in for one of these.
del sys.path[0]

import glob
import json
import os
import sysconfig
from importlib import metadata, util


def location(module: str) -> str:
    spec = util.find_spec(module.partition(".")[0])
    folders = list(spec.submodule_search_locations or ()) if spec else []
    return folders[0] if folders else (spec and spec.origin) or ""


def main() -> None:
    is_recent = sys.version_info >= (3, 10)
    points = metadata.entry_points(group="soundstage.packs") if is_recent else ()
    sdk = location("soundstage")
    own = [os.path.realpath(sys.executable), os.path.join(sys.prefix, "pyvenv.cfg")]
    # It is a link where the package is being developed.
    own += glob.glob(os.path.join(glob.escape(sdk), "_native.*"))
    facts = {
        "executable": sys.executable,
        "is_recent": is_recent,
        "has_sdk": bool(sdk) and os.path.isdir(os.path.join(sdk, "pack")),
        "path": [os.path.abspath(folder) for folder in sys.path],
        "needs": [*own, sdk, sysconfig.get_config_var("LIBDIR") or ""],
        "entry_points": [[location(it.module), it.module, it.attr] for it in points],
    }
    print(json.dumps(facts))


main()

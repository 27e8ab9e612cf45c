"""Stores one small file of each format in `stored/N`, for a release that changes a format.

Run it with the release's Python package installed: `python store.py N FROZEN_LIBRARY`.
"""

import inspect
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import soundstage as ss

HERE = Path(__file__).resolve().parent
WRITE = [
    "run frozen_watch --agent frozen_keeper --export trace.json",
    "run frozen_office --oracle --export office.json.gz",
    "bench frozen_watch frozen_office --oracle --runs 2 --out bench",
    "experiment run tides.yaml --out experiment",
    "society run --config harbour.yaml --steps days.yaml --out society",
]
READ = [
    "judge trace.json office.json.gz bench/traces",
    "replay trace.json",
    "replay office.json.gz",
    "report bench",
    "report experiment",
    "report society",
    "society show society",
    "society show society --agent 1 --history",
    "society show society --env FrozenHarbourEnv --at 2",
]


def command(words: str) -> str:
    line = [sys.executable, "-m", "soundstage", *words.split()]
    return subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True).stdout


def flags(words: str) -> Iterator[str]:
    """A line for each command: its words, and then its flags."""
    text = command(f"{words} --help")
    listed = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", text, re.MULTILINE)
    yield " ".join([*words.split(), *(it for pair in listed for it in pair if it)])
    commands = text.partition("Commands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (?!help )([a-z]\S*)", commands, re.MULTILINE):
        yield from flags(f"{words} {name}")


def names() -> dict[str, list[str]]:
    """Each public name of the package, with its parameters if it has any."""
    found = {name: getattr(ss, name) for name in ss.__all__}
    for name, owner in list(found.items()):
        if inspect.isclass(owner):
            members = vars(owner).items()
            found |= {
                f"{name}.{key}": it
                for key, it in members
                if key[0] != "_" or key == "__init__"
            }
    return {
        name: list(inspect.signature(it).parameters) if inspect.isfunction(it) else []
        for name, it in found.items()
    }


def pickled_state() -> bytes:
    """Of a scenario file, since a state of a pack's scenario needs that very library."""
    env = ss.Environment("errand.json")
    state, _ = env.reset(seed=4)
    add = ss.ToolCall(
        "Contacts__add_new_contact", {"first_name": "Ines", "last_name": "Faro"}
    )
    for action in (add, ss.Action(wait=30)):
        state = env.step(state, action).next_state
    return pickle.dumps(state, protocol=4)


def store(folder: Path, library: Path) -> None:
    inputs = [Path(shutil.copy(it, folder)) for it in (HERE / "inputs").iterdir()]
    os.chdir(folder)
    Path("state.pickle").write_bytes(pickled_state())
    Path("names.json").write_text(json.dumps(names(), indent=1) + "\n")
    Path("flags.txt").write_text("".join(f"{line}\n" for line in flags("")))

    Path("plugins").mkdir()
    shutil.copy(library, "plugins/frozen" + library.suffix)
    for words in WRITE:
        command(words)
    printed = {words: json.loads(command(f"{words} --json")) for words in READ}
    Path("printed.json").write_text(json.dumps(printed, indent=1) + "\n")
    shutil.rmtree("plugins")
    for path in inputs:
        path.unlink()


if __name__ == "__main__":
    (target := HERE / "stored" / sys.argv[1]).mkdir(parents=True)
    store(target, Path(sys.argv[2]).resolve())

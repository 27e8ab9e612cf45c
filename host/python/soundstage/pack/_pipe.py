"""Serves one pack to the process that started this one, over standard input and output.

A frame is a header, the handles that the host has dropped, an operation and a body. An answer has `=` and its
status in place of the operation. While one side waits for an answer, the other may make requests of its own.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import signal
import struct
import sys
from typing import Any

from ._server import Server

#: A handle, and the lengths of the three parts.
HEADER = struct.Struct("<QIII")


def load(root: str, module: str, function: str) -> tuple[str, str, Any]:
    top, _, _ = module.partition(".")
    # A pack may well be called `calendar`.
    name = f"{top}_pack" if top in sys.stdlib_module_names else top
    path = os.path.join(root, top)
    path = os.path.join(path, "__init__.py") if os.path.isdir(path) else f"{path}.py"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    # Its neighbours come after the standard library, and before what is installed.
    installed = [at for at, folder in enumerate(sys.path) if folder.endswith("-packages")]
    sys.path.insert(min(installed, default=len(sys.path)), root)
    sys.modules[name] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    register = getattr(importlib.import_module(name + module[len(top) :]), function)
    return top, str(getattr(package, "__version__", "0")), register


def main() -> None:
    root, original, module, function = json.loads(sys.argv[1])
    # What the pack prints or reads must not touch the frames.
    incoming, outgoing = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # Ctrl-C is for the host, which may go on after it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    server = Server(
        lambda: load(root, module, function), (root + os.sep, os.path.join(original, ""))
    )

    def write(handle: int, op: str, body: str) -> None:
        name, text = op.encode(), body.encode(errors="replace")
        outgoing.write(HEADER.pack(handle, 0, len(name), len(text)) + name + text)
        outgoing.flush()

    def serve() -> tuple[int, str]:
        """Until the host answers."""
        while header := incoming.read(HEADER.size):
            handle, count, op_length, length = HEADER.unpack(header)
            dropped = struct.unpack(f"<{count}Q", incoming.read(8 * count)) if count else ()
            op, body = incoming.read(op_length).decode(), incoming.read(length).decode()
            if op[0] == "=":
                return int(op[1:]), body
            status, body, made = server.answer(handle, op, body, ask, dropped)
            write(made, f"={status}", body)
        os._exit(0)

    def ask(op: str, body: str) -> tuple[int, str]:
        write(0, op, body)
        return serve()

    serve()

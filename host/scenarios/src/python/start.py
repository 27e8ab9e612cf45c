"""Serves a pack. The arguments are the pack, and then the interpreter's path."""

import sys

sys.path[:] = sys.argv[2:]
try:
    from soundstage.pack._pipe import main
except Exception as error:  # noqa: BLE001
    import struct

    why = f"could not import soundstage in {sys.executable}: {error}".encode()
    sys.stdout.buffer.write(struct.pack("<QIII", 0, 0, 2, len(why)) + b"=2" + why)
    sys.stdout.flush()
    sys.stdin.read()
else:
    main()

"""The `soundstage` command.

Workers and probes run this file as a script, in an interpreter that imports nothing else. So they
start quickly, and no module in the user's folder can stand in for one of ours.
"""

import os
import signal
import sys

PROGRAM = sys.executable
LEADING = ["-I", "-S", os.path.abspath(__file__)]


def main() -> None:
    if __package__:
        from . import _native
    else:
        sys.path.append(os.path.dirname(__file__))
        import _native  # type: ignore[import-not-found, no-redef]

    # Python's own handler would run only after the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(PROGRAM, LEADING, sys.argv[1:]))


if __name__ == "__main__":
    main()

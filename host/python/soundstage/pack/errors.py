from __future__ import annotations

from collections.abc import Iterable


class Refusal(Exception):
    """A deliberate no, whose message goes to the caller. A tool that raises it has changed nothing.

    Any other exception is a bug, and makes the verdict `error`.
    """


def did_you_mean(name: str, known: Iterable[str]) -> str:
    import difflib

    known = list(known)
    if near := difflib.get_close_matches(name, known, 1):
        return f"; did you mean `{near[0]}`?"
    return f"; there are: {', '.join(known)}" if known else ""

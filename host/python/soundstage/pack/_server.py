"""Answers the host's requests to one pack, whatever carries them. No exception gets past it."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable

from ._host import BROKE, OK, REFUSED, UNSUPPORTED, Host, Served, Unsupported
from ._types import to_json
from .errors import Refusal
from .registry import Registry
from .stage import BuiltScenario

#: Gives a pack's name, its version and its `register_scenarios`.
Load = Callable[[], tuple[str, str, Callable[[Registry], object]]]


class Server:
    def __init__(self, load: Load, shown_as: tuple[str, str] = ("", "")) -> None:
        """Tracebacks show the second folder of `shown_as` in place of the first, which is a copy of it."""
        self._load, self._shown_as = load, shown_as
        self._served: dict[int, Served] = {}
        self._handles = itertools.count(1)

    def answer(
        self, handle: int, op: str, body: str, host: Host, dropped: Iterable[int]
    ) -> tuple[int, str, int]:
        """A status, a body, and the handle of what was made or else 0."""
        for gone in dropped:
            del self._served[gone]
        try:
            if not handle:
                return OK, self._register(host), 0
            result, made = self._served[handle].answer(op, body, host)
            return OK, result, self._keep(made) if made else 0
        except Unsupported:
            return UNSUPPORTED, f"`{op}` is not supported", 0
        except Refusal as refusal:
            is_authors = op == " create" or isinstance(self._served.get(handle), BuiltScenario)
            place = self._frames(refusal)[-1:] if is_authors else []
            return (
                REFUSED,
                "".join([f"{it.splitlines()[0].strip()}: " for it in place]) + str(refusal),
                0,
            )
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # noqa: BLE001
            return BROKE, self._report(error), 0

    def _register(self, host: Host) -> str:
        name, version, register = self._load()
        register(registry := Registry(host))
        components = [(info, self._keep(factory)) for info, factory in registry._components]
        return to_json({"pack": {"name": name, "version": version}, "components": components})

    def _keep(self, served: Served) -> int:
        self._served[handle := next(self._handles)] = served
        return handle

    def _frames(self, error: BaseException) -> list[str]:
        """The author's own."""
        import traceback

        ours = (os.path.dirname(__file__), "<frozen ")
        own = [
            it
            for it in traceback.extract_tb(error.__traceback__)
            if not it.filename.startswith(ours)
        ]
        return [
            frame.replace(*self._shown_as)
            for frame in traceback.StackSummary.from_list(own).format()
        ]

    def _report(self, error: BaseException) -> str:
        frames, cause = self._frames(error), str(error)
        if isinstance(error, SyntaxError):
            frames.append(
                f'  File "{error.filename}", line {error.lineno}\n'.replace(*self._shown_as)
            )
            cause = error.msg
        heading = "\nTraceback (most recent call last):\n" * bool(frames)
        earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        before = f"\nBefore that, it {self._report(earlier)}" if earlier else ""
        return f"raised {type(error).__name__}: {cause}{heading}{''.join(frames).rstrip()}{before}"

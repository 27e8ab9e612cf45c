"""Requests to the host, and the objects that answer the host's own."""

from __future__ import annotations

import json
from collections.abc import Callable, Coroutine, Generator, MutableSequence, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any, TypeAlias, TypeVar

from ._types import parse_datetime, to_json
from .errors import Refusal

T = TypeVar("T")
OK, REFUSED, BROKE, UNSUPPORTED = range(4)
Seconds: TypeAlias = float | timedelta
Time: TypeAlias = float | str | datetime
"""Unix seconds, or a date and time, which is in UTC unless it names a zone."""

#: Takes an operation and its JSON, and gives a status and a body.
Host: TypeAlias = Callable[[str, str], tuple[int, str]]


class Unsupported(Exception):
    pass


class Served:
    """Something that the host has a handle of."""

    def answer(self, op: str, body: str, host: Host) -> tuple[str, Served | None]:
        """The JSON of the answer, and what was made: an instance, or an app's next state."""
        raise Unsupported


def send(host: Host, op: str, /, **fields: object) -> Any:
    status, body = host(op, to_json(fields))
    if status != OK:
        raise Refusal(body)
    return json.loads(body)


def seconds(length: Seconds) -> float:
    return length.total_seconds() if isinstance(length, timedelta) else length


def unix_seconds(time: Time) -> float:
    time = parse_datetime(time) if isinstance(time, str) else time
    if isinstance(time, datetime):
        return time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp()
    return time


class Clock:
    def now(self) -> float:
        """Unix seconds in the world."""
        raise NotImplementedError

    def datetime(self) -> datetime:
        """The same as a date and time in UTC, with no zone."""
        return _EPOCH + timedelta(seconds=self.now())


_EPOCH = datetime(1970, 1, 1)


class Chance:
    """It follows from the seed, and draws what a pack in Rust would."""

    def _draw(self) -> int:
        raise NotImplementedError

    def random_float(self, low: float = 0, high: float = 1) -> float:
        """Uniform from `low`, and below `high`."""
        return low + (self._draw() >> 11) / 2**53 * (high - low)

    def random_int(self, low: int, high: int) -> int:
        """Uniform, with both ends."""
        if high < low:
            raise ValueError(f"cannot draw from the empty range {low} to {high}")
        return low + (self._draw() * (high - low + 1) >> 64)

    def choice(self, items: Sequence[T]) -> T:
        return items[self.random_int(0, len(items) - 1)]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self.random_int(0, last)
            items[last], items[other] = items[other], items[last]


class OwnChance(Chance):
    """SplitMix64, for a component that is handed the start of its stream."""

    _stream: int

    def _draw(self) -> int:
        self._stream = mixed = (self._stream + 0x9E3779B97F4A7C15) % 2**64
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        return mixed ^ mixed >> 31


class InWorld(Clock):
    def __init__(self, host: Host) -> None:
        self._host = host

    def now(self) -> float:
        return float(self._host(" now", "")[1])

    def _draw(self) -> int:
        return int(self._host(" random", "")[1])


class Request:
    """Awaiting it hands the host a request, and gives the answer."""

    def __init__(self, request: object) -> None:
        self.request = request

    def __await__(self) -> Generator[Request, Any, Any]:
        return (yield self)


class Task:
    """An author's function, `async` or not, which goes on until its next request."""

    def __init__(self, start: Callable[[], Any]) -> None:
        async def run() -> Any:
            value = start()
            return await value if isinstance(value, Coroutine) else value

        self._running, self.result = run(), None

    def resume(self, answer: object = None) -> Any:
        """Its next request, or `None` once it has its `result`."""
        try:
            awaited = self._running.send(answer)
        except StopIteration as end:
            self.result = end.value
            return None
        if not isinstance(awaited, Request):
            self._running.throw(
                RuntimeError("await only what soundstage hands you: no event loop runs here")
            )
        return awaited.request

"""Gymnasium's space of all strings, and its way between processes."""

from __future__ import annotations

import multiprocessing
from collections.abc import Sequence
from typing import Any

import gymnasium
from gymnasium.vector import utils


class AnyText(gymnasium.spaces.Text):
    """Holds every string. Gymnasium's `Text` holds only those of a listed alphabet."""

    def __init__(self) -> None:
        super().__init__(max_length=64)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False


class SharedTexts(Sequence[str]):
    """The latest observation of each process of an `AsyncVectorEnv`.

    Gymnasium wants a buffer that it can read once and see change. No buffer of a fixed size holds
    every text, so they come through queues, and this fetches them when it is looked at.
    """

    def __init__(self, count: int, context: Any) -> None:
        self._queues = [context.Queue() for _ in range(count)]
        self._sent = context.RawArray("q", count)
        self._fetched, self._latest = [0] * count, [""] * count

    def send(self, index: int, text: str) -> None:
        # A text that nobody looks at must not keep the process from ending.
        self._queues[index].cancel_join_thread()
        self._queues[index].put(text)
        self._sent[index] += 1

    def __len__(self) -> int:
        return len(self._queues)

    def __getitem__(self, index: Any) -> Any:
        for at in range(len(self))[index] if isinstance(index, slice) else [index]:
            while self._fetched[at] < self._sent[at]:
                self._latest[at] = self._queues[at].get()
                self._fetched[at] += 1
        return tuple(self._latest)[index]

    def __deepcopy__(self, _: object) -> tuple[str, ...]:
        return tuple(self)


def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return SharedTexts(n, ctx)


def _read(space: AnyText, shared_memory: SharedTexts, n: int = 1) -> Any:
    return shared_memory


def _write(space: AnyText, index: int, value: str, shared_memory: SharedTexts) -> None:
    shared_memory.send(index, value)


utils.create_shared_memory.register(AnyText, _create)
utils.read_from_shared_memory.register(AnyText, _read)
utils.write_to_shared_memory.register(AnyText, _write)

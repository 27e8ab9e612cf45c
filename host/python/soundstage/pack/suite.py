"""Suites: readers that turn a file or a folder into many scenarios."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ._host import Host, send
from .errors import Refusal

Shared = TypeVar("Shared")
Data = TypeVar("Data")


class Source:
    """The file or the folder that the user named. A file is read by its `name`."""

    def __init__(self, host: Host, name: str, is_folder: bool) -> None:
        self._host, self.name, self.is_folder = host, name, is_folder

    def find_text(self, path: str) -> str | None:
        return send(self._host, "read_text", path=path)  # type: ignore[no-any-return]

    def text(self, path: str) -> str:
        if (text := self.find_text(path)) is None:
            raise Refusal(f"{path} is missing")
        return text

    def json(self, path: str) -> Any:
        try:
            return json.loads(self.text(path))
        except ValueError as error:
            raise Refusal(f"{path}: {error}") from None


@dataclass(frozen=True)
class SuiteTask(Generic[Data]):
    """One scenario of a suite. `data` is all that it is built from, beside what is shared."""

    id: str
    summary: str
    data: Data
    tags: Sequence[str] = ()
    splits: Sequence[str] = ()


@dataclass(frozen=True)
class SuiteContents(Generic[Shared, Data]):
    """What a reader makes of a source. Its scenarios' ids are `NAME#ID`."""

    name: str
    shared: Shared
    tasks: Sequence[SuiteTask[Data]]
    default_split: str | None = None

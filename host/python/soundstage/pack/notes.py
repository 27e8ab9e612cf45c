"""What can be said of a parameter, within `Annotated`. Plain text there is its description."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from ._types import Codec, Misfit


@dataclass(frozen=True)
class Range:
    """Both ends are allowed."""

    min: float | None = None
    max: float | None = None

    def refine(self, inner: Codec) -> Codec:
        def read(value: Any) -> Any:
            number = inner.read(value)
            if number is not None and self.min is not None and number < self.min:
                raise Misfit(f"must be {self.min} or more, not {number}")
            if number is not None and self.max is not None and number > self.max:
                raise Misfit(f"must be {self.max} or less, not {number}")
            return number

        bounds = {"minimum": self.min, "maximum": self.max}
        return Codec({**inner.schema, **{k: v for k, v in bounds.items() if v is not None}}, read)


@dataclass(frozen=True)
class Multiline:
    """A setting for which the interview takes several lines."""

    def refine(self, inner: Codec) -> Codec:
        return Codec({**inner.schema, "format": "multiline"}, inner.read)


@dataclass(frozen=True)
class Compare:
    """How the judge compares an agent's argument with the oracle's."""

    rule: Literal[
        "ignore", "exact", "trimmed", "digits", "set", "path", "paths", "datetime",
        "people", "text", "label", "place", "message", "letter", "answer",
    ]  # fmt: skip

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .calls import as_tool


@dataclass(frozen=True)
class Fact:
    """What a person says to a question that has one of the cues, after making the call if there is one."""

    cues: list[str]
    text: str
    call: tuple[str, dict[str, Any]] | None = None


def listed(texts: str | Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


@dataclass(frozen=True)
class Persona:
    """Someone for the built-in users to play. Each method gives a new one."""

    goals: list[str] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    closing_cues: list[str] = field(default_factory=list)
    character: str = ""
    prompt: str | None = None
    greeting: str | None = None
    end_marks: list[str] = field(default_factory=list)

    @classmethod
    def wanting(cls, goal: str) -> Persona:
        """Someone who opens with these words."""
        return cls([goal])

    @classmethod
    def prompted(cls, prompt: str, end_marks: str | Sequence[str]) -> Persona:
        """Someone whom only a model can play. It ends the talk with one of the marks."""
        return cls(prompt=prompt, end_marks=listed(end_marks))

    def then_wanting(self, goal: str) -> Persona:
        return replace(self, goals=[*self.goals, goal])

    def knows(self, cues: str | Sequence[str], text: str) -> Persona:
        return replace(self, facts=[*self.facts, Fact(listed(cues), text)])

    def does(
        self, cues: str | Sequence[str], tool: Callable[..., Any], text: str, /, **args: object
    ) -> Persona:
        call = as_tool(tool).call((), args)
        made = f"{call['app']}__{call['tool']}", call["args"]
        return replace(self, facts=[*self.facts, Fact(listed(cues), text, made)])

    def satisfied_by(self, cues: str | Sequence[str]) -> Persona:
        return replace(self, closing_cues=listed(cues))

    def who_is(self, character: str) -> Persona:
        return replace(self, character=character)

    def greeted_with(self, greeting: str) -> Persona:
        return replace(self, greeting=greeting)

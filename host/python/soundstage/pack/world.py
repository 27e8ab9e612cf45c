"""What conditions and validation are given, and what they give back."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar, overload

from ._host import InWorld, send
from ._types import codec
from .calls import LoggedCall, about, as_tool, handle, make_call
from .context import Context

A = TypeVar("A")
P = ParamSpec("P")
R = TypeVar("R")
_codec = functools.cache(codec)


@dataclass(frozen=True)
class Line:
    """One thing that was said or done. For a call, `text` is its result, or its error if it has `failed`."""

    kind: Literal["agent", "user", "aside", "end", "call"]
    text: str
    by: str | None = None
    tool: str | None = None
    args: dict[str, Any] = field(default_factory=dict)
    failed: bool = False


def read_line(line: dict[str, Any]) -> Line:
    ((kind, it),) = line.items()
    if kind != "call":
        return Line(kind, it)  # type: ignore[arg-type]
    ((outcome, text),) = it["result"].items()
    return Line("call", text, it["by"], it["tool"], it["args"], outcome == "Err")


class World(InWorld):
    """The world as conditions and validation see it. Nothing done here changes it."""

    @overload
    def ask(
        self, tool: Callable[Concatenate[Context, P], R], /, *args: P.args, **keywords: P.kwargs
    ) -> R: ...
    @overload
    def ask(self, tool: Callable[P, R], /, *args: P.args, **keywords: P.kwargs) -> R: ...
    def ask(self, tool: Any, /, *args: Any, **keywords: Any) -> Any:
        """What a call would return. It runs on a copy of the world, so even a write leaves no trace."""
        return make_call(self._host, tool, args, keywords)

    @overload
    def state(self, app: type[A]) -> A: ...
    @overload
    def state(self, app: A) -> A: ...
    def state(self, app: Any) -> Any:
        """A copy of one of your own apps as it is now, by its handle or its class."""
        kind, name = about(handle(app) if isinstance(app, type) else app)
        return _codec(kind).read(self.state_of(name))

    def state_of(self, name: str) -> Any:
        """The state of the app with this name, as JSON has it."""
        return send(self._host, "state", app=name)

    def log(self) -> list[LoggedCall]:
        """Every call so far, oldest first: the agent's, the user's and the environment's."""
        return self._log(None)

    def _log(self, tool: tuple[str, str] | None) -> list[LoggedCall]:
        return [LoggedCall(**call) for call in send(self._host, "log", tool=tool)]

    def transcript(self, *, with_calls: bool = False) -> list[Line]:
        """What the agent and the user have said, oldest first."""
        return [read_line(line) for line in send(self._host, "transcript", calls=with_calls)]

    def agent_writes(self) -> list[LoggedCall]:
        """The agent's successful writes, its answers to the user among them."""
        return [it for it in self.log() if it.caller == "agent" and it.write and it.error is None]

    def agent_calls(
        self, tool: Callable[..., Any], /, *args: object, **keywords: object
    ) -> list[LoggedCall]:
        """The agent's successful calls of a tool that have these arguments among their own."""
        own = (
            it for it in self._log(as_tool(tool)[:2]) if it.caller == "agent" and it.error is None
        )
        return [call for call in own if call.matches(tool, *args, **keywords)]

    def agent_did(self, tool: Callable[..., Any], /, *args: object, **keywords: object) -> bool:
        return bool(self.agent_calls(tool, *args, **keywords))


class Validation:
    """Named criteria, all of which must hold. Each appears in the verdict."""

    def __init__(self) -> None:
        self._findings: list[dict[str, Any]] = []

    def check(self, name: str, passed: object, because: str = "") -> Validation:
        self._findings.append({"name": name, "passed": bool(passed), "rationale": because})
        return self

    def check_content(self, name: str, text: str, requirement: str) -> Validation:
        """A judge model decides whether the text meets the requirement. With none, it is undecided."""
        content = {"text": text, "requirement": requirement}
        self._findings.append({"name": name, "passed": False, "content": content})
        return self


def findings(judgement: object, judge: Callable[..., Any]) -> list[dict[str, Any]]:
    """A bare truth value is a criterion with the name of its function."""
    if isinstance(judgement, bool):
        name = judge.__name__ if judge.__name__.isidentifier() else "validation"
        judgement = Validation().check(name, judgement)
    if not isinstance(judgement, Validation):
        raise TypeError(f"`{judge.__name__}` must return a bool or a Validation, not {judgement!r}")
    return judgement._findings

"""Agents and users, which are `async` functions that await their seat."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from ._host import Clock, Host, Request, Seconds, Served, Task, Unsupported, seconds
from ._types import to_json
from .calls import as_tool
from .context import Context
from .errors import Refusal
from .model import Conversation, Reply, ToolSpec, read_reply, written
from .world import read_line

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Notification:
    """Its `kind` is `user`, `environment` or `timeout`."""

    time: float
    kind: str
    app: str
    text: str
    attachments: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class End:
    """A user's reply that ends the conversation."""

    last_words: str = ""


class _Seated(Clock):
    def __init__(self, briefing: dict[str, Any]) -> None:
        self.tools = [ToolSpec(**tool) for tool in briefing["tools"]]
        self._time, self._news = briefing["time"], briefing["notifications"]

    def now(self) -> float:
        return float(self._time)

    @overload
    async def call(
        self, tool: Callable[Concatenate[Context, P], R], /, *args: P.args, **keywords: P.kwargs
    ) -> R: ...
    @overload
    async def call(self, tool: Callable[P, R], /, *args: P.args, **keywords: P.kwargs) -> R: ...
    async def call(self, tool: Any, /, *args: Any, **keywords: Any) -> Any:
        """Makes a call through an app's handle. It raises the tool's `Refusal`."""
        app, name, given = as_tool(tool).call(args, keywords).values()
        is_bare = any(it.name == name for it in self.tools)
        return as_tool(tool).read(
            await self.call_by_name(name if is_bare else f"{app}__{name}", given)
        )

    async def call_by_name(self, tool: str, args: Mapping[str, object] | None = None) -> Any:
        """Calls one of `tools`. It raises the tool's `Refusal`."""
        return await self._make({"call": {"tool": tool, "args": args or {}}})

    async def think(self, conversation: Conversation | str) -> Reply:
        """Asks the model that the run has for this role. A component that does so has the tag `model`."""
        return read_reply(await self._make({"think": written(conversation)}))

    async def _make(self, move: object) -> Any:
        answer = await Request(move)
        self._time = answer["time"]
        self._news += answer["notifications"]
        if answer["error"] is not None:
            raise Refusal(answer["error"])
        return answer["result"]


class Seat(_Seated):
    """An agent's place in an episode: all that it can see and do."""

    def __init__(self, briefing: dict[str, Any]) -> None:
        super().__init__(briefing)
        self.system_prompt: str | None = briefing["system_prompt"]
        self.instructions: str | None = briefing.get("instructions")

    def take_notifications(self) -> list[Notification]:
        """Those that have come since the last time. The first is the user's task."""
        news, self._news = self._news, []
        return [Notification(**it) for it in news]

    async def wait(self, time: Seconds) -> None:
        await self._make({"wait": seconds(time)})

    async def idle(self) -> None:
        """Lets time pass until there is a notification to take. If none can come, the episode ends."""
        if not self._news:
            await self._make("idle")

    async def count_malformed(self) -> None:
        """Counts a reply from which no call could be made."""
        await self._make("malformed")


class UserSeat(_Seated):
    """A user's place in a conversation. It knows the earlier turns from the `transcript` alone."""

    def __init__(self, briefing: dict[str, Any]) -> None:
        super().__init__(briefing)
        self.transcript = [read_line(line) for line in briefing.get("transcript", ())]


class Player(Served):
    def __init__(self, play: Callable[[Any], Any], seat: type[Seat | UserSeat]) -> None:
        self._play, self._seat = play, seat

    def answer(self, op: str, body: str, host: Host) -> tuple[str, Served | None]:
        given = json.loads(body)
        if op == "begin":
            self._task = Task(lambda: self._play(self._seat(given["briefing"])))
        elif op != "resume":
            raise Unsupported
        return to_json(self._task.resume(given.get("answer")) or self._last_move()), None

    def _last_move(self) -> object:
        reply: object = self._task.result
        if self._seat is Seat:
            return "finish"
        if not isinstance(reply, str | End):
            raise TypeError(f"a user returns its words, or `End(last_words)`, not {reply!r}")
        return {"say": reply} if isinstance(reply, str) else {"end": reply.last_words}

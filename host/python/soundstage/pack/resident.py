"""The agents of a society: classes with `step(me, tick)` and `ask(me, question)`, and perhaps `start(me)`."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Mapping
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from ._host import Host, InWorld, OwnChance, Request, Served, Task, Unsupported, send
from ._signatures import summary
from ._types import Misfit, record_codec, saved_json, to_json
from .calls import make_call
from .context import Context
from .errors import Refusal
from .model import Conversation, Reply, ToolResult, ToolSpec, read_reply, written

P = ParamSpec("P")
R = TypeVar("R")
MAX_ROUNDS = 10
GUIDANCE = (
    "Carry out the instruction with the tools, which act in your name. "
    "Then say in a sentence or two what happened."
)


class Actor(OwnChance, InWorld):
    """A resident's place in its society: who it is, and all that it can see and do."""

    def __init__(self, act: dict[str, Any], host: Host) -> None:
        InWorld.__init__(self, host)
        self.id: int = act["agent"]
        self.profile: dict[str, Any] = act["profile"] or {}
        self.name = str(self.profile.get("name", f"Agent {self.id}"))
        self.has_model: bool = act["has_model"]
        #: Whether it is answering a question, under which only read-only tools can be called.
        self.is_read_only: bool = act["read_only"]
        self._stream, self._note = InWorld._draw(self), None  # type: int, str | None

    def note(self, text: str) -> None:
        """Sums up this step for the replay, as returning text from `step` does."""
        self._note = text

    @overload
    async def call(
        self, tool: Callable[Concatenate[Context, P], R], /, *args: P.args, **keywords: P.kwargs
    ) -> R: ...
    @overload
    async def call(self, tool: Callable[P, R], /, *args: P.args, **keywords: P.kwargs) -> R: ...
    async def call(self, tool: Any, /, *args: Any, **keywords: Any) -> Any:
        """Makes a call through an environment's handle. It raises the tool's `Refusal`."""
        return make_call(self._host, tool, args, keywords)

    async def call_by_name(self, tool: str, args: Mapping[str, object] | None = None) -> Any:
        app, _, name = tool.partition("__")
        call = {"app": app, "tool": name, "args": args or {}}
        return send(self._host, "call", call=call, read_only=False)

    async def tools(self) -> list[ToolSpec]:
        """Those that it may call now."""
        return [ToolSpec(**tool) for tool in send(self._host, "tools")]

    async def observe(self) -> dict[str, Any]:
        """The results of every tool of the kind `observe`, by `App__tool`."""
        return dict(send(self._host, "survey", kind="observe"))

    async def statistics(self) -> dict[str, Any]:
        return dict(send(self._host, "survey", kind="statistics"))

    def introduction(self) -> str:
        """A system message that tells a model whom it plays, and when."""
        return (
            f"You are {self.name}, agent {self.id} in a simulated society. Stay in character.\n"
            f"Your profile: {to_json(self.profile)}\nThe time is {self.datetime():%Y-%m-%d %H:%M:%S}."
        )

    async def think(self, conversation: Conversation | str) -> Reply:
        """Asks the model. Other agents act meanwhile. It raises a `Refusal` if there is no answer."""
        reply = await Request({"think": written(conversation)})
        if "Err" in reply:
            raise Refusal(reply["Err"])
        return read_reply(reply["Ok"])

    async def prompt(self, text: str) -> str:
        """Gives the model this text, after the introduction, and returns its words."""
        return (await self.think(Conversation(self.introduction(), [text]))).text

    async def instruct(self, instruction: str) -> str:
        """Has the model carry out an instruction with the tools, and returns its account."""
        talk = Conversation(
            f"{self.introduction()}\n\n{GUIDANCE}", [instruction], await self.tools()
        )
        for _ in range(MAX_ROUNDS):
            if not (reply := await self.think(talk)).calls:
                return reply.text
            talk.messages.append(reply)
            for call in reply.calls:
                try:
                    result = await self.call_by_name(call.name, json.loads(call.arguments or "{}"))
                    talk.messages.append(ToolResult(call.id, to_json(result)))
                except (Refusal, ValueError) as error:
                    talk.messages.append(ToolResult(call.id, str(error), is_error=True))
        raise Refusal(f"the model was still calling tools after {MAX_ROUNDS} replies")


class ResidentFactory(Served):
    def __init__(self, kind: type, *, needs_model: bool) -> None:
        for method in ("step", "ask"):
            if not hasattr(kind, method):
                raise TypeError(f"the resident `{kind.__name__}` needs a method `{method}`")
        self._state = record_codec(kind, is_open=True)
        about = {"id": kind.__name__, "summary": summary(kind), "tags": ["model"] * needs_model}
        self.info = {**about, "group": "resident", "config": self._state.schema}

    def answer(self, op: str, body: str, host: Host) -> tuple[str, Served | None]:
        if op != " create":
            raise Unsupported
        try:
            return "null", _Resident(self._state.read(json.loads(body) or {}))
        except Misfit as misfit:
            raise Refusal(str(misfit)) from None


class _Resident(Served):
    def __init__(self, resident: Any) -> None:
        self._resident = resident

    def answer(self, op: str, body: str, host: Host) -> tuple[str, Served | None]:
        given = json.loads(body)
        if op == "snapshot":
            return saved_json(self._resident), None
        if op == "act":
            # After an error it is as it was before.
            draft, me, cue = copy.deepcopy(self._resident), Actor(given, host), given["cue"]
            name, *args = [cue] if isinstance(cue, str) else cue.popitem()
            method = getattr(draft, name, lambda _: None)
            self._acting = draft, me, Task(lambda: method(me, *args))
        elif op != "thought":
            raise Unsupported
        draft, me, task = self._acting
        me._host = host
        if request := task.resume(given.get("reply")):
            return to_json(request), None
        del self._acting
        self._resident = draft
        return to_json({"done": me._note if task.result is None else str(task.result)}), None

"""All that an agent may see of a state. Each part is made only when it is asked for."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import starmap
from typing import TYPE_CHECKING, Any, Literal

from .tools import Tool, ToolResult

if TYPE_CHECKING:
    from .state import State

Message = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Notification:
    time: float
    kind: Literal["user", "environment", "timeout"]
    app: str
    text: str
    attachments: tuple[str, ...] = ()

    @property
    def content(self) -> str:
        """As text for a model."""
        text = self.text if self.kind == "user" else f"[Notification] {self.text}"
        return f"{text}\nAttachments: {', '.join(self.attachments)}" if self.attachments else text


class Observation:
    """The conversation so far, the tools, and what the last step brought."""

    __slots__ = ("_state",)

    def __init__(self, state: State) -> None:
        self._state = state

    @property
    def prompt(self) -> str:
        """The user's first message."""
        return next(iter(self._requests()), "")

    @property
    def task(self) -> str:
        """The user's latest message."""
        return next(reversed(self._requests()), "")

    @property
    def instructions(self) -> str | None:
        """What the scenario has its agent follow, such as a policy."""
        return self._state._origin.world.native.instructions

    @property
    def available_tools(self) -> tuple[Tool, ...]:
        return self._state._origin.world.tools

    @property
    def tool_results(self) -> list[ToolResult]:
        """One for each call of the last step."""
        return [*starmap(ToolResult, self._state._episode.results())]

    @property
    def notifications(self) -> list[Notification]:
        """Those of the last step, with the user's messages."""
        text = self._state._episode.notifications()
        return [read_notification(fields) for fields in json.loads(text)] if text else []

    @property
    def time(self) -> float:
        """Unix seconds in the world."""
        return self._state._episode.time

    @property
    def state(self) -> str:
        """What the last step brought, as text."""
        return "\n".join(news.content for news in self.tool_results + self.notifications)

    @property
    def messages(self) -> list[Message]:
        """The bare history, in the shape that llenvs has. For a model, see `to_openai`."""
        system = self._system()
        messages: list[Message] = [{"role": "system", "content": system}] if system else []
        for step in self._steps():
            calls = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
                for id, name, arguments in step.calls
            ]
            if calls:
                messages.append({"role": "assistant", "content": step.text, "tool_calls": calls})
            elif step.text.strip():
                messages.append({"role": "assistant", "content": step.text})
            messages += [
                {
                    "role": "tool",
                    "tool_call_id": r.call_id,
                    "name": r.tool_name,
                    "content": r.content,
                }
                for r in step.results
            ]
            messages += [
                {"role": "user" if news.kind == "user" else "system", "content": news.content}
                for news in step.news
            ]
        return messages

    def to_openai(self) -> dict[str, Any]:
        """`messages` and `tools`, for `chat.completions.create(**...)`: what the command sends."""
        return self._shown("openai")

    def to_anthropic(self) -> dict[str, Any]:
        """The same as `system`, `messages` and `tools`, for `messages.create(**...)`."""
        return self._shown("anthropic")

    def to_chat(self) -> dict[str, Any]:
        """The same for a chat template, which takes a call's arguments as a dict."""
        return self._shown("chat")

    def __repr__(self) -> str:
        return f"<Observation: {self.state!r}>"

    def _shown(self, shape: str) -> dict[str, Any]:
        text = self._state._episode.conversation(shape, self._state._origin.system_prompt)
        shown: dict[str, Any] = json.loads(text)
        return shown

    def _system(self) -> str:
        return "\n\n".join(filter(None, (self._state._origin.system_prompt, self.instructions)))

    def _requests(self) -> list[str]:
        return [news.text for step in self._steps() for news in step.news if news.kind == "user"]

    def _steps(self) -> Iterator[_Step]:
        history = json.loads(self._state._episode.history(True))
        return map(_Step, history)


def read_notification(fields: dict[str, Any]) -> Notification:
    attachments = tuple(fields.get("attachments", ()))
    return Notification(fields["time"], fields["kind"], fields["app"], fields["text"], attachments)


class _Step:
    """One step of the history, as a conversation shows it."""

    def __init__(self, step: dict[str, Any]) -> None:
        self.text: str = step["action"]["text"]
        self.results = [ToolResult(*fields) for fields in step["results"]]
        # Servers refuse a history that holds broken arguments. The call's result tells of the fault.
        arguments = [call["arguments"] for call in step["action"]["calls"]]
        self.calls = [
            (result.call_id, result.tool_name, "{}" if given["fault"] else given["text"])
            for result, given in zip(self.results, arguments, strict=True)
        ]
        self.news = [read_notification(fields) for fields in step["notifications"]]
        if step["undelivered"]:
            text = f"Your answer did not reach the user: {step['undelivered']}"
            self.news.insert(0, Notification(0.0, "environment", "", text))

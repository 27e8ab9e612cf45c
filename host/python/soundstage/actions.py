"""What an agent does in one step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias


@dataclass(slots=True)
class ToolCall:
    """`arguments` is a mapping, or its JSON text as a model wrote it."""

    name: str
    arguments: Mapping[str, Any] | str = field(default_factory=dict)
    id: str | None = None


@dataclass(slots=True)
class Action:
    """Calls, which run in order, and then a wait.

    With neither, `text` is the answer to the user, and with no text either the agent is done.
    `metadata` is yours: a trajectory keeps it. A provider's `usage` in it counts as tokens.
    """

    text: str = ""
    tool_calls: Sequence[ToolCall] = ()
    wait: float | Literal["notification"] | None = None
    metadata: Mapping[str, Any] | None = None

    @classmethod
    def from_openai(cls, reply: Any) -> Action:
        """From a chat completion or its message: the SDK's object, or a dict."""
        message, metadata = _as_dict(reply), None
        if "choices" in message:
            choice = message["choices"][0]
            metadata = {"usage": message.get("usage"), "finish_reason": choice.get("finish_reason")}
            message = choice["message"]
        calls = [
            ToolCall(
                call["function"]["name"], call["function"].get("arguments", {}), call.get("id")
            )
            for call in message.get("tool_calls") or ()
        ]
        return cls(_text(message.get("content")), tuple(calls), metadata=metadata)

    @classmethod
    def from_anthropic(cls, reply: Any) -> Action:
        """From a message: the SDK's object, or a dict."""
        message = _as_dict(reply)
        content = message["content"]
        calls = [
            ToolCall(block["name"], block["input"], block["id"])
            for block in (() if isinstance(content, str) else content)
            if block["type"] == "tool_use"
        ]
        metadata = {"usage": message.get("usage"), "finish_reason": message.get("stop_reason")}
        return cls(_text(content), tuple(calls), metadata=metadata)


ActionLike: TypeAlias = Action | ToolCall | list[ToolCall] | str
"""An action, or what stands for one: a call, several calls, or the text of an answer."""


def _as_dict(reply: Any) -> Mapping[str, Any]:
    if hasattr(reply, "model_dump"):
        reply = reply.model_dump()
    if not isinstance(reply, Mapping):
        raise TypeError(f"expected a model's message or a dict, not {type(reply).__name__}")
    return reply


def _text(content: str | Sequence[Mapping[str, Any]] | None) -> str:
    if isinstance(content, str):
        return content
    return "".join(block["text"] for block in content or () if block["type"] == "text")

"""What goes to a language model and what comes back, whatever its provider."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, TypeAlias


@dataclass(frozen=True)
class ToolSpec:
    """A tool as an agent is told of it. One that `is_implied` answers the user, as plain words do."""

    name: str
    description: str
    parameters: dict[str, Any]
    role: str | None = None
    is_implied: bool = False


@dataclass(frozen=True)
class ToolUse:
    """A model's call of a tool. Its `arguments` are as it wrote them, and need not be JSON."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Reply:
    """What a model said."""

    text: str = ""
    calls: list[ToolUse] = field(default_factory=list)
    cut_short: bool = False
    unparsed_call: str | None = None
    usage: dict[str, int] | None = None
    raw: Any = None


@dataclass(frozen=True)
class ToolResult:
    """Each call in a reply needs one, before any other message."""

    id: str
    text: str
    is_error: bool = False


Message: TypeAlias = str | Reply | ToolResult
"""Text is for the model, and a reply is what it said."""


@dataclass
class Conversation:
    """All that a model is shown in one request."""

    system: str = ""
    messages: list[Message] = field(default_factory=list)
    tools: list[ToolSpec] = field(default_factory=list)


def written(conversation: Conversation | str) -> dict[str, Any]:
    if isinstance(conversation, str):
        conversation = Conversation(messages=[conversation])
    kinds = {str: "user", Reply: "assistant", ToolResult: "tool_result"}
    return {
        **vars(conversation),
        "messages": [{kinds[type(it)]: it} for it in conversation.messages],
    }


def read_reply(reply: dict[str, Any]) -> Reply:
    return Reply(**{**reply, "calls": [ToolUse(**call) for call in reply["calls"]]})

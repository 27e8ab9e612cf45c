"""Tools, calls and results as plain text, in the tags that many open models were trained on."""

from __future__ import annotations

import json
import re
from typing import Any

from .actions import Action, ToolCall
from .observation import Message

HOW = 'To call a tool, write <tool_call>{"name": NAME, "arguments": {...}}</tool_call>. The tools:'
OPEN, CLOSE = "<tool_call>", "</tool_call>"
_DECODER = json.JSONDecoder()


def write(messages: list[Message], tools: list[dict[str, Any]]) -> list[Message]:
    """The same conversation in the roles `system`, `user` and `assistant` alone."""
    plain = list(map(_plain, messages))
    if tools:
        listing = "\n".join([HOW, *(_json(tool["function"]) for tool in tools)])
        plain.insert(int(plain[0]["role"] == "system"), {"role": "system", "content": listing})
    return merged(plain)


def merged(messages: list[Message]) -> list[Message]:
    """Some templates want the roles to alternate."""
    result: list[Message] = []
    for message in messages:
        if result and result[-1]["role"] == message["role"] in ("system", "user"):
            message = {**message, "content": f"{result.pop()['content']}\n\n{message['content']}"}
        result.append(message)
    return result


def parse(completion: str) -> Action:
    """A call within a thought is only considered, and not made."""
    thought, close, rest = completion.rpartition("</think>")
    text, calls = thought + close, []
    while OPEN in rest:
        before, _, rest = rest.partition(OPEN)
        text, rest = text + before, rest.lstrip()
        try:
            # An argument may hold the closing tag, so JSON says where the call ends.
            fields, end = _DECODER.raw_decode(rest)
            arguments = fields.get("arguments", {})
            calls.append(ToolCall(str(fields["name"]), arguments))
            rest = re.sub(rf"^\s*{CLOSE}", "", rest[end:])
        except (ValueError, KeyError, AttributeError, RecursionError):
            broken, _, rest = rest.partition(CLOSE)
            calls.append(ToolCall("", broken))
    return Action((text + rest).strip(), tuple(calls))


def _plain(message: Message) -> Message:
    if message["role"] == "tool":
        return {"role": "user", "content": f"<tool_response>{message['content']}</tool_response>"}
    calls = (OPEN + _json(call["function"]) + CLOSE for call in message.get("tool_calls", ()))
    return {
        "role": message["role"],
        "content": "\n".join(filter(None, [message["content"], *calls])),
    }


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)

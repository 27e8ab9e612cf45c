"""Tools, and what calling them gives."""

from __future__ import annotations

import base64
import copy
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: str | None
    """A JSON type, or None if it takes values of several."""
    description: str
    required: bool


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    """`App__tool`, in a form that every model provider takes."""
    description: str
    schema: dict[str, Any]
    """The JSON schema of its arguments."""
    role: Literal["ends_turn", "waits", "ends_conversation"] | None = None

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        required = self.schema.get("required", ())
        # The schema of a value that may be anything can be just `true`.
        schemas = {
            name: schema if isinstance(schema, dict) else {}
            for name, schema in self.schema["properties"].items()
        }
        return tuple(
            Parameter(name, _type_of(schema), schema.get("description", ""), name in required)
            for name, schema in schemas.items()
        )

    def to_openai(self) -> dict[str, Any]:
        """For the `tools` of Chat Completions, and of chat templates."""
        return {"type": "function", "function": self._declare("parameters")}

    def to_openai_responses(self) -> dict[str, Any]:
        return {"type": "function", **self._declare("parameters"), "strict": False}

    def to_anthropic(self) -> dict[str, Any]:
        return self._declare("input_schema")

    def _declare(self, key: str) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, key: copy.deepcopy(self.schema)}


def read_tools(text: str) -> tuple[Tool, ...]:
    return tuple(
        Tool(
            spec["name"],
            spec["description"],
            {"type": "object", "properties": {}, **spec["parameters"]},
            spec.get("role"),
        )
        for spec in json.loads(text)
    )


def _type_of(schema: dict[str, Any]) -> str | None:
    given = schema.get("type", [])
    names = [name for name in ([given] if isinstance(given, str) else given) if name != "null"]
    return names[0] if len(names) == 1 else None


@dataclass(slots=True, repr=False)
class ToolResult:
    """A result stays JSON text until `output` is asked for."""

    call_id: str
    tool_name: str
    ok: bool
    _text: str

    @property
    def status(self) -> Literal["success", "error"]:
        return "success" if self.ok else "error"

    @property
    def error(self) -> str | None:
        return None if self.ok else self._text

    @property
    def output(self) -> Any:
        """What the tool returned, or None if it failed."""
        return _parse(self._text, bytes) if self.ok else None

    @property
    def content(self) -> str:
        """The result or the error, as text for a model."""
        text = self._text
        if not self.ok:
            return f"Error: {text}"
        # One character is found ten times as fast as a word.
        if text[0] != '"' and ("$" not in text or '"$bytes"' not in text):
            return text
        value = _parse(text, _describe)
        if isinstance(value, str):
            return value
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    def __repr__(self) -> str:
        return f"<ToolResult of {self.tool_name}: {self.content}>"


def _parse(text: str, show_bytes: Callable[[bytes], object]) -> Any:
    def revive(fields: dict[str, Any]) -> object:
        if fields.keys() != {"$bytes"}:
            return fields
        try:
            return show_bytes(base64.b64decode(fields["$bytes"], validate=True))
        except (TypeError, ValueError):
            return fields

    return json.loads(text, object_hook=revive) if '"$bytes"' in text else json.loads(text)


def _describe(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return f"[{len(data)} bytes of binary data]"

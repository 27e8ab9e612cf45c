"""Prints `soundstage/pack/apps.py`, from the standard apps' own descriptions of their tools."""

import json
import subprocess
import sys

HANDLES = {
    "Apartments": "ApartmentListingApp",
    "Cabs": "CabApp",
    "Calendar": "CalendarApp",
    "City": "CityApp",
    "Contacts": "ContactsApp",
    "EmailClient": "EmailClientV2",
    "Files": "SandboxLocalFileSystem",
    "Messaging": "MessagingAppV2",
    "MessagingV1": "MessagingApp",
    "Reminders": "ReminderApp",
    "Shopping": "ShoppingApp",
    "System": "SystemApp",
    "UserConversation": "UserConversation",
    "UserInterface": "AgentUserInterface",
    "VirtualFiles": "VirtualFileSystem",
}
SIMPLE = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "null": "None",
}
HEAD = '''"""The standard apps, for `Stage.add`. `soundstage show CLASS` describes their tools.

This file is written by `tests/python/standard_handles.py`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .app import app
'''


def annotation(schema):
    kind = schema.get("type") if isinstance(schema, dict) else None
    if isinstance(kind, list):
        return " | ".join(annotation({**schema, "type": one}) for one in kind)
    if kind == "array":
        return f"Sequence[{annotation(schema.get('items'))}]"
    if kind == "object" and "$bytes" not in schema.get("properties", ()):
        return "Mapping[str, Any]"
    return SIMPLE.get(kind, "Any")


def method(tool):
    schema = tool["parameters"]
    required = schema.get("required", [])
    names = sorted(schema["properties"], key=lambda name: name not in required)
    parameters = [
        f"{name}: {annotation(schema['properties'][name])}{'' if name in required else ' = ...'}"
        for name in names
    ]
    return f"    def {tool['name']}({', '.join(['self', *parameters])}) -> Any: ...\n"


def source():
    text = HEAD
    for name, id in HANDLES.items():
        show = [sys.executable, "-m", "soundstage", "show", id, "--json"]
        about = json.loads(subprocess.check_output(show))
        tools = [tool for tool in about["tools"] if tool["callers"] != ["app"]]
        text += f'\n\n@app("{id}")\nclass {name}:\n    """{about["summary"]}"""\n\n'
        text += "".join(map(method, tools))
    return text


if __name__ == "__main__":
    print(source(), end="")

"""Runs the Python of the manual: each page's blocks, in order, in one process."""

import re
from typing import Any

import pytest
from support import ModelServer, blocks, python


def needs_a_model(block: str) -> bool:
    return "from openai" in block or "from anthropic" in block


def test_the_page_on_the_package() -> None:
    page = blocks("reference/python.md", "python")
    offline = [block for block in page if not needs_a_model(block)]
    assert len(offline[0].splitlines()) <= 10
    assert "List my files" in python("-c", "\n".join(offline))


def test_the_page_on_training() -> None:
    """`tests/clients` runs its example of OpenEnv, and `test_ray.py` those of Ray."""
    page = blocks("guides/training.md", "python")
    local = [it for it in page if "from openenv" not in it and "ss.ray." not in it]
    printed = python("-c", "\n".join(local))
    before, after = map(int, re.findall(r"(\d+)%", printed))
    assert after - before > 40


def find_the_picture(path: str, request: Any) -> Any:
    """Lists the files, and then names the picture that it was shown."""
    seen = re.search(r"photo_\d+\.png", str(request["messages"]))
    tool = "SandboxLocalFileSystem__ls"
    assert tool in str(request["tools"])
    if path.endswith("/messages"):
        use = {"type": "tool_use", "id": "t", "name": tool, "input": {}}
        return {"content": [{"type": "text", "text": seen[0]} if seen else use]}
    call = {"id": "c", "type": "function", "function": {"name": tool, "arguments": ""}}
    message = {"content": seen[0]} if seen else {"tool_calls": [call]}
    return {"choices": [{"message": message}]}


@pytest.mark.full
def test_the_providers_own_clients(
    model_server: ModelServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    model_server.reply = find_the_picture
    for provider in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{provider}_BASE_URL", model_server.address)
        monkeypatch.setenv(f"{provider}_API_KEY", "none")
    first, *rest = blocks("reference/python.md", "python")
    printed = python("-c", "\n".join([first, *filter(needs_a_model, rest)]))
    assert printed.splitlines()[1:] == ["1.0 Counter({'pass': 4})", "1.0"]

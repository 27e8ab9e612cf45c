"""Every test works in an empty folder, and no library tells anyone of it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from scripts import MODEL, respond
from support import ModelServer

os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", PRIME_RUNS_MODE="disabled")


@pytest.fixture(autouse=True)
def _alone(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name in ("SOUNDSTAGE_CACHE", "XDG_DATA_HOME", "HF_DATASETS_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("SOUNDSTAGE_PLUGINS", "plugins")


@pytest.fixture
def tokenizer() -> Any:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(MODEL)


@pytest.fixture
def server() -> Iterator[Any]:
    """A model that follows the scripts, and keeps the `requests`."""
    with ModelServer() as server:
        server.requests = []

        def reply(_: str, request: Any) -> Any:
            server.requests.append(request)
            return respond(request)

        server.reply, server.url = reply, f"{server.address}/v1"
        yield server

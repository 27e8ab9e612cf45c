"""The real binary, in a folder of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

BINARY = Path(os.environ["SOUNDSTAGE_BIN"])
BOOK = "CalendarApp__add_calendar_event"
MEETING = {
    "title": "Team Standup",
    "start_datetime": "2024-01-22 09:00:00",
    "end_datetime": "2024-01-22 09:30:00",
}

Listen = Callable[..., str]


@pytest.fixture(autouse=True)
def sandbox(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """An empty home, with a pack whose scenarios crash and hang."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(BINARY.parent), prepend=os.pathsep)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("TOKEN", "PLUGINS", "CACHE"):
        monkeypatch.delenv(f"SOUNDSTAGE_{name}", raising=False)
    suffixes = (".so", ".dylib", ".dll")
    library = next(
        path for path in BINARY.parent.glob("*troupe.*") if path.suffix in suffixes
    )
    Path("plugins").mkdir()
    shutil.copy(library, "plugins")


@pytest.fixture
def listen() -> Iterator[Listen]:
    """Starts a command that listens, and gives its address."""
    servers: list[subprocess.Popen[bytes]] = []

    def start(*args: str) -> str:
        command = [str(BINARY), *args, "--port", "0", "--json"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE)
        servers.append(server)
        assert server.stdout
        return str(json.loads(server.stdout.readline())["url"])

    yield start
    for server in servers:
        server.terminate()
        server.communicate()


def run_example(page: str, package: str, url: str = "") -> None:
    """Runs the manual's example of `package`, against the server at `url`."""
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    [code] = [block for block in blocks if f"from {package}" in block]
    subprocess.run(
        [sys.executable, "-c", code.replace("http://127.0.0.1:8001", url)], check=True
    )

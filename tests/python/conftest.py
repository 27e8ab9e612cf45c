"""Every test works in an empty folder, and sees none of the user's packs."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from support import ModelServer


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="run the slow tests too")


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("full") and not item.config.getoption("--full"):
        pytest.skip("only with --full")


@pytest.fixture(autouse=True)
def _alone(
    tmp_path: Path,
    tmp_path_factory: pytest.TempPathFactory,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOUNDSTAGE_CACHE", str(tmp_path_factory.getbasetemp() / "c"))
    monkeypatch.setenv("SOUNDSTAGE_PLUGINS", "plugins")
    monkeypatch.delenv("WORKSPACE_PATH", raising=False)


@pytest.fixture
def workbench() -> Path:
    """The engine's test pack, as a real shared library in `./plugins`."""
    build = Path(os.environ["SOUNDSTAGE_TEST_BUILD"])
    built = next(it for it in build.glob("libworkbench.*") if it.suffix != ".d")
    Path("plugins").mkdir()
    return Path(shutil.copy(built, "plugins"))


@pytest.fixture
def model_server() -> Iterator[ModelServer]:
    with ModelServer() as server:
        yield server

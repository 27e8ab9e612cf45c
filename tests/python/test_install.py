"""`pip install`, into an empty environment."""

import os
import shutil
import subprocess
import venv
from pathlib import Path

import pytest
from support import ROOT, blocks

pytestmark = pytest.mark.full


def run(*words: object) -> str:
    line = [str(word) for word in words]
    return subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.fixture
def scripts(monkeypatch: pytest.MonkeyPatch) -> Path:
    """Of a new environment. Builds are quick ones, and share a folder that outlives it."""
    build = Path(os.environ["SOUNDSTAGE_TEST_BUILD"]).parent / "python/wheels"
    monkeypatch.setenv("CARGO_TARGET_DIR", str(build))
    monkeypatch.setenv("MATURIN_PEP517_ARGS", "--profile dev")
    venv.create("a venv", with_pip=True)
    return Path("a venv/bin").absolute()


def assert_works(scripts: Path) -> None:
    assert "List my files" in run(
        scripts / "python", "-c", blocks("reference/python.md", "python")[0]
    )
    run(scripts / "soundstage", "bench", "two_turns", "--oracle", "--out", "run")
    run(scripts / "soundstage", "new", "demo", "--lang", "python")
    run(scripts / "soundstage", "run", "demo_chores", "--oracle", "--plugins", "demo")
    installed = {
        path.name for path in scripts.parent.glob("lib/*/site-packages/soundstage/*")
    }
    assert {"py.typed", "_native.pyi", "ray"} <= installed


@pytest.mark.usefixtures("workbench")
def test_from_a_wheel(scripts: Path) -> None:
    run(scripts / "pip", "wheel", ROOT, "--wheel-dir", "dist")
    (wheel,) = Path("dist").iterdir()
    assert "-cp310-abi3-" in wheel.name
    run(scripts / "pip", "install", "--no-index", wheel)
    assert_works(scripts)

    run(scripts / "pip", "install", "pytest", "mypy")
    run(scripts / "python", "-m", "pytest", ROOT / "tests/python/test_packs.py")
    shutil.copytree(ROOT / "tests/python/packs/mail", "mail")
    for how in ([], ["--editable"]):
        run(scripts / "pip", "install", *how, "./mail")
        run(scripts / "soundstage", "run", "urgent_email", "--oracle")


@pytest.mark.usefixtures("workbench")
def test_from_a_git_url(scripts: Path) -> None:
    """This installs the last commit."""
    run(scripts / "pip", "install", f"git+{ROOT.as_uri()}")
    assert_works(scripts)

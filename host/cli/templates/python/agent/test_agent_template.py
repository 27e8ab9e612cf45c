import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
COMMAND = [
    sys.executable,
    "-m",
    "soundstage",
    "--plugins",
    str(HERE / "agent_template.py"),
]


def test_the_pack_is_sound() -> None:
    subprocess.run([*COMMAND, "check", "--strict"], check=True)


def test_it_runs(tmp_path: Path) -> None:
    run = ["society", "run", "--config", "society.yaml", "--steps", "steps.yaml"]
    subprocess.run(
        [*COMMAND, *run, "--out", str(tmp_path / "run")], cwd=HERE, check=True
    )

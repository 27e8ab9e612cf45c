import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
COMMAND = [
    sys.executable,
    "-m",
    "soundstage",
    "--plugins",
    str(HERE / "experiment_template.py"),
]


def test_it_runs(tmp_path: Path) -> None:
    run = ["experiment", "run", "experiment.yaml"]
    subprocess.run(
        [*COMMAND, *run, "--out", str(tmp_path / "run")], cwd=HERE, check=True
    )

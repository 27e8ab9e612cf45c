"""The `soundstage` command, when Python is the program that starts its workers."""

import ast
import json
import os
import subprocess
from pathlib import Path

import pytest
import soundstage as ss
from support import ROOT, command, python


def test_it_has_the_commands_name_version_and_exit_codes() -> None:
    assert command("--version") == f"soundstage {ss.__version__}\n"
    assert "Usage: soundstage" in command("--help")
    assert "did you mean" in command("run", "inbox_triag", exits=2)
    command("run", "inbox_triage", exits=1)


def test_it_has_the_binarys_packs() -> None:
    binary = Path(os.environ["SOUNDSTAGE_TEST_BUILD"], "soundstage")
    listed = subprocess.check_output([binary, "list", "all", "--json"])
    assert json.loads(command("list", "all", "--json")) == json.loads(listed)


@pytest.mark.usefixtures("workbench")
def test_probes_and_workers_start_whatever_lies_in_the_folder() -> None:
    Path("_native.py").write_text("raise SystemExit('not this one')")
    command("bench", "two_turns", "inbox_triage", "--oracle", "--out", "run")
    command("check", "inbox_triage", "--strict")


@pytest.mark.usefixtures("workbench")
def test_a_pack_that_ends_its_process_is_an_error() -> None:
    config = json.dumps({"place": "tool", "how": "exit"})
    command("play", "breaks", "--config", config, exits=3)


def test_the_stub_is_true_to_the_extension() -> None:
    stub = ast.parse((ROOT / "host/python/soundstage/_native.pyi").read_text())
    declared = {node.name: node for node in stub.body if hasattr(node, "name")}
    del declared["Found"]
    public = {name: it for name, it in vars(ss._native).items() if callable(it)}
    assert declared.keys() == public.keys()
    for name in ("Host", "World", "Episode"):
        methods = {node.name for node in declared[name].body} - {"__new__"}
        assert methods == {it for it in vars(public[name]) if not it.startswith("_")}


def test_the_benchmark_script_measures_something() -> None:
    command("run", "inbox_triage", "--oracle", "--export", "world.json")
    figures = json.loads(python(ROOT / "tests/speed/python_step.py", "world.json"))
    assert figures["seconds_per_step"] > 0

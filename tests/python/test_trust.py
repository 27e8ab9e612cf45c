"""Packs run in the program's own process, so it loads only those that it names."""

import json
import os
import pickle
import shutil
import sys
from pathlib import Path

import pytest
import soundstage as ss
from support import python, scenario_file

BUILD = Path(os.environ["SOUNDSTAGE_TEST_BUILD"])
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def loaded_after(code):
    """How many packs a new interpreter has loaded once it has run this."""
    maps = "{line.split()[-1] for line in open('/proc/self/maps') if '/packs/' in line}"
    return int(python("-c", f"import soundstage as ss\n{code}\nprint(len({maps}))"))


def test_a_library_that_lies_here_replaces_no_built_in_pack():
    Path("plugins").mkdir()
    shutil.copy(BUILD / "libstandard_apps.so", "plugins")
    assert loaded_after("ss.Environment('tutorial_app').reset()") == 0
    assert (
        loaded_after("ss.Environment('tutorial_app', plugins='plugins').reset()") == 1
    )


def test_a_pack_is_named_by_an_id_or_by_plugins(workbench):
    assert loaded_after("ss.Environment('tutorial_app').reset()") == 0
    assert loaded_after("ss.Environment('desk').reset()") == 1

    Path("a.json").write_text(
        json.dumps(scenario_file("a", apps=[{"name": "Notebook"}]))
    )
    env = ss.Environment("a.json")
    for each in (env, pickle.loads(pickle.dumps(env))):
        with pytest.raises(ss.SetupError, match="name it in `plugins=`"):
            each.reset()
    state, _ = ss.Environment("a.json", plugins=workbench).reset()
    assert pickle.loads(pickle.dumps(state)).app_state("Notebook") == state.app_state(
        "Notebook"
    )


def test_discovery_is_confined():
    Path("plugins/trespasser.data").mkdir(parents=True)
    Path("plugins/trespasser.data/tasks.txt").write_text("")
    shutil.copy(BUILD / "libtrespasser.so", "plugins/trespasser.so")
    Path("home").mkdir()
    Path("home/spare").write_text("")
    assert [scenario.id for scenario in ss.load("trespass")] == ["trespass"]
    assert os.listdir("home") == ["spare"]

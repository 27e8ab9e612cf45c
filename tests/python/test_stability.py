"""What the first release promised: its pickles load, and its names are there."""

import functools
import inspect
import json
import pickle

import soundstage as ss
from support import ROOT

FROZEN = ROOT / "tests/frozen"


def test_a_state_of_the_first_release_plays_on() -> None:
    state = pickle.loads((FROZEN / "stored/1/state.pickle").read_bytes())
    assert (state.hidden.seed, state.hidden.episode_step) == (4, 2)
    (contact,) = state.app_state("Contacts")["contacts"].values()
    assert contact["last_name"] == "Faro"
    env = ss.Environment(FROZEN / "inputs/errand.json")
    assert env.step(state, "Done").next_state.outcome.verdict == "pass"


def test_every_name_and_parameter_of_the_first_release_is_there() -> None:
    names = json.loads((FROZEN / "stored/1/names.json").read_text())
    for name, parameters in names.items():
        found = functools.reduce(getattr, name.split("."), ss)
        if parameters:
            now = list(inspect.signature(found).parameters)
            assert [it for it in now if it in parameters] == parameters, name

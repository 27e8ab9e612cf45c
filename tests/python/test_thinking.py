"""A model's thinking is no part of its answer."""

import json
import pickle
from pathlib import Path

import soundstage as ss
from support import play, scenario_file


def test_thinking_in_a_text_is_not_said_to_the_user() -> None:
    Path("ask.json").write_text(json.dumps(scenario_file("ask")))
    state = play(ss.Environment("ask.json"), "<think>no?</think>\nyes").next_state
    assert state.outcome.verdict == "pass"
    assert pickle.loads(pickle.dumps(state)).outcome.verdict == "pass"

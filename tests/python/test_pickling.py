"""States go to other processes, and are the same there or refused."""

import json
import pickle
import random
from pathlib import Path

import pytest
import soundstage as ss
from support import (
    LIST,
    TIME,
    ModelServer,
    deleter,
    play,
    python,
    scenario_file,
    workflow,
    write,
)

RESUME = """
import os, pickle, sys
os.mkdir("elsewhere"); os.chdir("elsewhere")
env, state, actions = pickle.load(open("../saved", "rb"))
for action in actions:
    state = env.step(state, action).next_state
pickle.dump(state, open("../saved", "wb"))
"""


def elsewhere(
    env: ss.Environment, state: ss.State, *actions: ss.ActionLike
) -> ss.State:
    Path("saved").write_bytes(pickle.dumps((env, state, actions)))
    python("-c", RESUME)
    return pickle.loads(Path("saved").read_bytes())


def refusal() -> str:
    script = "import pickle, sys\ntry: pickle.load(open('saved', 'rb'))\n"
    return python("-c", script + "except pickle.UnpicklingError as e: print(repr(e))")


@pytest.mark.usefixtures("workbench")
def test_an_episode_goes_on_in_another_process() -> None:
    env = ss.Environment("two_turns", system_prompt="Hello")
    actions = [write("one"), "Done", write("two"), "Done"]
    there = elsewhere(env, play(env, *actions[:2], seed=5).next_state, *actions[2:])
    here = play(env, *actions, seed=5).next_state
    assert there.outcome == here.outcome and here.outcome.verdict == "pass"
    assert there.observation.messages == here.observation.messages
    assert (there.hidden, there.metadata) == (here.hidden, here.metadata)


def test_a_state_carries_its_scenario_file() -> None:
    Path("a.json").write_text(json.dumps(scenario_file("a")))
    env = ss.Environment("a.json")
    Path("a.json").write_text("something else")
    assert elsewhere(env, play(env, TIME).next_state, "yes").outcome.verdict == "pass"


@pytest.mark.usefixtures("workbench")
def test_every_state_of_a_random_walk_survives() -> None:
    env, chance = ss.Environment("announcement", max_steps=12), random.Random(3)
    choices = [
        write("a"),
        [TIME, ss.ToolCall("Notebook__write", "{broken")],
        ss.Action("hm", wait=0.1 + 0.2),
        ss.ToolCall("Notebook__set_alarm", {"delay": 1.5}),
        ss.Action(wait="notification"),
    ]
    for seed in range(4):
        state, _ = env.reset(seed=seed)
        while not state.done:
            state = env.step(state, chance.choice(choices)).next_state
            copy = pickle.loads(pickle.dumps(state))
            assert (copy.hidden, copy.outcome) == (state.hidden, state.outcome)
            assert copy.app_state("Notebook") == state.app_state("Notebook")
            assert copy.observation.messages == state.observation.messages


def test_a_changed_or_missing_pack_is_refused(workbench: Path) -> None:
    Path("saved").write_bytes(pickle.dumps(ss.Environment("desk").reset()[0]))
    assert refusal() == ""
    workbench.write_bytes(workbench.read_bytes() + b"\0")
    assert f"saved with pack `workbench` {ss.__version__} (build " in refusal()
    workbench.unlink()
    assert "no pack has the scenario `desk`" in refusal()


@pytest.mark.usefixtures("workbench")
def test_changed_files_are_refused() -> None:
    Path("files").mkdir()
    Path("files/a").write_text("one")
    read = ss.ToolCall("Notebook__read_supplied", {"path": "a"})
    state = play(ss.Environment("desk", files="files"), read).next_state
    Path("saved").write_bytes(pickle.dumps(state))
    Path("files/a").write_text("two")
    assert "other results here" in refusal()


def test_a_changed_scenario_and_a_newer_format_are_refused() -> None:
    state = play(ss.Environment("inbox_triage"), LIST).next_state
    resume, (format, packed) = state.__reduce__()
    with pytest.raises(ss.ResumeError, match="the scenario has changed"):
        resume(format, {**packed, "seed": 99})
    with pytest.raises(ss.ResumeError, match="format 2.*upgrade soundstage"):
        resume(format + 1, {"anything": "else"})


@pytest.mark.parametrize(("status", "verdict"), [(200, "pass"), (400, "error")])
def test_the_judge_is_not_asked_again(
    model_server: ModelServer, status: int, verdict: str
) -> None:
    model_server.status = status
    env = ss.Environment("multi_app_workflow", judge=model_server.model)
    state = play(env, workflow(env, "Here is the plan."), "Done").next_state
    asked = model_server.questions
    assert elsewhere(env, state).outcome.verdict == verdict
    assert model_server.questions == asked > 0


def test_an_evaluation_pickles_with_all_its_states() -> None:
    result = ss.evaluate(ss.Environment("inbox_triage"), deleter, seeds=range(3))
    copy = pickle.loads(pickle.dumps(result))
    for ours, theirs in zip(result.trajectories, copy.trajectories, strict=True):
        assert [it.hidden for it in ours.states] == [it.hidden for it in theirs.states]
        assert (ours.verdict, ours.rewards) == (theirs.verdict, theirs.rewards)

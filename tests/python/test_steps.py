"""What a step does, and that it changes nothing."""

import json
import random
from pathlib import Path
from types import MappingProxyType, SimpleNamespace
from typing import Any

import numpy as np
import pytest
import soundstage as ss
from support import LIST, TIME, command, play, scenario_file, triage_options, write

pytestmark = pytest.mark.usefixtures("workbench")
READ = ss.ToolCall("Notebook__read")


def test_any_state_can_be_stepped_again() -> None:
    """In a random tree, each state holds just the writes on its own path."""
    env, chance = ss.Environment("desk"), random.Random(1)
    tree = [(env.reset()[0], [])]
    for number in range(200):
        state, notes = chance.choice(tree)
        after = env.step(state, write(str(number))).next_state
        tree.append((after, [*notes, str(number)]))
    for state, notes in tree:
        assert env.step(state, READ).observation.tool_results[0].output == notes
        assert [it["arguments"]["text"] for it in state.hidden.write_actions] == notes


def test_branches_get_their_own_verdicts() -> None:
    env = ss.Environment("inbox_triage")
    listed = play(env, LIST)
    (email,) = listed.observation.tool_results[0].output["emails"]
    options = triage_options(email["email_id"])
    ends = [
        env.step(env.step(listed.next_state, it).next_state, "Ok") for it in options
    ]
    assert sorted(end.reward for end in ends) == [0, 0, 1]
    with pytest.raises(ss.EpisodeOverError, match="step an earlier one"):
        env.step(ends[0].next_state, LIST)


def test_calls_run_in_order_and_errors_are_results() -> None:
    calls = [write("a"), ss.ToolCall("Notebook__wrte"), ss.ToolCall("Notebook__fumble")]
    result = play(ss.Environment("desk"), [*calls, READ])
    results = result.info["tool_results"]
    assert [it.status for it in results] == ["success", "error", "error", "success"]
    assert "did you mean `Notebook__write`" in results[1].error
    assert (results[3].output, result.done) == (["a"], False)
    written = [{"tool": "Notebook__write", "arguments": {"text": "a"}}]
    assert result.next_state.hidden.write_actions == written


def nested(depth: int) -> Any:
    value: Any = "x"
    for _ in range(depth):
        value = [value]
    return {"text": value}


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ('{"text": ', "not a JSON object"),
        ("[1]", "not a JSON object"),
        ([1], "not a JSON object"),
        ({"text": float("nan")}, "not finite"),
        ({"text": 10**400}, "not finite"),
        (nested(100_000), "nested deeper than the limit of 64"),
        (json.dumps(nested(70)), "nested deeper than the limit of 64"),
        ({"txt": "a"}, "text"),
    ],
    ids=range(8),
)
def test_what_a_model_gets_wrong_is_no_exception(arguments: Any, error: str) -> None:
    result = play(ss.Environment("desk"), ss.ToolCall("Notebook__write", arguments))
    assert error in result.observation.tool_results[0].error
    call = result.observation.messages[0]["tool_calls"][0]
    assert isinstance(json.loads(call["function"]["arguments"]), dict)
    assert result.rewards.by_name("tool_validity").reward == 0


def test_arguments_of_every_usual_type_arrive() -> None:
    given = {
        "text": 'é"\n',
        "numbers": (1, -2.5, True, None, np.int64(3), np.arange(2)),
        "inner": MappingProxyType({"k": b"hi"}),
    }
    sent = play(ss.Environment("desk"), ss.ToolCall("x", given)).next_state.last_action
    assert sent.tool_calls[0].arguments == {
        "text": 'é"\n',
        "numbers": [1, -2.5, True, None, 3, [0, 1]],
        "inner": {"k": {"$bytes": "aGk="}},
    }
    assert play(ss.Environment("desk"), write("\ud800")).observation.tool_results[0].ok


def test_what_the_caller_gets_wrong_is_one() -> None:
    env = ss.Environment("desk")
    with pytest.raises(TypeError, match="a set cannot be a tool's argument"):
        play(env, ss.ToolCall("Notebook__write", {"text": {1}}))
    with pytest.raises(TypeError, match="Action.from_openai"):
        play(env, {"role": "assistant"})
    with pytest.raises(ValueError, match="cannot wait for -1"):
        play(env, ss.Action(wait=-1))


def test_an_action_is_taken_by_its_shape_and_copied() -> None:
    call = SimpleNamespace(id="c1", name="Notebook__write", arguments={"text": "a"})
    result = play(
        ss.Environment("desk"), SimpleNamespace(text=None, tool_calls=(call,))
    )
    call.arguments["text"] = "changed"
    expected = ss.ToolCall("Notebook__write", {"text": "a"}, "c1")
    assert result.next_state.last_action == ss.Action("", (expected,))


def test_waits_pass_time_and_notifications_are_system_messages() -> None:
    env = ss.Environment("announcement", step_seconds=2)
    state, _ = env.reset()
    start = state.observation.time
    assert env.step(state, TIME).observation.time == start + 2

    early = env.step(state, ss.Action(wait=29)).observation
    assert (early.time, early.notifications) == (start + 29, [])
    woken = env.step(state, ss.Action(wait="notification"))
    assert (woken.observation.time, woken.done) == (start + 30, False)
    news = woken.observation.messages[1:]
    assert news and all(it["role"] == "system" for it in news)
    assert all(it["content"].startswith("[Notification] ") for it in news)
    assert env.step(woken.next_state, ss.Action(wait="notification")).terminated

    loud = ss.Environment("announcement", notifications="high")
    assert len(play(loud, ss.Action(wait=30)).info["notifications"]) > len(news)


@pytest.mark.parametrize(
    "answer",
    [
        "Done",
        ss.ToolCall("AgentUserInterface__send_message_to_user", {"content": "Done"}),
    ],
)
def test_an_agent_goes_on_after_answering(answer: ss.ActionLike) -> None:
    env = ss.Environment("two_turns")
    written = play(env, write("one"))
    second = env.step(written.next_state, answer)
    note = written.observation.tool_results[0].output["id"]
    assert not second.done
    assert (second.observation.prompt, second.observation.task) == ("Write one", note)
    assert second.observation.messages[-1] == {"role": "user", "content": note}
    assert play(env, write("one"), answer, write("two"), answer).reward == 1

    failed = play(env, write("wrong"), answer)
    assert (failed.terminated, failed.reward) == (True, 0)


def test_no_call_runs_after_the_answer() -> None:
    answer = ss.ToolCall(
        "AgentUserInterface__send_message_to_user", {"content": "Done"}
    )
    result = play(ss.Environment("two_turns"), [write("one"), answer, write("two")])
    assert "was not run" in result.observation.tool_results[2].error


def test_terminated_and_truncated() -> None:
    env = ss.Environment(scenario_file("a"), max_steps=2)
    for actions, flags, reward in [
        ([ss.Action()], (True, False), 0),
        (["yes"], (True, False), 1),
        ([TIME, TIME], (False, True), 0),
        ([TIME, "yes"], (True, False), 1),
    ]:
        result = play(env, *actions)
        assert ((result.terminated, result.truncated), result.reward) == (flags, reward)
    assert play(env, TIME, TIME).next_state.outcome.details["limit"] == "steps"


def test_a_long_history_is_let_go_of() -> None:
    env = ss.Environment("desk")
    state = play(env, *[ss.Action(wait=0)] * 100_000).next_state
    assert state.metadata.step == 100_000
    del state


def test_a_trace_replays_and_is_judged_alike() -> None:
    env = ss.Environment("two_turns")
    actions = [write("one"), ss.Action(wait=3), "Done", write("two"), "Done"]
    play(env, *actions).next_state.save_trace("traces/t.json.gz")
    assert [path.name for path in Path("traces").iterdir()] == ["t.json.gz"]
    command("replay", "traces/t.json.gz")
    (judged,) = json.loads(command("judge", "traces/t.json.gz", "--json"))
    assert (judged["verdict"], judged["steps"]) == ("pass", 5)

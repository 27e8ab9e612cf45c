"""Conversations and suites."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundstage as ss

DATA = Path(__file__).parents[1] / "e2e/tau2/data"
RETAIL = "data/domains/retail"


@pytest.fixture
def customer(model_server):
    """It counts the agent's messages aloud, and leaves at a goodbye."""

    def reply(_, request):
        heard = [it["content"] for it in request["messages"] if it["role"] == "user"]
        model_server.asked += 1
        text = "###STOP### [END]" if heard[-1] == "Bye." else f"Message {len(heard)}."
        return {"choices": [{"message": {"role": "assistant", "content": text}}]}

    model_server.reply, model_server.asked = reply, 0
    shutil.copytree(DATA, "data")
    return ss.UserModel("customer", endpoint=f"{model_server.address}/v1")


def test_each_fork_has_a_user_of_its_own():
    env = ss.Environment("support_address")
    state, _ = env.reset()
    assert "I have moved" in state.observation.prompt
    system = state.observation.to_openai()["messages"][0]
    assert (system["role"], system["content"]) == (
        "system",
        state.observation.instructions,
    )

    asked = ["What is your email?", "Which order?", "Go away."]
    results = env.step_batch([state] * 3, asked)
    heard = [it.observation.task for it in results]
    assert heard[:2] == ["My email is ada@example.org.", "It is order 1108."]
    assert "don't follow" in heard[2] and not any(it.done for it in results)

    args = {"order_id": "1108", "address": "12 Harbour Road"}
    changed = env.step(results[1].next_state, ss.ToolCall("Desk__change_address", args))
    ends = env.step_batch([changed.next_state, state], ["It is changed."] * 2)
    assert [(it.terminated, it.reward) for it in ends] == [(True, 1), (True, 0)]


def test_a_pickle_of_a_suites_conversation_asks_no_model_and_needs_no_data(
    customer, model_server
):
    env = ss.Environment(f"{RETAIL}#too_late", user_model=customer)
    state = env.step(env.reset()[0], "No.").next_state
    Path("state.pickle").write_bytes(pickle.dumps(state))
    shutil.rmtree("data")
    load = (
        "import pickle; print(pickle.load(open('state.pickle', 'rb')).observation.task)"
    )
    printed = subprocess.check_output([sys.executable, "-c", load], text=True)
    assert (printed, model_server.asked) == ("Message 2.\n", 2)


def test_a_suite_is_evaluated_by_split_and_resumed_without_its_user(
    customer, model_server
):
    assert [len(ss.load(RETAIL, split=it)) for it in (None, "test")] == [3, 1]
    with pytest.raises(ss.SetupError, match="`test`"):
        ss.load(RETAIL, split="tset")

    env = ss.Environment(RETAIL, user_model=customer)
    for _ in range(2):
        result = ss.evaluate(env, lambda _: "Bye.", out="run")
        assert [it.verdict for it in result.trajectories] == ["fail", "fail", "pass"]
        assert model_server.asked == 6
    judge = [sys.executable, "-m", "soundstage", "judge", "run", "--json"]
    judged = subprocess.run(judge, capture_output=True, check=False)
    assert sorted(it["verdict"] for it in json.loads(judged.stdout)) == [
        "fail",
        "fail",
        "pass",
    ]


def test_after_an_outage_of_the_judge_the_same_conversation_is_judged(
    customer, model_server
):
    talk, is_down = model_server.reply, True

    def reply(path, request):
        if request["model"] == "customer":
            return talk(path, request)
        text = "" if is_down else "[[Success]]"
        return {"choices": [{"message": {"role": "assistant", "content": text}}]}

    model_server.reply = reply
    judge = ss.JudgeModel("judge", endpoint=customer.endpoint)
    env = ss.Environment(f"{RETAIL}#spare", user_model=customer, judge=judge)
    with pytest.warns(UserWarning, match="unscored"):
        ss.evaluate(env, lambda _: "Bye.", out="run")
    is_down = False
    assert ss.evaluate(env, lambda _: "Bye.", out="run").success_rate == 1
    assert model_server.asked == 2


def test_a_user_that_needs_a_model_says_so():
    with pytest.raises(ss.SetupError, match="user_model"):
        ss.Environment("support_refund", user="model_user").reset()

"""`evaluate(out=...)` stores as it goes, and goes on only with its own run."""

import asyncio
import functools
import json
import os
import signal
from pathlib import Path
from typing import Any

import pytest
import soundstage as ss
from support import ModelServer, command, play, python, scenario_file

pytestmark = pytest.mark.filterwarnings("ignore:.*unscored")


def quizzes(**options: Any) -> ss.Environment:
    return ss.Environment([scenario_file(id) for id in "abcd"], **options)


def overall(run: str) -> Any:
    return json.loads(command("report", run, "--json"))["runs"][0]["overall"]


class Counting:
    """Raises once, at its third call."""

    def __init__(self, error: type[BaseException] | None, word: str = "yes") -> None:
        self.error, self.word, self.calls = error, word, 0

    def __call__(self, _: ss.Observation) -> ss.Action:
        self.calls += 1
        if self.calls == 3 and self.error:
            raise self.error
        return ss.Action(self.word, metadata={"call": self.calls, "odd": {1, 2}})


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_interrupted_call_goes_on(jobs: int) -> None:
    env, agent = quizzes(extra_rewards=[lambda *_: 0.5]), Counting(KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        ss.evaluate(env, agent, jobs=jobs, out="run")
    assert overall("run")["pass"] == agent.calls - 1

    result = ss.evaluate(env, agent, jobs=jobs, out="run")
    assert (agent.calls, result.mean_reward, overall("run")["pass"]) == (5, 1.5, 4)
    (first,) = result.trajectories[0].transitions
    assert first.action.text == "yes" and first.action.metadata["call"] <= 3
    assert env.step(first.state, ss.Action()).reward == 0.5


def test_only_errors_and_added_seeds_are_played() -> None:
    env, agent = quizzes(), Counting(ConnectionError)

    def rate(*seeds: int) -> float:
        return asyncio.run(
            ss.aevaluate(env, agent, seeds=seeds, out="run")
        ).success_rate

    assert (rate(1), agent.calls) == (0.75, 4)
    assert 'out="run"' in command("report", "run")
    assert (rate(1), rate(1), agent.calls) == (1, 1, 5)
    assert (rate(2, 1), agent.calls, overall("run")["pass"]) == (1, 9, 8)


KILLED = """
import os, soundstage as ss
def agent(observation):
    with open("asked", "a") as log:
        log.write("x")
    if os.path.getsize("asked") == 3:
        os.kill(os.getpid(), 9)
    return "Done" if observation.task in {"a", "b", "c"} else WORD
WORD = "%s"
ss.evaluate(ss.Environment("inbox_triage"), agent, seeds=range(5), out="run")
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_process_goes_on_with_the_same_script() -> None:
    python("-c", KILLED % "Done", exits=-signal.SIGKILL)
    assert (overall("run")["fail"], overall("run")["not_run"]) == (2, 3)
    python("-c", KILLED % "Other", exits=1)
    python("-c", "# A comment.\n" + KILLED % "Done")
    assert (Path("asked").read_text(), overall("run")["fail"]) == ("x" * 6, 5)


def test_an_outage_of_the_judge_costs_no_call_of_the_agent(
    model_server: ModelServer,
) -> None:
    env, agent = quizzes(judge=model_server.model), Counting(None, "Certainly")
    model_server.status = 400
    assert ss.evaluate(env, agent, out="run").counts == {"error": 4}
    model_server.status = 200
    assert ss.evaluate(env, agent, out="run").counts == {"pass": 4}
    asked = model_server.questions
    assert ss.evaluate(quizzes(judge=model_server.model), agent, out="run").success_rate
    assert (agent.calls, model_server.questions, overall("run")["pass"]) == (
        4,
        asked,
        4,
    )


def say(_: ss.Observation, word: str) -> str:
    return word


def saying(config: dict[str, str]) -> ss.Agent:
    return lambda _: config["word"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lambda _: "yes", lambda _: "no"),
        (functools.partial(say, word="yes"), functools.partial(say, word="no")),
        (saying({"word": "yes"}), saying({"word": "no"})),
        (Counting(None), Counting(None, "no")),
        (Counting(None).__call__, Counting(None, "no").__call__),
    ],
)
def test_another_agent_is_refused(first: ss.Agent, second: ss.Agent) -> None:
    ss.evaluate(quizzes(), first, num_tasks=2, out="run")
    with pytest.raises(ss.SetupError, match="an agent that differs in `agent"):
        ss.evaluate(quizzes(), second, out="run")
    assert overall("run")["planned"] == 2
    assert (
        ss.evaluate(quizzes(), second, out="run", same_agent=True).success_rate == 0.5
    )


def test_a_new_key_makes_no_other_agent() -> None:
    for key in ("old", "new"):
        agent = saying({"word": "yes", "api_key": key})
        assert ss.evaluate(quizzes(), agent, out="run").success_rate == 1


def test_an_agent_may_hold_anything() -> None:
    class Proxy:
        def __getattribute__(self, name: str) -> Any:
            raise RuntimeError("not connected")

    knot: list[Any] = []
    knot.extend([knot] * 50)
    proxy = Proxy()
    for _ in range(2):
        result = ss.evaluate(quizzes(), lambda _: (knot, proxy, "yes")[2], out="run")
        assert result.success_rate == 1


def test_other_settings_tasks_and_scenarios_are_refused() -> None:
    agent = Counting(None)
    ss.evaluate(quizzes(step_seconds=1, soft="reject"), agent, out="run")
    assert "--soft reject" in command("report", "run")
    edited = [scenario_file(id) for id in "abcd"]
    edited[3]["events"][1]["action"]["args"][0]["value"] = "no"
    for env, how, why in [
        (quizzes(), {}, "another `soft`"),
        (quizzes(soft="reject", system_prompt="Be brief."), {}, "`system_prompt`"),
        (quizzes(soft="reject"), {"seeds": [7]}, "4 episodes of other tasks or seeds"),
        (ss.Environment(edited, soft="reject"), {}, "the scenario has changed"),
    ]:
        with pytest.raises(ss.SetupError, match=why):
            ss.evaluate(env, agent, out="run", same_agent=True, **how)
    ss.evaluate(quizzes(step_seconds=1.0, soft="reject"), agent, out="run")
    assert agent.calls == 4


def test_nothing_of_the_users_is_overwritten() -> None:
    env, agent = quizzes(), Counting(None)
    Path("mine").mkdir()
    Path("mine/manifest.json").write_text(text := json.dumps(scenario_file("a")))
    command("bench", "inbox_triage", "--oracle", "--out", "bench")
    for out in ("mine", "mine/manifest.json", "bench"):
        with pytest.raises(ss.SetupError):
            ss.evaluate(env, agent, out=out)
    state = play(env, "yes").next_state
    for path in ("mine/manifest.json", *Path("bench/traces").iterdir()):
        with pytest.raises(ss.SetupError, match="is no trace"):
            state.save_trace(path)
    assert [it.read_text() for it in Path("mine").iterdir()] == [text]
    assert (agent.calls, overall("bench")["pass"]) == (0, 1)
    for _ in range(2):
        state.save_trace("trace.json.gz")

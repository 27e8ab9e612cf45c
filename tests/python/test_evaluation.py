"""The runner."""

import asyncio
import json
from pathlib import Path

import pytest
import soundstage as ss
from support import LIST, command, deleter, play, scenario_file

SEEDS = range(12)


def verdicts(result: ss.Evaluation) -> list[str]:
    return [trajectory.verdict for trajectory in result.trajectories]


def test_it_gives_a_success_rate_with_trajectories() -> None:
    env, progress = ss.Environment("inbox_triage"), []
    result = ss.evaluate(
        env, deleter, seeds=SEEDS, progress_callback=lambda *it: progress.append(it)
    )
    adverts = ("sale", "cruise", "discount", "half the price")
    inboxes = [play(env, LIST, seed=seed).observation.state for seed in SEEDS]
    expected = [any(word in inbox for word in adverts) for inbox in inboxes]

    assert [trajectory.success for trajectory in result.trajectories] == expected
    assert 0 < result.success_rate == result.mean_reward == sum(expected) / 12 < 1
    assert progress == [(done, 12) for done in range(1, 13)]
    first, _, last = result.trajectories[0].transitions
    assert first.action.tool_calls[0].name == LIST.name
    assert (last.action.text, last.next_state.done) == ("Deleted.", True)
    assert verdicts(ss.evaluate(env, deleter, seeds=SEEDS, jobs=4)) == verdicts(result)


def test_tasks_can_be_chosen_and_metadata_is_kept() -> None:
    env = ss.Environment([scenario_file(id) for id in "abc"])

    def ids(**which: object) -> str:
        result = ss.evaluate(
            env, lambda _: ss.Action("yes", metadata={"tokens": 3}), **which
        )
        assert result.trajectories[0].transitions[0].action.metadata == {"tokens": 3}
        return "".join(trajectory.scenario.id for trajectory in result.trajectories)

    assert (ids(), ids(num_tasks=2), ids(task_indices=[2, 0])) == ("abc", "ab", "ca")
    with pytest.raises(ss.SetupError, match="tasks 0 to 2"):
        ids(task_indices=[3])


def test_an_agent_that_never_ends_is_stopped() -> None:
    env = ss.Environment("inbox_triage")
    (trajectory,) = ss.evaluate(env, lambda _: ss.Action(wait=0)).trajectories
    assert (len(trajectory.transitions), trajectory.verdict) == (100, "fail")
    assert env.max_steps is None


def flaky(observation: ss.Observation) -> str:
    if "Say" not in observation.prompt:
        raise ConnectionError("the model is down")
    return "yes"


def test_an_agent_that_raises_is_an_error_and_no_failure() -> None:
    env = ss.Environment([scenario_file("a"), "inbox_triage"])
    with pytest.warns(UserWarning, match="1 of 2.*50.0% to 100.0%.*model is down"):
        result = ss.evaluate(env, flaky)
    broken = result.trajectories[1]
    assert (result.unscored, broken.verdict, broken.success) == (1, "error", None)
    assert (result.success_rate, result.success_rate_upper) == (0.5, 1)
    assert (result.mean_reward, result.mean_reward_upper) == (0.5, 1)
    assert "in flaky" in broken.traceback
    with pytest.raises(ss.UnscoredError):
        _ = broken.total_reward


def test_agents_may_be_async_and_the_caller_too() -> None:
    env = ss.Environment("inbox_triage")
    expected = verdicts(ss.evaluate(env, deleter, seeds=SEEDS))

    async def main() -> None:
        arrived, all_here = [], asyncio.Event()

        async def together(observation: ss.Observation) -> ss.ActionLike:
            arrived.append(observation)
            if len(arrived) == len(SEEDS):
                all_here.set()
            await asyncio.wait_for(all_here.wait(), 120)
            return deleter(observation)

        assert verdicts(await ss.aevaluate(env, together, seeds=SEEDS)) == expected
        blocking = ss.evaluate(
            env, lambda it: asyncio.sleep(0, deleter(it)), seeds=SEEDS
        )
        assert verdicts(blocking) == expected

    asyncio.run(main())


@pytest.mark.filterwarnings("ignore:.*unscored")
def test_the_run_folder_is_one_that_the_command_reads() -> None:
    unbuildable = scenario_file("c", apps=[{"name": "NoSuchApp"}])
    env = ss.Environment([scenario_file("a"), "inbox_triage", unbuildable])
    result = ss.evaluate(env, flaky, seeds=[1, 2], out="run")

    rows = [
        json.loads(line) for line in Path("run/results.jsonl").read_text().splitlines()
    ]
    assert [row["verdict"] for row in rows] == ["pass"] * 2 + ["error"] * 4
    assert [(row["scenario"], row["seed"], row["run"]) for row in rows[2:]] == [
        (scenario, seed, 1) for scenario in ("inbox_triage", "c") for seed in (1, 2)
    ]
    assert "model is down" in command("report", "run")
    by_tag = json.loads(command("report", "run", "--by", "tag", "--json"))["runs"][0]
    assert (by_tag["seeds"], by_tag["by"][0]["groups"][0]["name"]) == (2, "email")
    command("replay", Path("run", rows[0]["trace"]))
    with pytest.raises(ss.SetupError, match="not an empty folder"):
        result.save("run")
    result.save("copy")
    assert "33.3% to 100.0%" in command("report", "copy")

"""Batches, threads, forked processes and asyncio."""

import asyncio
import multiprocessing
import os
import shutil
import threading
from pathlib import Path

import pytest
import soundstage as ss
from support import LIST, ModelServer, deleter, play, python, workflow

#: Only reached if the test is about to fail.
TIMEOUT = 120


@pytest.mark.parametrize("threads", [None, 1, 5])
def test_a_batch_equals_its_single_steps(threads: int | None) -> None:
    env = ss.Environment("inbox_triage", dense_reward=True)
    states = [env.reset(seed=seed % 20)[0] for seed in range(70)]
    for _ in range(3):
        actions = [deleter(state.observation) for state in states]
        batch = env.step_batch(states, actions, threads=threads)
        singles = map(env.step, states, actions)
        for one, other in zip(batch, singles, strict=True):
            assert (one.info, one.rewards) == (other.info, other.rewards)
        states = [result.next_state for result in batch]
    assert {state.outcome.verdict for state in states} == {"pass", "fail"}


def test_a_bad_batch_is_refused() -> None:
    env = ss.Environment("inbox_triage")
    state, _ = env.reset()
    assert env.step_batch([], []) == []
    with pytest.raises(ValueError, match="1 states but 2 actions"):
        env.step_batch([state], [LIST, LIST])
    with pytest.raises(ss.EpisodeOverError):
        env.step_batch([state, play(env, "No").next_state], [LIST, LIST])


def test_a_batch_runs_side_by_side_without_the_gil(model_server: ModelServer) -> None:
    """The judge is Python code in this process, and answers only once two are waiting."""
    model_server.before_reply = threading.Barrier(2, timeout=TIMEOUT).wait
    env = ss.Environment("multi_app_workflow", judge=model_server.model)
    states = [
        play(env, workflow(env, words)).next_state for words in ("Plan A", "Plan B")
    ]
    assert [it.reward for it in env.step_batch(states, ["Done"] * 2)] == [1, 1]


def test_the_event_loop_goes_on_during_a_step(model_server: ModelServer) -> None:
    env = ss.Environment("multi_app_workflow", judge=model_server.model)

    async def main() -> float:
        loop = asyncio.get_running_loop()
        model_server.before_reply = lambda: asyncio.run_coroutine_threadsafe(
            asyncio.sleep(0), loop
        ).result(TIMEOUT)
        state, _ = await env.areset()
        state = env.step(state, workflow(env, "Plan A")).next_state
        return (await env.astep(state, "Done")).reward

    assert asyncio.run(main()) == 1


def last_of_a_batch(env: ss.Environment, state: ss.State) -> ss.State:
    return env.step_batch([state] * 64, [LIST] * 64, threads=2)[-1].next_state


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "method", {"fork", "spawn"} & {*multiprocessing.get_all_start_methods()}
)
def test_worker_processes_can_step_after_their_parent_has(method: str) -> None:
    env = ss.Environment("inbox_triage")
    state, _ = env.reset(seed=2)
    here = last_of_a_batch(env, state)
    with multiprocessing.get_context(method).Pool(1) as pool:
        there = pool.apply_async(last_of_a_batch, (env, state)).get(TIMEOUT)
    assert there.observation.state == here.observation.state


def test_a_pack_with_an_allocator_outlives_the_thread_that_loaded_it() -> None:
    build = Path(os.environ["SOUNDSTAGE_TEST_BUILD"])
    built = next(it for it in build.glob("libstandard_apps.*") if it.suffix != ".d")
    Path("plugins").mkdir()
    shutil.copy(built, "plugins")
    script = """
import os, threading, soundstage as ss
env = ss.Environment("scenario_find_image_file", plugins=["plugins"])
def on_threads():
    for seed in range(6):
        thread = threading.Thread(target=lambda: env.reset(seed=seed + os.getpid()))
        thread.start()
        thread.join()
on_threads()
if child := os.fork():
    raise SystemExit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
on_threads()
"""
    python("-c", script)

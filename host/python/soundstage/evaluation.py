"""Plays an environment's tasks with any Python callable as the agent."""

from __future__ import annotations

import contextlib
import copy
import inspect
import os
import threading
import traceback
import warnings
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias

from .actions import ActionLike
from .environment import Environment, StepResult, check_seed
from .errors import SetupError
from .observation import Observation
from .trajectories import Evaluation, Trajectory

if TYPE_CHECKING:
    import asyncio

Agent: TypeAlias = Callable[[Observation], ActionLike | Awaitable[ActionLike]]
Progress: TypeAlias = Callable[[int, int], object]

DEFAULT_MAX_STEPS = 100


def evaluate(
    env: Environment,
    agent: Agent,
    *,
    task_indices: Iterable[int] | None = None,
    num_tasks: int | None = None,
    seeds: Iterable[int | None] = (None,),
    jobs: int = 1,
    out: str | os.PathLike[str] | None = None,
    progress_callback: Progress | None = None,
) -> Evaluation:
    """Plays each task with each seed, `jobs` at a time, for at most 100 steps if `env` sets no limit.

    An agent that raises costs one episode, whose verdict is `error`. `out` is a run folder to
    write, and `progress_callback` is given how many episodes are done, and of how many.
    """
    from concurrent.futures import ThreadPoolExecutor

    plan = Plan(env, agent, task_indices, num_tasks, seeds, out, progress_callback)
    with Waiter() as waiter:
        if check_jobs(jobs) == 1:
            for trajectory in plan.trajectories:
                play(plan.env, agent, trajectory, waiter)
                plan.count()
        else:
            with ThreadPoolExecutor(jobs) as pool:
                for _ in pool.map(lambda it: play(plan.env, agent, it, waiter), plan.trajectories):
                    plan.count()
    return plan.conclude()


async def aevaluate(
    env: Environment,
    agent: Agent,
    *,
    task_indices: Iterable[int] | None = None,
    num_tasks: int | None = None,
    seeds: Iterable[int | None] = (None,),
    jobs: int = 32,
    out: str | os.PathLike[str] | None = None,
    progress_callback: Progress | None = None,
) -> Evaluation:
    """`evaluate` with an agent that runs on the caller's event loop."""
    import asyncio

    plan = Plan(env, agent, task_indices, num_tasks, seeds, out, progress_callback)
    waiting = iter(plan.trajectories)

    async def work() -> None:
        for trajectory in waiting:
            with _failures_into(trajectory):
                state, _ = await plan.env.areset(trajectory.task_index, seed=trajectory.seed)
                trajectory.states.append(state)
                while not (state := trajectory.states[-1]).done:
                    action = agent(state.observation)
                    chosen = await action if inspect.isawaitable(action) else action
                    _record(trajectory, chosen, await plan.env.astep(state, chosen))
            plan.count()

    await asyncio.gather(*(work() for _ in range(check_jobs(jobs))))
    return await asyncio.to_thread(plan.conclude)


class Plan:
    """The episodes to play. All that can be refused is refused here, before any is played."""

    def __init__(
        self,
        env: Environment,
        agent: Agent,
        task_indices: Iterable[int] | None,
        num_tasks: int | None,
        seeds: Iterable[int | None],
        out: str | os.PathLike[str] | None,
        progress: Progress | None,
    ) -> None:
        if not callable(agent):
            raise TypeError("the agent must be a function from an Observation to an Action")
        if task_indices is not None and num_tasks is not None:
            raise SetupError("give `task_indices` or `num_tasks`, not both")
        check_out(out)
        if task_indices is None:
            task_indices = range(len(env) if num_tasks is None else min(num_tasks, len(env)))
        indices = [env._check_index(index) for index in task_indices]
        seeds = [check_seed(seed) for seed in seeds]
        self.trajectories = [
            Trajectory(env.scenarios[index], index, seed) for index in indices for seed in seeds
        ]
        if not self.trajectories:
            raise SetupError("there is nothing to play; give at least one task and one seed")
        self.env = copy.copy(env)
        self.env.max_steps = env.max_steps or DEFAULT_MAX_STEPS
        self._name = getattr(agent, "__name__", type(agent).__name__)
        self._out, self._progress, self._done = out, progress, 0

    def count(self) -> None:
        self._done += 1
        if self._progress:
            self._progress(self._done, len(self.trajectories))

    def conclude(self) -> Evaluation:
        options = self.env._host.options
        settings = {
            **{
                key: options[key] for key in ("step_seconds", "notifications", "evaluators", "soft")
            },
            "judge": options["judge"] and options["judge"]["model"],
            "max_steps": self.env.max_steps,
        }
        evaluation = Evaluation(self.trajectories, self._name, settings)
        if unscored := [each for each in self.trajectories if not each.is_scored]:
            warnings.warn(
                f"{len(unscored)} of {len(self.trajectories)} episodes are left out of the success "
                f"rate; the first is `{unscored[0].verdict}`: {'; '.join(unscored[0].reasons)}",
                stacklevel=3,
            )
        if self._out is not None:
            evaluation.save(self._out)
        return evaluation


class Waiter(contextlib.AbstractContextManager["Waiter"]):
    """Awaits for code that cannot, on a loop of its own, whether or not the caller has one running."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def result(self, awaitable: Awaitable[ActionLike]) -> ActionLike:
        import asyncio

        async def wait() -> ActionLike:
            return await awaitable

        def serve(loop: asyncio.AbstractEventLoop) -> None:
            with contextlib.closing(loop):
                loop.run_forever()

        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=serve, args=(self._loop,), daemon=True).start()
        return asyncio.run_coroutine_threadsafe(wait(), self._loop).result()

    def __exit__(self, *_: object) -> None:
        if self._loop:
            self._loop.call_soon_threadsafe(self._loop.stop)


def play(env: Environment, agent: Agent, trajectory: Trajectory, waiter: Waiter) -> None:
    """Fills in a trajectory that has only been planned."""
    with _failures_into(trajectory):
        states = trajectory.states
        states.append(env._start(trajectory.scenario, trajectory.task_index, trajectory.seed))
        while not states[-1].done:
            action = agent(states[-1].observation)
            chosen = waiter.result(action) if inspect.isawaitable(action) else action
            _record(trajectory, chosen, env.step(states[-1], chosen))


def _record(trajectory: Trajectory, action: object, result: StepResult) -> None:
    trajectory.rewards.append(result.rewards)
    trajectory.states.append(result.next_state)
    trajectory.metadata.append(copy.copy(getattr(action, "metadata", None)))


@contextlib.contextmanager
def _failures_into(trajectory: Trajectory) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001
        trajectory.failure = f"{type(error).__name__}: {error}"
        trajectory.traceback = traceback.format_exc()


def check_jobs(jobs: int) -> int:
    if jobs < 1:
        raise SetupError(f"jobs={jobs}: give 1 or more")
    return jobs


def check_out(out: str | os.PathLike[str] | None) -> None:
    if out is not None and os.path.exists(out) and (os.path.isfile(out) or os.listdir(out)):
        raise SetupError(f"out={os.fspath(out)!r} is not an empty folder; choose another")

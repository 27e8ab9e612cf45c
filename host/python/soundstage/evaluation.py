"""Plays an environment's tasks with any Python callable as the agent."""

from __future__ import annotations

import contextlib
import copy
import inspect
import logging
import os
import threading
import traceback
import warnings
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from ._identity import SECRET, digest
from ._run import ResumableWriter
from .actions import ActionLike
from .environment import Environment, StepResult, check_seed
from .errors import SetupError
from .observation import Observation
from .state import State
from .trajectories import Evaluation, Trajectory

if TYPE_CHECKING:
    import asyncio

    from typing_extensions import Self

Agent: TypeAlias = Callable[[Observation], ActionLike | Awaitable[ActionLike]]
Progress: TypeAlias = Callable[[int, int], object]

DEFAULT_MAX_STEPS = 100
CURES = {
    "undecided": "Settle it with a `judge`, or with `soundstage judge` on the folder `out`.",
    "error": "With `out`, the same call plays only the errors again.",
}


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
    same_agent: bool = False,
) -> Evaluation:
    """Plays each task with each seed, `jobs` at a time, for at most 100 steps if `env` sets no limit.

    An agent that raises costs one episode, whose verdict is `error`. `out` is a run folder that
    takes each episode as it ends; the same call goes on with it. `same_agent` vouches for an agent
    whose code has changed since. `progress_callback` is given how many episodes are done, and of
    how many.
    """
    from concurrent.futures import ThreadPoolExecutor, as_completed

    check_jobs(jobs)
    plan = Plan(env, agent, task_indices, num_tasks, seeds, progress_callback)

    def work(trajectory: Trajectory) -> None:
        play(plan.env, agent, trajectory, waiter)
        plan.store(trajectory)

    with plan, Waiter() as waiter:
        waiting = plan.open(out, same_agent=same_agent)
        if jobs == 1:
            for trajectory in waiting:
                work(trajectory)
                plan.count()
        else:
            pool = ThreadPoolExecutor(jobs)
            try:
                for future in as_completed([pool.submit(work, it) for it in waiting]):
                    future.result()
                    plan.count()
            finally:
                # The episodes in flight are paid for in part, so they are finished and stored.
                pool.shutdown(cancel_futures=True)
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
    same_agent: bool = False,
) -> Evaluation:
    """`evaluate` with an agent that runs on the caller's event loop."""
    import asyncio

    check_jobs(jobs)
    plan = Plan(env, agent, task_indices, num_tasks, seeds, progress_callback)

    async def work() -> None:
        for trajectory in waiting:
            with _failures_into(trajectory):
                state, _ = await plan.env.areset(trajectory.task_index, seed=trajectory.seed)
                trajectory.states.append(state)
                while not (state := trajectory.states[-1]).done:
                    action = agent(state.observation)
                    chosen = await action if inspect.isawaitable(action) else action
                    _record(trajectory, chosen, await plan.env.astep(state, chosen))
            plan.store(trajectory)
            plan.count()

    with plan:
        waiting = iter(plan.open(out, same_agent=same_agent))
        workers = [asyncio.create_task(work()) for _ in range(jobs)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
    return plan.conclude()


class Plan:
    """The episodes to play. All that can be refused is refused here, before any is played."""

    def __init__(
        self,
        env: Environment,
        agent: Agent,
        task_indices: Iterable[int] | None,
        num_tasks: int | None,
        seeds: Iterable[int | None],
        progress: Progress | None,
    ) -> None:
        if not callable(agent):
            raise TypeError("the agent must be a function from an Observation to an Action")
        if task_indices is not None and num_tasks is not None:
            raise SetupError("give `task_indices` or `num_tasks`, not both")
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
        self._agent, self._progress, self._done = agent, progress, 0
        self._writer: ResumableWriter | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._writer.close()

    def open(self, out: str | os.PathLike[str] | None, *, same_agent: bool) -> list[Trajectory]:
        """Takes over the episodes that `out` has, and gives those that are left to play."""
        if out is None:
            return self.trajectories
        self._writer = writer = ResumableWriter(out, self._name, self.trajectories)
        settings = {**self._settings(), "python": "evaluate"}
        code = {"agent": self._agent, "extra_rewards": self.env.extra_rewards}
        writer.check(settings, code, same_agent=same_agent)
        earlier = [trajectory for trajectory in self.trajectories if writer.has(trajectory)]
        for it in earlier:
            writer.restore(it, self.env._origin(it.scenario, it.task_index, it.seed))
        writer.begin(settings)

        for trajectory in earlier:
            if trajectory.verdict == "error":
                self._play_again(trajectory)
            elif not writer.has_result(trajectory):
                writer.add(trajectory)
        waiting = [trajectory for trajectory in self.trajectories if not trajectory.states]
        if kept := len(self.trajectories) - len(waiting):
            news = "%s: %d of %d episodes are those of an earlier call"
            logging.getLogger("soundstage").warning(news, out, kept, len(self.trajectories))
            self._done = kept - 1
            self.count()
        return waiting

    def _play_again(self, trajectory: Trajectory) -> None:
        """The agent did its part, and a pack or the judge model failed, so its actions may do."""
        again = Trajectory(trajectory.scenario, trajectory.task_index, trajectory.seed)
        last = trajectory.states[-1]
        actions = (transition.action for transition in trajectory.transitions)
        with _failures_into(again):
            # The actions answer what the user and the experts said then.
            again.states.append(State(last._origin, last._episode.restart()))
            play(self.env, lambda _: next(actions), again, Waiter())
        if again.failure:
            again = Trajectory(trajectory.scenario, trajectory.task_index, trajectory.seed)
        vars(trajectory).update(vars(again))
        if trajectory.states:
            self.store(trajectory)

    def store(self, trajectory: Trajectory) -> None:
        if self._writer:
            self._writer.add(trajectory)

    def count(self) -> None:
        self._done += 1
        if self._progress:
            self._progress(self._done, len(self.trajectories))

    def conclude(self) -> Evaluation:
        evaluation = Evaluation(self.trajectories, self._name, self._settings())
        if unscored := [each for each in self.trajectories if not each.is_scored]:
            warnings.warn(
                f"{len(unscored)} of {len(self.trajectories)} episodes are unscored, so the success "
                f"rate is {evaluation.success_rate:.1%} to {evaluation.success_rate_upper:.1%}; "
                f"the first is `{unscored[0].verdict}`: {'; '.join(unscored[0].reasons)}. "
                f"{CURES[unscored[0].verdict]}",
                stacklevel=3,
            )
        return evaluation

    def _settings(self) -> dict[str, Any]:
        """All that an episode depends on, beside its scenario, its seed and the agent."""
        env, options = self.env, self.env._host.options
        usual = ("step_seconds", "notifications", "evaluators", "soft", "judge")
        if_given = ("max_tokens", "thinking_seconds", "noise", "a2a", "a2a_agent", "a2a_model")
        names = (*usual, *if_given, "user", "user_model")
        settings = {key: options[key] for key in names if key in options}
        for role in ("judge", "a2a_model", "user_model"):
            if model := settings.get(role):
                # An address may hold a password, and a field a key.
                endpoint = model["endpoint"] and digest(model["endpoint"])
                extra = {name: it for name, it in model["extra"].items() if not SECRET.search(name)}
                settings[role] = {**model, "endpoint": endpoint, "extra": extra}
        return {
            **settings,
            "max_steps": env.max_steps,
            "system_prompt": env.system_prompt and digest(env.system_prompt),
            "dense_reward": env.dense_reward,
        }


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
    """Fills in a trajectory that has at most its first state."""
    with _failures_into(trajectory):
        states = trajectory.states
        if not states:
            origin = env._origin(trajectory.scenario, trajectory.task_index, trajectory.seed)
            states.append(origin.start())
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

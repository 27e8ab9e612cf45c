"""Scenarios as an environment: `reset`, and a `step` that changes nothing."""

from __future__ import annotations

import math
import operator
import os
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from . import _native, rewards
from ._host import WORLDS_KEPT, Host, Plugins, folders, own_packs
from .actions import ActionLike
from .errors import SetupError
from .observation import Observation
from .rewards import RewardFunction, Rewards
from .scenarios import Scenario, Sources, find, listed, with_capability
from .state import Origin, State

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass(frozen=True)
class JudgeModel:
    """The model that decides whether free text says what the oracle's does.

    `extra` holds any other fields of its requests.
    """

    model: str
    provider: str | None = None
    endpoint: str | None = None
    votes: int = 1
    temperature: float | None = None
    reasoning_effort: str | None = None
    extra: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class ExpertModel:
    """The model of the agents that stand in front of the apps under `a2a`."""

    model: str
    provider: str | None = None
    endpoint: str | None = None
    extra: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class UserModel:
    """The model that plays the user of a conversation, also in place of a scripted one."""

    model: str
    provider: str | None = None
    endpoint: str | None = None
    temperature: float | None = None
    reasoning_effort: str | None = None
    extra: dict[str, Any] = field(default_factory=dict, hash=False)


class StepResult:
    """Rewards and `info` are worked out when they are asked for."""

    __slots__ = ("_dense", "_rewards", "_state", "next_state")

    def __init__(self, env: Environment, state: State, next_state: State) -> None:
        self.next_state = next_state
        self._state = state
        self._dense = env.dense_reward
        # The user's functions may keep count, or fail, so they run at once.
        self._rewards = env.compute_rewards(state, "", next_state) if env.extra_rewards else None

    @property
    def observation(self) -> Observation:
        return Observation(self.next_state)

    @property
    def terminated(self) -> bool:
        """The episode came to its own end."""
        return self.next_state._episode.terminated

    @property
    def truncated(self) -> bool:
        """A limit, the scenario's duration or an error cut it short."""
        return self.next_state._episode.truncated

    @property
    def done(self) -> bool:
        return self.next_state.done

    @property
    def rewards(self) -> Rewards:
        if self._rewards is None:
            self._rewards = rewards.compute(self._state, self.next_state, self._dense, ())
        return self._rewards

    @property
    def reward(self) -> float:
        """`rewards.total`, which raises `UnscoredError` after `error` or `undecided`."""
        if self._rewards is None and not self._dense and not self.next_state.done:
            return 0.0
        return self.rewards.total

    @property
    def info(self) -> dict[str, Any]:
        observation, outcome = self.observation, self.next_state.outcome
        return {
            "tool_results": observation.tool_results,
            "notifications": observation.notifications,
            "episode_step": self.next_state._episode.steps,
            **({"verdict": outcome.verdict, "reasons": outcome.reasons} if outcome else {}),
        }

    def __repr__(self) -> str:
        return f"<StepResult to {self.next_state!r}>"


class Environment:
    """Plays scenarios in this process. Any number of threads may share one.

    Args:
        scenarios: Ids, paths, addresses on the hub, `Scenario`s or parsed files; one or many.
        scenario_loader: In place of those, a function that returns them.
        capability: Keeps only the scenarios that test this.
        split: That part of a suite; by default the suite's own.
        max_steps: Cuts an episode short, and judges it as it stands.
        max_tokens: The same, by the `usage` in the actions' metadata and that of the experts.
        noise: Calls fail at random, tools are renamed, and stray events happen.
        a2a: This share of the apps can be reached only by asking another agent.
        a2a_agent: That agent's id; by default `react`.
        a2a_model: Its model.
        user: The id of who plays the user of a conversation; by default the scenario's.
        user_model: The model that does.
        price: Of a million tokens in, of a million out, and perhaps of a million cached.
        judge_price: The same for the judge.
        user_price: The same for the user.
        dense_reward: Adds the signal `progress`.
        extra_rewards: Each adds a signal to every step's rewards.
        system_prompt: In place of the built-in guidance, and before the scenario's instructions.
        judge: Decides on free text. Without it, `soft` does.
        evaluators: Ids, or ids with their configs, that judge beside the scenario's own criteria.
        plugins: Plugins of packs; by default, those that the command looks in.
        builtin: Whether the standard apps and the examples are there.
        files: The folder that holds the contents of the files that a scenario names.
        step_seconds: The world time that a call takes.
        thinking_seconds: The world time that each step takes before its calls.
        notifications: How much the agent is told of what happens.
        worlds_kept: How many built worlds, each a scenario with a seed, stay ready for `reset`.
        **loader_arguments: Passed to `scenario_loader`.
    """

    pure_step = True

    def __init__(
        self,
        scenarios: Sources | None = None,
        *,
        scenario_loader: Callable[..., Sources] | None = None,
        capability: str | None = None,
        split: str | None = None,
        max_steps: int | None = None,
        max_tokens: int | None = None,
        noise: bool = False,
        a2a: float = 0.0,
        a2a_agent: str | None = None,
        a2a_model: ExpertModel | None = None,
        user: str | None = None,
        user_model: UserModel | None = None,
        price: Sequence[float] | None = None,
        judge_price: Sequence[float] | None = None,
        user_price: Sequence[float] | None = None,
        dense_reward: bool = False,
        extra_rewards: Iterable[RewardFunction] = (),
        system_prompt: str | None = None,
        judge: JudgeModel | None = None,
        soft: Literal["undecided", "accept", "reject"] = "undecided",
        evaluators: Iterable[str] | Mapping[str, Mapping[str, Any]] = (),
        plugins: Plugins = None,
        builtin: bool = True,
        files: str | os.PathLike[str] | None = None,
        step_seconds: float = 1.0,
        thinking_seconds: float = 0.0,
        notifications: Literal["low", "medium", "high"] = "medium",
        worlds_kept: int | None = WORLDS_KEPT,
        **loader_arguments: Any,
    ) -> None:
        if scenario_loader is None and loader_arguments:
            raise TypeError(f"Environment takes no argument {next(iter(loader_arguments))!r}")
        if scenario_loader is not None and scenarios is None:
            scenarios = scenario_loader(**loader_arguments)
        elif scenario_loader is not None or scenarios is None:
            raise SetupError("give either `scenarios` or `scenario_loader`")
        for name, limit in (("max_steps", max_steps), ("max_tokens", max_tokens)):
            if limit is not None and operator.index(limit) < 1:
                raise SetupError(f"{name}={limit}: give 1 or more, or None for no limit")
        for name, seconds in (
            ("step_seconds", step_seconds),
            ("thinking_seconds", thinking_seconds),
        ):
            if not 0 <= seconds < math.inf:
                raise SetupError(f"{name}={seconds}: give a finite number, 0 or more")
        if not 0 <= a2a <= 1:
            raise SetupError(f"a2a={a2a}: give a share from 0 to 1")
        _check_choice("soft", soft, ("undecided", "accept", "reject"))
        _check_choice("notifications", notifications, ("low", "medium", "high"))

        sources = listed(scenarios)
        if not isinstance(evaluators, Mapping):
            ids = [evaluators] if isinstance(evaluators, str) else evaluators
            evaluators = {id: {} for id in ids}
        options = {
            "plugins": folders(plugins),
            "builtin": builtin,
            "files": os.fspath(files) if files else _implied_files(sources),
            "step_seconds": step_seconds,
            "notifications": notifications,
            "evaluators": [{"id": id, "config": dict(its)} for id, its in evaluators.items()],
            "soft": soft,
            "judge": judge and asdict(judge),
        }
        given = {
            "max_tokens": max_tokens,
            "thinking_seconds": thinking_seconds,
            "noise": bool(noise),
            "a2a": float(a2a),
            "a2a_agent": a2a_agent and {"id": a2a_agent, "config": {}},
            "a2a_model": a2a_model and asdict(a2a_model),
            "user": user and {"id": user, "config": {}},
            "user_model": user_model and asdict(user_model),
            "user_price": user_price and list(user_price),
            "price": price and list(price),
            "judge_price": judge_price and list(judge_price),
        }
        options.update({name: value for name, value in given.items() if value})
        self._host = Host(options, worlds_kept, own_packs(plugins))
        found = find(self._host, sources, split)
        if not found:
            raise SetupError("no scenario was given; `soundstage list` shows those there are")
        self.scenarios = tuple(found if capability is None else with_capability(found, capability))
        self.max_steps = max_steps
        self.dense_reward = dense_reward
        self.extra_rewards = tuple(extra_rewards)
        self.system_prompt = system_prompt
        self._random = random.Random()

    def __len__(self) -> int:
        return len(self.scenarios)

    def reset(
        self,
        task_index: int | None = None,
        *,
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> tuple[State, dict[str, Any]]:
        """The first state of an episode, and facts about it.

        `seed` decides all that is random in the world; by default the scenario's own is used.
        Without a task's index, one is drawn from a stream that `seed` starts anew.
        `options` may hold `task_index` and `episode_id`.
        """
        options = {"task_index": task_index, "episode_id": None, **(options or {})}
        task_index, episode_id = options.pop("task_index"), options.pop("episode_id")
        if options:
            raise SetupError(f"unknown options {list(options)}; use task_index and episode_id")
        seed = check_seed(seed)
        if task_index is None:
            if seed is not None:
                self._random = stream = random.Random(seed)
            else:
                stream = self._random
            task_index = stream.randrange(len(self))
        task_index = self._check_index(task_index)
        state = self._origin(self.scenarios[task_index], task_index, seed, episode_id).start()
        return state, state.metadata.info

    def step(self, state: State, action: ActionLike) -> StepResult:
        """Plays an action on a fork of `state`, which can be stepped again."""
        try:
            episode = state._episode
        except AttributeError:
            raise _not_a_state(state) from None
        return StepResult(self, state, State(state._origin, episode.step(action, self.max_steps)))

    def step_batch(
        self, states: Sequence[State], actions: Sequence[ActionLike], *, threads: int | None = None
    ) -> list[StepResult]:
        """`step` for each pair, without the GIL and by default on every core."""
        if len(states) != len(actions):
            raise ValueError(
                f"{len(states)} states but {len(actions)} actions; "
                "to try many actions on one state, give [state] * len(actions)"
            )
        try:
            episodes = [state._episode for state in states]
        except AttributeError as error:
            raise _not_a_state(error.obj) from None
        stepped = _native.step_many(episodes, actions, self.max_steps, self.dense_reward, threads)
        return [
            StepResult(self, state, State(state._origin, episode))
            for state, episode in zip(states, stepped, strict=True)
        ]

    async def areset(
        self,
        task_index: int | None = None,
        *,
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> tuple[State, dict[str, Any]]:
        """`reset` on another thread, so that the event loop goes on while a world is built."""
        import asyncio

        return await asyncio.to_thread(self.reset, task_index, seed=seed, options=options)

    async def astep(self, state: State, action: ActionLike) -> StepResult:
        """`step` on another thread, so that the event loop goes on while a judge model thinks."""
        return (await self.astep_batch([state], [action]))[0]

    async def astep_batch(
        self, states: Sequence[State], actions: Sequence[ActionLike], *, threads: int | None = None
    ) -> list[StepResult]:
        import asyncio

        return await asyncio.to_thread(self.step_batch, states, actions, threads=threads)

    def compute_rewards(self, state: State, action: ActionLike, next_state: State) -> Rewards:
        """The rewards of a step that was taken. `next_state` knows the action that led to it."""
        return rewards.compute(state, next_state, self.dense_reward, self.extra_rewards)

    def close(self) -> None:
        """Lets go of the worlds that are kept for `reset`. States stay good."""
        self._host.world.cache_clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        more = f" and {len(self) - 1} more" if len(self) > 1 else ""
        return f"<Environment of {self.scenarios[0].id}{more}>"

    def _check_index(self, task_index: int) -> int:
        index = operator.index(task_index)
        if not 0 <= index < len(self):
            raise SetupError(f"task_index={index}: this environment has tasks 0 to {len(self) - 1}")
        return index

    def _origin(
        self, scenario: Scenario, task_index: int, seed: int | None, episode_id: str | None = None
    ) -> Origin:
        world = self._host.world(scenario, seed)
        episode_id = episode_id or f"{scenario.id}/{world.native.seed}"
        return Origin(world, task_index, episode_id, self.system_prompt)


def check_seed(seed: int | None) -> int | None:
    if seed is not None and not 0 <= (seed := operator.index(seed)) < 2**64:
        raise SetupError(f"seed={seed}: give a whole number from 0 to 2**64 - 1")
    return seed


def _check_choice(option: str, given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise SetupError(f"{option}={given!r}: use one of {', '.join(map(repr, choices))}")


def _implied_files(sources: Sequence[object]) -> str | None:
    addresses = (_native.default_files(source) for source in sources if isinstance(source, str))
    return next(filter(None, addresses), None)


def _not_a_state(given: object) -> TypeError:
    return TypeError(
        f"expected a State, not {type(given).__name__}; "
        "take it from `state, info = env.reset()` or from `result.next_state`"
    )

"""Played episodes, and the figures over them."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from dataclasses import dataclass, field, fields, replace
from statistics import fmean
from typing import Any

from . import rewards
from ._run import RunWriter, check_out
from .actions import Action
from .rewards import Rewards
from .scenarios import Scenario
from .state import PICKLE_FORMAT, State, Verdict, check_format, pack, unpack


@dataclass(frozen=True, slots=True)
class Transition:
    state: State
    action: Action
    next_state: State
    rewards: Rewards


@dataclass(repr=False)
class Trajectory:
    scenario: Scenario
    task_index: int
    seed: int | None
    states: list[State] = field(default_factory=list)
    """From the first to the last; none if the scenario could not be built."""
    rewards: list[Rewards] = field(default_factory=list)
    metadata: list[Any] = field(default_factory=list)
    """That of each action."""
    failure: str | None = None
    """The exception that ended it early, which makes the verdict `error`."""
    traceback: str | None = None

    @property
    def transitions(self) -> list[Transition]:
        steps = zip(self.states, self.states[1:], self.rewards, self.metadata, strict=False)
        return [
            Transition(state, replace(after.last_action or Action(), metadata=its), after, reward)
            for state, after, reward, its in steps
        ]

    @property
    def verdict(self) -> Verdict:
        outcome = None if self.failure else self.states[-1].outcome
        return outcome.verdict if outcome else "error"

    @property
    def reasons(self) -> tuple[str, ...]:
        outcome = None if self.failure else self.states[-1].outcome
        return outcome.reasons if outcome else (self.failure or "it was not played to its end",)

    @property
    def is_scored(self) -> bool:
        return self.verdict in ("pass", "fail")

    @property
    def success(self) -> bool | None:
        """None unless `is_scored`."""
        return self.verdict == "pass" if self.is_scored else None

    @property
    def total_reward(self) -> float:
        """Raises unless `is_scored`."""
        if not self.is_scored:
            raise rewards.unscored(self.verdict, "; ".join(self.reasons))
        return sum(step.total for step in self.rewards)

    def __repr__(self) -> str:
        return f"<Trajectory of {self.scenario.id}: {len(self.rewards)} steps, {self.verdict}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # The last state leads through all the others.
        rest = {each.name: getattr(self, each.name) for each in fields(self)}
        states = rest.pop("states")
        return _unpickle, (PICKLE_FORMAT, pack(states[-1]) if states else None), rest


def _unpickle(format: int, last: dict[str, Any] | None) -> Trajectory:
    check_format(format)
    trajectory = Trajectory.__new__(Trajectory)
    trajectory.states = unpack(last, all=True) if last else []
    return trajectory


@dataclass(repr=False)
class Evaluation:
    trajectories: list[Trajectory]
    agent: str
    settings: dict[str, Any]

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(trajectory.verdict for trajectory in self.trajectories)

    @property
    def unscored(self) -> int:
        """How many episodes are `undecided` or `error`."""
        return sum(not trajectory.is_scored for trajectory in self.trajectories)

    @property
    def success_rate(self) -> float:
        """Passes over all episodes: the rate if every unscored one fails."""
        return self.counts["pass"] / len(self.trajectories)

    @property
    def success_rate_upper(self) -> float:
        """The rate if they all pass."""
        return (self.counts["pass"] + self.unscored) / len(self.trajectories)

    @property
    def mean_reward(self) -> float:
        """Over all episodes. An unscored one has what it had earned, and nothing for its outcome."""
        return fmean(
            sum(it.weight * (it.reward or 0) for step in trajectory.rewards for it in step.signals)
            for trajectory in self.trajectories
        )

    @property
    def mean_reward_upper(self) -> float:
        """With the outcome of a pass for each unscored episode."""
        return self.mean_reward + self.unscored / len(self.trajectories)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes a run folder for `soundstage report` and `judge`. It must be new or empty."""
        check_out(folder)
        with contextlib.closing(RunWriter(folder, self.agent, self.trajectories)) as writer:
            writer.begin({**self.settings, "python": "save"})
            for trajectory in self.trajectories:
                writer.add(trajectory)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts.most_common())
        return f"<Evaluation of {self.agent}: {counts}>"

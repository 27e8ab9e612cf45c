"""Played episodes, and the figures over them."""

from __future__ import annotations

import json
import os
from collections import Counter
from dataclasses import dataclass, field, fields, replace
from statistics import fmean
from typing import Any

from . import _native, rewards
from .actions import Action
from .errors import UnscoredError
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
    def success_rate(self) -> float:
        """Passes over the episodes that passed or failed. Raises if there are none."""
        return fmean(trajectory.verdict == "pass" for trajectory in self._scored())

    @property
    def mean_reward(self) -> float:
        """Over the same episodes."""
        return fmean(trajectory.total_reward for trajectory in self._scored())

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes a run folder for `soundstage report` and `judge`. It must be new or empty."""
        rollouts = []
        for trajectory in self.trajectories:
            scenario, last = trajectory.scenario, next(reversed(trajectory.states), None)
            about = {
                "scenario": scenario.id,
                "source": scenario.source,
                "capability": scenario.capability,
                "seed": trajectory.seed,
                "messages": last.observation.messages if last else [],
                "failure": trajectory.failure,
            }
            rollouts.append((json.dumps(about), last._episode if last else None))
        _native.write_run(folder, self.agent, json.dumps(self.settings), rollouts)

    def _scored(self) -> list[Trajectory]:
        scored = [trajectory for trajectory in self.trajectories if trajectory.is_scored]
        if not scored:
            first = self.trajectories[0]
            raise UnscoredError(
                f"no episode passed or failed; the first is `{first.verdict}` "
                f"({'; '.join(first.reasons)}); see each trajectory's `reasons` and `traceback`"
            )
        return scored

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts.most_common())
        return f"<Evaluation of {self.agent}: {counts}>"

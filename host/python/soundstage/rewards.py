"""The reward of a step: a bundle of named, weighted signals."""

from __future__ import annotations

import enum
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from .actions import Action
from .errors import UnscoredError
from .state import State

CURES = {
    "undecided": "give the environment a `judge`, or settle free text with soft='accept' or 'reject'",
    "error": "it is not the agent's doing, so leave the episode out",
}
FREE_CALLS = 5
EXTRA_CALL_COST = 0.1
DUPLICATE_COST = 0.2


class RewardType(enum.Enum):
    OUTCOME = "outcome"
    STEP = "step"
    FORMAT = "format"
    PROCESS = "process"


@dataclass(frozen=True, slots=True)
class Signal:
    name: str
    reward: float | None = None
    reward_type: RewardType = RewardType.STEP
    weight: float = 1.0
    feedback: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)


RewardFunction: TypeAlias = Callable[[State, Action, State], Signal | float | None]
"""Of a state, the action and the next state. A bare number is named after the function."""


@dataclass(frozen=True, slots=True)
class Rewards:
    signals: tuple[Signal, ...]

    @property
    def is_scored(self) -> bool:
        """False if the step ended its episode as `error` or `undecided`."""
        return self.signals[0].metadata.get("verdict") not in CURES

    @property
    def total(self) -> float:
        """The weighted sum of the signals that have a number. Raises unless `is_scored`."""
        if not self.is_scored:
            raise unscored(self.signals[0].metadata["verdict"], self.signals[0].feedback or "")
        return sum((s.weight * s.reward for s in self.signals if s.reward is not None), 0.0)

    def by_name(self, name: str) -> Signal | None:
        return next((signal for signal in self.signals if signal.name == name), None)

    def by_type(self, reward_type: RewardType) -> tuple[Signal, ...]:
        return tuple(signal for signal in self.signals if signal.reward_type is reward_type)


def unscored(verdict: str, reasons: str) -> UnscoredError:
    return UnscoredError(
        f"the verdict is `{verdict}`, which is no reward ({reasons}); {CURES[verdict]}. "
        "`is_scored` tells beforehand"
    )


def compute(state: State, after: State, dense: bool, extra: Sequence[RewardFunction]) -> Rewards:
    action = after.last_action or Action()
    signals = [_outcome(after), *([_progress(state, after)] if dense else [])]
    signals += _diagnostics(action, after)
    for function in extra:
        given = function(state, action, after)
        name = getattr(function, "__name__", type(function).__name__)
        if not isinstance(given, Signal):
            given = Signal(name, None if given is None else float(given))
        signals.append(given)
    return Rewards(tuple(signals))


def _outcome(state: State) -> Signal:
    outcome = state.outcome
    if outcome is None:
        return Signal("outcome", None, RewardType.OUTCOME)
    reward = {"pass": 1.0, "fail": 0.0}.get(outcome.verdict)
    feedback, metadata = "; ".join(outcome.reasons), {"verdict": outcome.verdict}
    return Signal("outcome", reward, RewardType.OUTCOME, 1.0, feedback, metadata)


def _progress(state: State, after: State) -> Signal:
    """The change, so that an episode's sum is the share, and dawdling earns nothing."""
    before, share = state.progress, after.progress
    gain = None if before is None or share is None else share - before
    return Signal("progress", gain, RewardType.PROCESS, metadata={"share": share})


def _diagnostics(action: Action, after: State) -> Iterator[Signal]:
    results, calls = after.observation.tool_results, action.tool_calls
    validity = sum(result.ok for result in results) / len(results) if results else 1.0
    yield Signal("tool_validity", validity, weight=0.0)

    distinct = {(call.name, json.dumps(call.arguments, sort_keys=True)) for call in calls}
    waste = EXTRA_CALL_COST * max(0, len(calls) - FREE_CALLS)
    waste += DUPLICATE_COST * (len(calls) - len(distinct))
    yield Signal("tool_efficiency", max(0.0, 1.0 - waste), weight=0.0)

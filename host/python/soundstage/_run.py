"""A run folder that takes each episode as it ends, and gives back those of an earlier call."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._identity import digest, identity
from .errors import ResumeError, SetupError
from .rewards import Rewards, RewardType, Signal
from .state import Origin

if TYPE_CHECKING:
    from .trajectories import Trajectory

#: What the agent's identity is kept under. No episode has such a key.
IDENTITY = "agent"
MOST_NAMED = 5


def check_out(out: str | os.PathLike[str]) -> None:
    if os.path.exists(out) and (os.path.isfile(out) or os.listdir(out)):
        raise SetupError(f"out={os.fspath(out)!r} is not an empty folder; choose another")


class RunWriter:
    """Holds the folder's lock until it is closed."""

    def __init__(
        self, out: str | os.PathLike[str], agent: str, trajectories: Sequence[Trajectory]
    ) -> None:
        self._agent, self._out = agent, os.fspath(out)
        self._planned = dict(zip(map(id, trajectories), _plan(trajectories), strict=True))
        self._folder = _native.RunFolder(out)
        self._has_begun = False

    def begin(self, settings: Mapping[str, Any]) -> None:
        episodes = json.dumps(list(self._planned.values()))
        self._folder.plan(self._agent, json.dumps(settings), episodes)
        self._has_begun = True

    def add(self, trajectory: Trajectory) -> None:
        last = next(reversed(trajectory.states), None)
        rollout = {
            "planned": self._planned[id(trajectory)],
            "agent": self._agent,
            "system_prompt": last._origin.system_prompt if last else None,
            "failure": trajectory.failure,
        }
        self._folder.add(json.dumps(rollout), last._episode if last else None)

    def close(self) -> None:
        try:
            if self._has_begun:
                self._folder.write_are_outputs()
        finally:
            self._folder.close()


class ResumableWriter(RunWriter):
    """Also keeps what it takes to have each finished trajectory again."""

    def check(
        self, settings: Mapping[str, Any], code: Mapping[str, object], *, same_agent: bool
    ) -> None:
        """Refuses a folder whose episodes were played under other settings, or by other `code`."""
        self._code, self._parts = code, identity(code)
        self._changing: set[str] = set()
        self._done: dict[str, bool] = {}
        if (text := self._folder.earlier()) is None:
            return
        earlier = json.loads(text)
        then = earlier["settings"] or {}
        if then.get("python") != "evaluate" or then.get("judged_again"):
            raise self._refusal("a run that `evaluate` did not write")
        self._done = {key: done for key, done in earlier["done"].items() if self._folder.kept(key)}
        if not self._done:
            return

        if differing := _differences(then, json.loads(json.dumps(settings))):
            raise self._refusal(f"episodes that were played with another {_listed(differing)}")
        if others := self._done.keys() - {planned["key"] for planned in self._planned.values()}:
            raise self._refusal(f"{len(others)} episodes of other tasks or seeds than these")
        known = json.loads(self._folder.kept(IDENTITY) or '{"parts": {}, "changing": []}')
        self._changing = set(known["changing"])
        differing = [
            name for name in _differences(known["parts"], self._parts) if name not in self._changing
        ]
        if differing and not same_agent:
            raise self._refusal(
                f"episodes of an agent that differs in {_listed(differing)}",
                "give same_agent=True if that changes none of its actions, or choose another",
            )

    def restore(self, trajectory: Trajectory, origin: Origin) -> None:
        """Fills in a trajectory that `has` knows."""
        kept = json.loads(self._folder.kept(self._key(trajectory)) or "")
        try:
            trajectory.states = origin.resume(kept["episode"], all=True)
        except ResumeError as error:
            raise self._refusal(f"an episode that would not be the same now ({error})") from None
        trajectory.metadata = kept["metadata"]
        trajectory.rewards = [
            Rewards(
                tuple(
                    Signal(name, reward, RewardType(kind), *rest)
                    for name, reward, kind, *rest in signals
                )
            )
            for signals in kept["rewards"]
        ]

    def has(self, trajectory: Trajectory) -> bool:
        return self._key(trajectory) in self._done

    def has_result(self, trajectory: Trajectory) -> bool:
        return self._done[self._key(trajectory)]

    def begin(self, settings: Mapping[str, Any]) -> None:
        self._keep_identity()
        super().begin(settings)

    def add(self, trajectory: Trajectory) -> None:
        if trajectory.failure is None:
            kept = {
                "episode": trajectory.states[-1]._episode.save(),
                "metadata": [_plain(metadata) for metadata in trajectory.metadata],
                "rewards": [list(map(_fields, step.signals)) for step in trajectory.rewards],
            }
            self._folder.keep(self._key(trajectory), json.dumps(kept))
        super().add(trajectory)

    def close(self) -> None:
        try:
            if self._has_begun:
                # What an agent changes as it plays, such as a count, is no sign of another agent.
                self._changing.update(_differences(self._parts, identity(self._code)))
                self._keep_identity()
        finally:
            super().close()

    def _keep_identity(self) -> None:
        known = {"parts": self._parts, "changing": sorted(self._changing)}
        self._folder.keep(IDENTITY, json.dumps(known))

    def _key(self, trajectory: Trajectory) -> str:
        return str(self._planned[id(trajectory)]["key"])

    def _refusal(self, what: str, cure: str = "choose another") -> SetupError:
        return SetupError(f"out={self._out!r} holds {what}; {cure} folder")


def _plan(trajectories: Sequence[Trajectory]) -> list[dict[str, Any]]:
    """A key does not depend on the other episodes, so that tasks and seeds can be added."""
    runs: Counter[tuple[str, int | None]] = Counter()
    twins: Counter[str] = Counter()
    episodes = []
    for trajectory in trajectories:
        scenario = trajectory.scenario
        same = json.dumps(
            [scenario.id, dict(scenario.config or {}), trajectory.seed], sort_keys=True
        )
        runs[scenario.id, trajectory.seed] += 1
        twins[same] += 1
        episodes.append(
            {
                "key": digest(f"{same} {twins[same]}"),
                "scenario": scenario.id,
                "run": runs[scenario.id, trajectory.seed],
                "capability": scenario.capability,
                "phase": "standard",
                "source": scenario.source,
                "seed": trajectory.seed,
                "config": dict(scenario.config or {}),
                "tags": scenario.tags,
            }
        )
    return episodes


def _differences(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    return [name for name in {**then, **now} if then.get(name) != now.get(name)]


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(f"`{name}`" for name in names[:MOST_NAMED]) + more


def _fields(signal: Signal) -> list[Any]:
    reward = None if signal.reward is None else float(signal.reward)
    about = [_plain(signal.feedback), _plain(signal.metadata)]
    return [signal.name, reward, signal.reward_type.value, float(signal.weight), *about]


def _plain(value: object) -> Any:
    """A run folder is data, so what JSON cannot hold is kept as its `repr`, and not pickled."""
    try:
        return json.loads(json.dumps(value, default=repr))
    except (TypeError, ValueError):
        return repr(value)

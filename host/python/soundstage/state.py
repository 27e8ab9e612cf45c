"""A point in an episode. It never changes, so it can be stepped any number of times."""

from __future__ import annotations

import gzip
import json
import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._host import World, reopen
from .actions import Action, ToolCall
from .errors import ResumeError, SetupError
from .observation import Notification, Observation
from .scenarios import Scenario

PICKLE_FORMAT = 1

Verdict: TypeAlias = Literal["pass", "fail", "undecided", "error"]


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Verdict
    reasons: tuple[str, ...]
    details: dict[str, Any]
    """All that `soundstage run --json` prints."""


@dataclass(frozen=True, slots=True)
class Hidden:
    """For the trainer, and never for the model."""

    task_index: int
    scenario_id: str
    seed: int
    episode_step: int
    last_action: Action | None
    notifications: list[Notification]
    write_actions: list[dict[str, Any]]
    """`{tool, arguments}` of each call so far that succeeded, if its tool declares it a write."""


@dataclass(frozen=True, slots=True)
class Metadata:
    step: int
    episode_id: str
    is_terminal: bool
    info: dict[str, Any]


class Origin(NamedTuple):
    """What all the states of an episode share."""

    world: World
    task_index: int
    episode_id: str
    system_prompt: str | None

    def start(self) -> State:
        return State(self, self.world.native.start())

    def resume(self, saved: str, *, all: bool) -> list[State]:
        return [State(self, episode) for episode in self.world.native.resume(saved, all)]


class State:
    __slots__ = ("_episode", "_origin")

    def __init__(self, origin: Origin, episode: _native.Episode) -> None:
        self._origin = origin
        self._episode = episode

    @property
    def observation(self) -> Observation:
        return Observation(self)

    @property
    def done(self) -> bool:
        episode = self._episode
        return episode.terminated or episode.truncated

    @property
    def outcome(self) -> Outcome | None:
        """The verdict and its reasons, once the episode is over."""
        text = self._episode.outcome()
        if text is None:
            return None
        details = json.loads(text)
        return Outcome(details["verdict"], tuple(details["reasons"]), details)

    @property
    def progress(self) -> float | None:
        """The share of the oracle's writes that are matched so far; None if it makes none."""
        return self._episode.progress()

    @property
    def last_action(self) -> Action | None:
        if not self._episode.steps:
            return None
        (step,) = json.loads(self._episode.history(False))
        action, calls = step["action"], []
        for call, (id, *_) in zip(action["calls"], step["results"], strict=True):
            text, fault = call["arguments"]["text"], call["arguments"]["fault"]
            calls.append(ToolCall(call["tool"], text if fault else json.loads(text), id))
        return Action(action["text"], tuple(calls), action["wait"])

    @property
    def oracle_action(self) -> Action:
        """What the oracle does next, if the actions so far were its own. Never for the model."""
        move = json.loads(self._episode.oracle_move())
        calls = (ToolCall(move["call"], move["args"]),) if "call" in move else ()
        return Action(move.get("say", ""), calls, move.get("wait"))

    @property
    def hidden(self) -> Hidden:
        world = self._origin.world
        return Hidden(
            self._origin.task_index,
            world.scenario.id,
            world.native.seed,
            self._episode.steps,
            self.last_action,
            self.observation.notifications,
            json.loads(self._episode.writes()),
        )

    @property
    def metadata(self) -> Metadata:
        origin = self._origin
        info = {
            "task_index": origin.task_index,
            "scenario_id": origin.world.scenario.id,
            "seed": origin.world.native.seed,
            "num_tools": len(origin.world.tools),
        }
        return Metadata(self._episode.steps, origin.episode_id, self.done, info)

    def app_state(self, app: str) -> Any:
        """An app's data as a scenario file holds it: for your own rewards, not for the model."""
        return json.loads(self._episode.app_state(app))

    def save_trace(self, path: str | os.PathLike[str], *, agent: str = "python") -> None:
        """Writes a trace for `soundstage judge` and `replay`, as gzip if the name ends in `.gz`.

        An episode that is not over is judged as if it ended here. Only a trace is overwritten.
        """
        data = self._episode.trace(agent, self._origin.system_prompt).encode()
        target = Path(path)
        if target.exists() and not _is_trace(target):
            raise SetupError(f"{target} is there already, and is no trace; choose another path")
        partial = target.with_name(f".{target.name}.{os.urandom(8).hex()}")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(gzip.compress(data, mtime=0) if target.suffix == ".gz" else data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def __repr__(self) -> str:
        outcome = self.outcome
        end = f", {outcome.verdict}" if outcome else ""
        return f"<State of {self._origin.episode_id} at step {self._episode.steps}{end}>"

    def __copy__(self) -> State:
        return self

    def __deepcopy__(self, _: object) -> State:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (PICKLE_FORMAT, pack(self))


def _is_trace(path: Path) -> bool:
    """One that stands alone. Those in a run folder name their world, and belong to their run."""
    try:
        data = path.read_bytes() if path.is_file() else b""
        ours = json.loads(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)["soundstage"]
        return bool(ours["run"]) and not ours.get("world")
    except (OSError, EOFError, ValueError, LookupError, TypeError, RecursionError, zlib.error):
        return False


def pack(state: State) -> dict[str, Any]:
    """Only built-in types, so that any version can read as far as the format's number."""
    world = state._origin.world
    return {
        "host": world.host.identity(),
        "scenario": vars(world.scenario),
        "seed": world.seed,
        "labels": state._origin[1:],
        "episode": state._episode.save(),
    }


def check_format(format: int) -> None:
    if format > PICKLE_FORMAT:
        raise ResumeError(
            f"this pickle is in format {format}, and soundstage {_native.VERSION} reads up to "
            f"{PICKLE_FORMAT}; upgrade soundstage"
        )


def unpack(packed: dict[str, Any], *, all: bool) -> list[State]:
    scenario = Scenario(**packed["scenario"])
    try:
        world = reopen(*packed["host"]).world(scenario, packed["seed"])
        return Origin(world, *packed["labels"]).resume(packed["episode"], all=all)
    except (SetupError, ResumeError) as error:
        # The next try looks at the plugin folders again, in case they have been put right.
        reopen.cache_clear()
        if isinstance(error, ResumeError):
            raise
        raise ResumeError(f"cannot resume this state of `{scenario.id}`: {error}") from None


def _unpickle(format: int, packed: dict[str, Any]) -> State:
    check_format(format)
    return unpack(packed, all=False)[0]

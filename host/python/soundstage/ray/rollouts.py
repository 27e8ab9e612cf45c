"""`evaluate`, with the agent and the episodes on the nodes."""

from __future__ import annotations

import functools
import math
import os
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

from .._host import Host
from ..environment import Environment
from ..evaluation import Agent, Plan, Progress, Waiter, check_jobs, play
from ..trajectories import Evaluation, Trajectory
from .cluster import Parcel, plugin_files, plugin_path, spread, usual_task_count

#: The options that hold paths of libraries.
LIBRARIES = ("plugins", "found")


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
    """As `soundstage.evaluate`, with `jobs` episodes in flight for each of the cluster's CPUs.

    Every task gets its own copy of the agent, and may be played twice if a node is lost.
    """
    check_jobs(jobs)
    tasks = usual_task_count()
    with Plan(env, agent, task_indices, num_tasks, seeds, progress_callback) as plan:
        planned = plan.open(out, same_agent=same_agent)
        # An episode is stored when its batch comes home, so none is made to wait for a later one.
        size = max(jobs, math.ceil(len(planned) / tasks)) if out is None else jobs
        batches = [planned[at : at + size] for at in range(0, len(planned), size)]
        portable, player = ray.put(_PortableEnvironment.of(plan.env)), ray.put(agent)

        for at, ends in spread(_play_batch, [(portable, player, batch, jobs) for batch in batches]):
            for it, (saved, played) in zip(batches[at], ends, strict=True):
                vars(it).update(played)
                if saved:
                    origin = plan.env._origin(it.scenario, it.task_index, it.seed)
                    it.states = origin.resume(saved, all=True)
                plan.store(it)
            for _ in ends:
                plan.count()
    return plan.conclude()


@dataclass(frozen=True, eq=False)
class _PortableEnvironment:
    """An environment without its scenarios, and the files from which its host is made."""

    name: bytes
    fields: dict[str, Any]
    kind: type[Environment]
    options: dict[str, Any]
    parcel: Parcel
    own_packs: tuple[Any, ...]

    @classmethod
    def of(cls, env: Environment) -> _PortableEnvironment:
        options, folder = env._host.options, env._host.native.files()
        libraries = {key: [plugin_path(path) for path in options[key]] for key in LIBRARIES}
        files = folder and os.path.relpath(folder)
        return cls(
            os.urandom(16),
            {**vars(env), "_host": None, "scenarios": ()},
            type(env),
            {**options, **libraries, "files": files},
            Parcel.of([*plugin_files(env._host), *([files] if files else [])]),
            env._host._own,
        )

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _PortableEnvironment) and self.name == other.name


@functools.lru_cache(maxsize=1)
def _unpack(portable: _PortableEnvironment) -> tuple[Environment, tempfile.TemporaryDirectory[str]]:
    """Once for each process. The files last as long as what is returned."""
    scratch = tempfile.TemporaryDirectory(prefix="soundstage-")
    folder, options = portable.parcel.unpack(Path(scratch.name)), portable.options
    # With no folder named, the node's own packs would be loaded.
    libraries = {
        key: [str(folder / path) for path in options[key] or ["none"]] for key in LIBRARIES
    }
    files = options["files"] and str(folder / options["files"])
    env = portable.kind.__new__(portable.kind)
    host = Host({**options, **libraries, "files": files}, own=portable.own_packs)
    vars(env).update(portable.fields, _host=host)
    return env, scratch


def _play_batch(
    portable: _PortableEnvironment, agent: Agent, batch: list[Trajectory], jobs: int
) -> list[tuple[str | None, dict[str, Any]]]:
    """Of each episode's states, only the last goes home, as its actions."""
    env, _ = _unpack(portable)
    with Waiter() as waiter, ThreadPoolExecutor(jobs) as pool:
        list(pool.map(lambda trajectory: play(env, agent, trajectory, waiter), batch))
    returned = ("rewards", "metadata", "failure", "traceback")
    return [
        (
            trajectory.states[-1]._episode.save() if trajectory.states else None,
            {name: getattr(trajectory, name) for name in returned},
        )
        for trajectory in batch
    ]

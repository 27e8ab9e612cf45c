"""Copies of the shards' folders while they are played, so that none has to start over."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

EVERY_SECONDS = 2.0
LOCK, RESULTS = "soundstage.lock", "results.jsonl"

Changes: TypeAlias = dict[str, bytes | None]
"""By path in a run folder; None for a file that is gone."""


class Backup:
    """An actor on the caller's node. A task that is tried again finds its files here."""

    def __init__(self) -> None:
        self._files: dict[int, Changes] = {}
        self._news: dict[int, Changes] = {}

    def put(self, shard: int, changes: Changes) -> None:
        self._files.setdefault(shard, {}).update(changes)
        self._news.setdefault(shard, {}).update(changes)

    def get(self, shard: int) -> Changes:
        return self._files.get(shard, {})

    def forget(self, shard: int) -> None:
        self._files.pop(shard, None)

    def take_news(self) -> dict[int, Changes]:
        news, self._news = self._news, {}
        return news


def start() -> Any:
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    return ray.remote(num_cpus=0, scheduling_strategy=here)(Backup).remote()


def apply(changes: Changes, folder: Path) -> None:
    """The lock marks a folder as a run's, and a row comes after the files that it names."""
    for name in sorted(changes, key=lambda name: (name != LOCK, name == RESULTS)):
        path, data = folder / name, changes[name]
        if data is None:
            path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".soundstage-tmp-{path.name}")
        partial.write_bytes(data)
        partial.replace(path)


@contextlib.contextmanager
def backed_up(folder: Path, backup: Any, shard: int) -> Iterator[None]:
    """Restores what a lost task had written, and then sends on what changes."""
    apply(ray.get(backup.get.remote(shard)), folder)
    is_over, sent = threading.Event(), dict[str, tuple[int, int]]()

    def send() -> None:
        while not is_over.wait(EVERY_SECONDS):
            if changes := _changes(folder, sent):
                ray.get(backup.put.remote(shard, changes))

    thread = threading.Thread(target=send, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def _changes(folder: Path, sent: dict[str, tuple[int, int]]) -> Changes:
    changes: Changes = {name: None for name in sent if not (folder / name).exists()}
    for name in changes:
        del sent[name]

    def look_at(path: Path) -> None:
        with contextlib.suppress(FileNotFoundError):
            name, about = path.relative_to(folder).as_posix(), path.stat()
            stamp = about.st_size, about.st_mtime_ns
            if path.is_file() and sent.get(name) != stamp:
                changes[name] = b"" if name == LOCK else path.read_bytes()
                sent[name] = stamp

    # The rows are read first, so that every file that they name is there.
    look_at(folder / RESULTS)
    for path in folder.rglob("[!.]*"):
        if path != folder / RESULTS:
            look_at(path)
    return changes

"""`soundstage bench --shard` on the nodes, and `soundstage report --out` at home."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

from .. import _command
from .._host import Host, Plugins, folders
from .._run import check_out
from ..errors import SetupError, SoundstageError
from ..evaluation import Progress
from . import backup
from .cluster import Parcel, plugin_files, plugin_path, spread, usual_task_count

BAD_INPUT, BROKE = 2, 3
REFUSED_FLAGS = {
    **dict.fromkeys(["--out", "--plugins", "--files"], "give it as an option of its own"),
    "--shard": "give `shards`",
    "--resume": "the same call goes on with a run that was cut short",
    "--dry-run": "use `soundstage bench` for that",
    **dict.fromkeys(["--max-cost", "--token-budget"], "each shard would spend that much"),
    **dict.fromkeys(["--min-pass", "--baseline", "--junit"], "give it to `soundstage report`"),
}


@dataclass(frozen=True)
class BenchResult:
    folder: Path
    report: dict[str, Any]
    """What `soundstage report --json` prints."""
    exit_code: int
    """That of `soundstage bench`."""
    nodes: list[str]
    """The id of the node that played each shard."""


def bench(
    sources: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    out: str | os.PathLike[str],
    flags: Sequence[str] = (),
    plugins: Plugins = None,
    files: str | os.PathLike[str] | None = None,
    ship: Iterable[str | os.PathLike[str]] = (),
    shards: int | None = None,
    progress_callback: Progress | None = None,
) -> BenchResult:
    """`soundstage bench SOURCES FLAGS --out OUT`, played by a cluster.

    The shards wait in `OUT.shards` until all are done, and the same call goes on from them.
    `ship` names further files or folders for the nodes, such as those that an agent's program reads.
    """
    check_out(out)
    if shards is not None and shards < 1:
        raise SetupError(f"shards={shards}: give 1 or more")
    words, paths = _portable(sources, flags, plugins, files)
    plan = command(["bench", *words, "--dry-run", "--json"])
    if plan.returncode:
        raise SetupError(_complaint(plan))
    for path in (ship := [os.fspath(path) for path in ship]):
        if not os.path.exists(path):
            raise SetupError(f"ship={path!r}: there is no such file or folder")

    kept = Path(f"{os.path.abspath(out)}.shards")
    earlier, usual = _shard_count(kept), usual_task_count()
    count = min(shards or earlier or usual, len(json.loads(plan.stdout)))
    if earlier not in (None, count):
        raise SetupError(
            f"{kept} holds parts of a run in {earlier} shards, and this one has {count}; "
            "repeat the first call to go on with it, or choose another `out`"
        )
    parts = [kept / f"{index}-of-{count}" for index in range(1, count + 1)]
    parcel = ray.put(Parcel.of([*paths, *ship]))
    copies = backup.start()
    calls = [
        (parcel, [*words, "--shard", f"{at + 1}/{count}"], Parcel.of([part], part), copies, at)
        for at, part in enumerate(parts)
    ]

    def store_news() -> None:
        for at, changes in ray.get(copies.take_news.remote()).items():
            if not nodes[at]:
                backup.apply(changes, parts[at])

    exit_code, nodes = 0, [""] * count
    ends = spread(_play_shard, calls, store_news)
    for done, (at, (played, folder, nodes[at])) in enumerate(ends, 1):
        _replace(parts[at], folder)
        copies.forget.remote(at)
        exit_code = max(exit_code, played.returncode)
        if "stopped:" in played.stderr:
            reason = played.stderr.split("stopped:")[1].splitlines()[0]
            warnings.warn(f"shard {at + 1}/{count} stopped:{reason}", stacklevel=2)
        if progress_callback:
            progress_callback(done, count)

    merged = command(["report", *map(str, parts), "--out", os.fspath(out), "--json"])
    if merged.returncode:
        raise SoundstageError(f"the shards in {kept} cannot be merged: {_complaint(merged)}")
    shutil.rmtree(kept)
    return BenchResult(Path(out), json.loads(merged.stdout), exit_code, nodes)


def _shard_count(kept: Path) -> int | None:
    """Of the run whose parts wait in this folder. It is removed in the end, so all in it must be ours."""
    count = None
    for part in kept.iterdir() if kept.is_dir() else filter(Path.exists, [kept]):
        name = re.fullmatch(r"(\.?)\d+-of-(\d+)", part.name)
        if not name or not (name[1] or (part / backup.LOCK).is_file()):
            raise SetupError(
                f"{part} is in the way of the run's shards; move it, or choose another `out`"
            )
        count = int(name[2])
    return count


def command(words: Sequence[str], **how: Any) -> subprocess.CompletedProcess[str]:
    line = [_command.PROGRAM, *_command.LEADING, *words]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=False, **how)


def _complaint(ended: subprocess.CompletedProcess[str]) -> str:
    return ended.stderr.strip().removeprefix("error: ")


def _portable(
    sources: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    flags: Sequence[str],
    plugins: Plugins,
    files: str | os.PathLike[str] | None,
) -> tuple[list[str], list[str]]:
    """The arguments of `bench` with every path relative, and those paths."""
    paths: list[str] = []

    def shipped(word: str | os.PathLike[str]) -> str:
        if not os.path.exists(word):
            return os.fspath(word)
        paths.append(os.path.relpath(word))
        return paths[-1] if os.path.isabs(word) else os.fspath(word)

    def source(name: str) -> str:
        path, mark, task = name.partition("#")
        return shipped(name) if os.path.exists(name) else shipped(path) + mark + task

    named = [sources] if isinstance(sources, str | os.PathLike) else sources
    words = [source(os.fspath(name)) for name in named]
    host = Host({"plugins": folders(plugins)})
    paths += plugin_files(host, words)
    for path, _ in host.native.plugins():
        words += ["--plugins", plugin_path(path)]
    words += ["--files", shipped(files)] if files else []

    given = shlex.split(flags) if isinstance(flags, str) else flags
    split = [part for it in given for part in (it.split("=", 1) if it.startswith("--") else [it])]
    for flag, word in zip(["", *split], split, strict=False):
        if word in REFUSED_FLAGS:
            raise SetupError(f"{word} cannot be among the flags: {REFUSED_FLAGS[word]}")
        if flag == "--system-prompt" and word.startswith("@"):
            word = "@" + shipped(word[1:])
        elif flag == "--only-failed":
            word = shipped(word)
        elif flag == "--agent-cmd":
            # An absolute path is taken for something that every node has, such as an interpreter.
            pieces = [word] if os.path.isfile(word) else shlex.split(word)
            paths += [it for it in pieces if os.path.isfile(it) and not os.path.isabs(it)]
        words.append(word)
    # A task is given one CPU. Episodes that wait for a model need next to none.
    waiting = {"--jobs", "--model", "--judge-model", "--user-model", "--a2a-model", "--agent-cmd"}
    if not any(word in waiting or word.startswith(("-j", "-m")) for word in split):
        words += ["--jobs", "1"]
    return words, paths


def _play_shard(
    parcel: Parcel, words: list[str], earlier: Parcel, copies: Any, at: int
) -> tuple[subprocess.CompletedProcess[str], Parcel, str]:
    with tempfile.TemporaryDirectory(prefix="soundstage-") as scratch:
        root = Path(scratch)
        out = earlier.unpack(root / "out")
        # The node's own packs have no part in it.
        unused = str(root / "none")
        environment = {**os.environ, "SOUNDSTAGE_PLUGINS": unused, "WORKSPACE_PATH": unused}
        line = ["bench", *words, "--out", str(out), "--resume"]
        with backup.backed_up(out, copies, at):
            played = command(line, cwd=parcel.unpack(root / "work"), env=environment)
        if played.returncode == BAD_INPUT:
            raise SetupError(_complaint(played))
        if not 0 <= played.returncode <= BROKE or not (out / "manifest.json").exists():
            raise SoundstageError(f"a shard ended with {played.returncode}: {_complaint(played)}")
        return played, Parcel.of([out], out), ray.get_runtime_context().get_node_id()


def _replace(part: Path, folder: Parcel) -> None:
    partial = part.with_name(f".{part.name}")
    shutil.rmtree(partial, ignore_errors=True)
    folder.unpack(partial)
    shutil.rmtree(part, ignore_errors=True)
    partial.rename(part)

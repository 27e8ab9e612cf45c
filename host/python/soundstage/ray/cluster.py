"""Files as data, and tasks whose results come back as they finish."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import ray

from .._host import Host
from .._native import VERSION
from ..errors import SetupError

#: How often a task is started again after its node or its process was lost.
RETRIES = 5
#: More tasks than CPUs even out the load, and make a lost one cheap.
TASKS_PER_CPU = 4

Result = TypeVar("Result")


@dataclass(frozen=True)
class Parcel:
    """Files, by their paths from a working folder. These may lead out of it with `..`."""

    files: dict[str, tuple[bytes, bool] | None]
    """The contents and whether it can be run; None for a folder."""

    @classmethod
    def of(cls, paths: Iterable[str | os.PathLike[str]], start: Path | None = None) -> Parcel:
        files: dict[str, tuple[bytes, bool] | None] = {}

        def add(path: Path, above: frozenset[Path]) -> None:
            name = Path(os.path.relpath(path, start)).as_posix()
            if path.is_file():
                files[name] = path.read_bytes(), os.access(path, os.X_OK)
            elif path.is_dir() and path.resolve() not in above:
                files[name] = None
                for child in path.iterdir():
                    if child.name != ".git":
                        add(child, above | {path.resolve()})

        for path in paths:
            add(Path(path), frozenset())
        return cls(files)

    def unpack(self, root: Path) -> Path:
        """Gives the working folder, which lies deep enough that all stays within `root`."""
        depth = max((Path(name).parts.count("..") for name in self.files), default=0)
        folder = root.joinpath(*["_"] * depth)
        folder.mkdir(parents=True, exist_ok=True)
        for name, file in self.files.items():
            path = folder / name
            (path.parent if file else path).mkdir(parents=True, exist_ok=True)
            if file:
                path.write_bytes(file[0])
                path.chmod(0o755 if file[1] else 0o644)
        return folder


def plugin_path(path: str) -> str:
    """Relative. A module or a YAML file that is linked has its other files beside the real one."""
    is_text = path.lower().endswith((".py", ".yaml", ".yml"))
    return os.path.relpath(os.path.realpath(path) if is_text else path)


def plugin_files(host: Host, sources: Sequence[str] = ()) -> list[str]:
    """All that a host's packs, and the suites among these sources, are made of."""
    plugins = [plugin_path(path) for path, _ in host.native.plugins()]
    data = [str(Path(path).with_suffix(".data")) for path in plugins]
    return [*plugins, *data, *map(os.path.relpath, host.native.parts(sources))]


def usual_task_count() -> int:
    if not ray.is_initialized():
        raise SetupError("Ray is not connected; call ray.init(address=...) first")
    return TASKS_PER_CPU * max(1, int(ray.cluster_resources().get("CPU", 1)))


def spread(
    function: Callable[..., Result],
    calls: Sequence[tuple[Any, ...]],
    meanwhile: Callable[[], None] = lambda: None,
) -> Iterator[tuple[int, Result]]:
    """Each call's place in `calls` and its result. `meanwhile` is called every second."""
    remote = ray.remote(max_retries=RETRIES, scheduling_strategy="SPREAD")(_on_node)
    waiting = {remote.remote(VERSION, function, *call): at for at, call in enumerate(calls)}
    try:
        while waiting:
            ready, _ = ray.wait(list(waiting), timeout=1)
            meanwhile()
            for done in ready:
                yield waiting.pop(done), ray.get(done)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, SetupError):
            raise SetupError(f"on a node: {error.cause}") from None
        raise
    finally:
        for task in waiting:
            ray.cancel(task)


def _on_node(version: str, function: Callable[..., Any], *arguments: Any) -> Any:
    if version != VERSION:
        raise SetupError(f"soundstage is {VERSION} here; install {version} on every node")
    return function(*arguments)

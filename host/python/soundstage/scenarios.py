"""Scenarios, and the ways to name them."""

from __future__ import annotations

import copy
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from . import _native
from ._host import Host, Plugins, folders, own_packs
from .errors import SetupError


@dataclass(frozen=True)
class Scenario:
    """`Scenario(id, config)` is a pack's scenario with a config. `load` gives any other."""

    id: str
    config: Mapping[str, Any] | None = field(default=None, hash=False)
    tags: tuple[str, ...] = field(default=(), compare=False)
    capability: str | None = field(default=None, compare=False)
    source: str = field(default="", compare=False)
    file: bytes | None = field(default=None, repr=False)
    """The contents of a scenario that is a file, or the data that a suite's tasks share, as gzip."""
    task: str | None = field(default=None, repr=False)
    """A suite's own data for this task."""


Source: TypeAlias = str | os.PathLike[str] | Scenario | Mapping[str, Any]
"""An id; a path, or a suite's `PATH#ID`; an address on the hub; or a file's parsed JSON."""

Sources: TypeAlias = Source | Iterable[Source]


def load(sources: Sources, *, split: str | None = None, plugins: Plugins = None) -> list[Scenario]:
    """The scenarios that these lead to, in a stable order. `split` is that of a suite."""
    return find(Host({"plugins": folders(plugins)}, own=own_packs(plugins)), listed(sources), split)


def listed(sources: Sources) -> list[Source]:
    if isinstance(sources, str | os.PathLike | Scenario | Mapping):
        return [sources]
    return list(sources)


def find(host: Host, sources: list[Source], split: str | None = None) -> list[Scenario]:
    return [scenario for source in sources for scenario in _find(host, source, split)]


def _find(host: Host, source: Source, split: str | None) -> list[Scenario]:
    if isinstance(source, Scenario):
        found = [source] if source.file else _find(host, source.id, split)
        if source.config is not None and any(it.file and not it.task for it in found):
            raise SetupError(f"`{source.id}` is a scenario file, which takes no config")
        return [replace(scenario, config=copy.deepcopy(source.config)) for scenario in found]
    if isinstance(source, Mapping):
        return [_scenario(_native.describe("a dict", json.dumps(dict(source)).encode()))]
    if not isinstance(source, str | os.PathLike):
        raise TypeError(
            f"a scenario is an id, a path, a Scenario or a dict, not {type(source).__name__}"
        )
    all_found, shared = host.native.find(os.fspath(source), split)
    return [_scenario(found, shared) for found in all_found]


def _scenario(found: _native.Found, shared: bytes | None = None) -> Scenario:
    tags, capability, file = tuple(found["tags"]), found["capability"], found["file"] or shared
    return Scenario(found["id"], None, tags, capability, found["source"], file, found["task"])


def with_capability(scenarios: list[Scenario], name: str) -> list[Scenario]:
    wanted = _native.capability(name)
    if wanted is None:
        raise SetupError(f"no capability is called {name!r}; use {', '.join(_native.CAPABILITIES)}")
    matching = [scenario for scenario in scenarios if scenario.capability == wanted]
    if not matching:
        present = sorted({scenario.capability or "none" for scenario in scenarios})
        raise SetupError(
            f"none of the {len(scenarios)} scenarios has the capability {name!r}; "
            f"they have: {', '.join(present)}"
        )
    return matching

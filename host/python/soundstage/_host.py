"""Packs and rules, and the worlds that have been built with them."""

from __future__ import annotations

import functools
import json
import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _command, _native
from .errors import SetupError
from .tools import Tool, read_tools

if TYPE_CHECKING:
    from .scenarios import Scenario

Register: TypeAlias = Callable[[Any], object]
Plugin: TypeAlias = str | os.PathLike[str] | Register
"""A folder, a pack's file, or this program's own `register_scenarios`."""
Plugins: TypeAlias = Plugin | Iterable[Plugin] | None

DEFAULTS: dict[str, Any] = {
    "plugins": [],
    "builtin": True,
    "files": None,
    "evaluators": [],
    "soft": "undecided",
    "judge": None,
}
WORLDS_KEPT = 128


def _listed(plugins: Plugins) -> list[Plugin]:
    is_one = isinstance(plugins, str | os.PathLike) or callable(plugins)
    return [plugins] if is_one else list(plugins or ())  # type: ignore[arg-type, list-item]


def own_packs(plugins: Plugins) -> tuple[Register, ...]:
    return tuple(filter(callable, _listed(plugins)))


def _server(register: Register) -> object:
    from .pack._server import Server

    return Server(lambda: (register.__module__, "0", register)).answer


def folders(plugins: Plugins) -> list[str]:
    paths = [os.fspath(path) for path in _listed(plugins) if not callable(path)]
    for path in paths:
        if not os.path.exists(path):
            raise SetupError(f"plugins={path!r}: there is no such folder")
    return paths


class World:
    """A scenario as built with one seed."""

    def __init__(self, host: Host, scenario: Scenario, seed: int | None) -> None:
        config = None if scenario.config is None else json.dumps(dict(scenario.config))
        self.host, self.scenario, self.seed = host, scenario, seed
        self.native = host.native.build(scenario.id, config, scenario.file, scenario.task, seed)

    @functools.cached_property
    def tools(self) -> tuple[Tool, ...]:
        return _tools(self.native.tools())


# A scenario has the same tools with most seeds.
_tools = functools.lru_cache(maxsize=16)(read_tools)


def _flags(role: str, model: dict[str, Any] | None) -> dict[str, Any]:
    """A model's fields under the names that its options have on the command line."""
    renamed = {"extra": "model_args"}
    return {f"{role}_{renamed.get(name, name)}": value for name, value in (model or {}).items()}


class Host:
    def __init__(
        self,
        options: dict[str, Any],
        worlds_kept: int | None = WORLDS_KEPT,
        own: tuple[Register, ...] = (),
    ) -> None:
        self._own = own
        options = {**DEFAULTS, **options}
        flat = {
            **options,
            **_flags("judge", options["judge"]),
            **_flags("a2a", options.get("a2a_model")),
            **_flags("user", options.get("user_model")),
        }
        self.native = _native.Host(
            json.dumps(flat), _command.PROGRAM, _command.LEADING, list(map(_server, own))
        )
        for warning in self.native.warnings():
            warnings.warn(warning, stacklevel=3)
        given = [os.path.abspath(path) for path in options["plugins"]]
        libraries = {
            os.path.abspath(path): digest for path, digest in self.native.plugins() if digest
        }
        named = [it for it in libraries if any(Path(it).is_relative_to(each) for each in given)]
        files = options["files"]
        if files and os.path.isdir(files):
            files = os.path.abspath(files)
        #: What gives the same packs and rules in a process that works in another folder.
        self.options = {
            **options,
            "plugins": named,
            "found": [path for path in libraries if path not in named],
            "named": sorted({*options.get("named", ()), *(libraries[path] for path in named)}),
            "files": files,
        }
        self.worlds_kept = worlds_kept
        self.world = functools.lru_cache(maxsize=worlds_kept)(functools.partial(World, self))

    def identity(self) -> tuple[Any, ...]:
        """The arguments of `reopen`."""
        own = [self._own] if self._own else []
        return json.dumps(self.options), tuple(self.native.digests()), self.worlds_kept, *own

    def __reduce__(self) -> tuple[Any, ...]:
        return reopen, self.identity()


@functools.lru_cache(maxsize=8)
def reopen(
    saved: str, digests: tuple[str, ...], worlds_kept: int | None, own: tuple[Register, ...] = ()
) -> Host:
    """One host serves all that was pickled with the same options and libraries."""
    options = json.loads(saved)
    if not all(map(os.path.exists, options["plugins"])):
        # On another machine, the packs are in its own plugin folders.
        options["plugins"] = []
        # The first release named all that it had found.
        options.setdefault("named", list(digests))
    return Host(options, worlds_kept, own)

"""Finds where code asks for today's date. Playing it twice would show that only at midnight."""

from __future__ import annotations

import datetime
import dis
import inspect
import itertools
import sys
import time
import types
from collections.abc import Iterable, Iterator
from typing import Any

_READERS = (
    datetime.date.today, datetime.datetime.today, datetime.datetime.now, datetime.datetime.utcnow, time.time,
)  # fmt: skip


def clock_reads(things: Iterable[object]) -> list[str]:
    """In these functions and classes, and in all of the author's own that they name."""
    waiting, seen, found = list(things), set(), []
    packages = {_package(it) for it in waiting}
    while waiting:
        thing: Any = waiting.pop()
        if id(thing) in seen or (_package(thing) not in packages and _is_library(_package(thing))):
            continue
        seen.add(id(thing))
        if isinstance(thing, type):
            fields = getattr(thing, "__dataclass_fields__", {}).values()
            members = [
                getattr(it, "fget", getattr(it, "__func__", it)) for it in vars(thing).values()
            ]
            named = [*thing.__bases__, *members, *(it.default_factory for it in fields)]
        else:
            named = (
                list(_named(thing.__code__, thing.__globals__)) if inspect.isfunction(thing) else []
            )
            named.append(getattr(thing, "__wrapped__", None))
        readers = [
            it for it in named if isinstance(it, types.BuiltinFunctionType) and it in _READERS
        ]
        found += [
            f"`{thing.__qualname__}` reads the real clock, by `{it.__qualname__}`" for it in readers
        ]
        waiting += [it for it in named if isinstance(it, type) or inspect.isfunction(it)]
    return sorted(set(found))


def _package(thing: object) -> str:
    return str(getattr(thing, "__module__", "")).partition(".")[0]


def _is_library(package: str) -> bool:
    file = getattr(sys.modules.get(package), "__file__", None)
    return not file or "-packages" in file or package in {*sys.stdlib_module_names, "soundstage"}


def _named(code: types.CodeType, scope: dict[str, Any]) -> Iterator[object]:
    """Each global that it names, and each attribute of one that is a module or a class."""
    value: object = None
    module, imported = None, dict[str, object]()
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield (value := scope.get(step.argval))
        elif step.opname == "IMPORT_NAME":
            value = module = sys.modules.get(step.argval)
        elif step.opname == "IMPORT_FROM":
            value = getattr(module, step.argval, None)
        elif step.opname == "STORE_FAST":
            imported[step.argval] = value
        elif step.opname.startswith("LOAD_FAST"):
            yield (value := imported.get(step.argval))
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(
            value, type | types.ModuleType
        ):
            yield (value := getattr(value, step.argval, None))
        else:
            value = None
    inner = (it for it in code.co_consts if isinstance(it, types.CodeType))
    yield from itertools.chain.from_iterable(_named(it, scope) for it in inner)

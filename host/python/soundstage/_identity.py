"""What tells one Python agent from another: its code, and the values that the code reaches."""

from __future__ import annotations

import contextlib
import enum
import functools
import hashlib
import inspect
import os
import re
import site
import sys
import sysconfig
import types
from collections.abc import Iterator, Mapping

#: A key is no part of an agent, and not even its digest is to be stored.
SECRET = re.compile(r"(^|_)(api_?key|key|token|secret|password|authorization)$", re.IGNORECASE)
#: All that is read of a library's object, whose other fields may differ from process to process.
SETTINGS = ("model", "model_name", "temperature", "__wrapped__")
DEEPEST = 12

_PLAIN = (str, bytes, int, float, range, enum.Enum, os.PathLike, types.NoneType)


def digest(data: str | bytes) -> str:
    encoded = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    return hashlib.sha256(encoded).hexdigest()[:32]


def identity(roots: Mapping[str, object]) -> dict[str, str]:
    """A digest for each name that these lead to, such as `agent.MODEL`."""
    parts: dict[str, str] = {}
    seen: dict[int, object] = {}

    def record(path: str, value: object, depth: int) -> None:
        try:
            parts[path] = digest(describe(path, value, depth))
        except Exception:  # noqa: BLE001
            # A proxy may raise anything when it is looked at.
            parts[path] = digest(type(value).__qualname__)

    def describe(path: str, value: object, depth: int) -> str:
        if isinstance(value, _PLAIN):
            return repr(value)
        kind = type(value).__qualname__
        if depth > DEEPEST or id(value) in seen:
            return kind
        if not isinstance(value, tuple | frozenset):
            seen[id(value)] = value
        if isinstance(value, dict):
            pairs = [pair for pair in list(value.items()) if not SECRET.search(str(pair[0]))]
            return describe(path, pairs, depth)
        if isinstance(value, list | tuple | set | frozenset):
            items = [describe(f"{path}[{at}]", it, depth + 1) for at, it in enumerate(list(value))]
            return digest(repr(sorted(items) if isinstance(value, set | frozenset) else items))
        with contextlib.suppress(TypeError, ValueError):
            return digest(memoryview(value).tobytes())  # type: ignore[arg-type]

        for name, member in _members(value, is_root=depth == 0):
            if not SECRET.search(name):
                record(f"{path}.{name}", member, depth + 1)
        if isinstance(value, types.FunctionType) and (depth == 0 or _is_users(value)):
            return _code(value.__code__)
        return value.__qualname__ if isinstance(value, type | types.FunctionType) else kind

    for name, root in roots.items():
        record(name, root, 0)
    return parts


def _members(value: object, *, is_root: bool) -> Iterator[tuple[str, object]]:
    if isinstance(value, functools.partial):
        yield from [("func", value.func), ("args", value.args), *value.keywords.items()]
    elif isinstance(value, types.MethodType):
        yield from [("self", value.__self__), ("method", value.__func__)]
    elif isinstance(value, staticmethod | classmethod):
        yield "method", value.__func__
    elif isinstance(value, types.ModuleType):
        return
    elif not is_root and not _is_users(value):
        fields = getattr(value, "__dict__", {})
        yield from ((name, fields[name]) for name in SETTINGS if name in fields)
    elif isinstance(value, types.FunctionType):
        yield from _variables(value)
    elif isinstance(value, type):
        for base in filter(_is_users, reversed(value.__mro__)):
            own = list(vars(base).items())
            yield from (it for it in own if it[0] == "__call__" or not it[0].startswith("__"))
    else:
        yield "class", type(value)
        yield from list(getattr(value, "__dict__", {}).items())
        for name, slot in inspect.getmembers(type(value), inspect.ismemberdescriptor):
            with contextlib.suppress(AttributeError):
                yield name, slot.__get__(value)


def _variables(function: types.FunctionType) -> Iterator[tuple[str, object]]:
    """Its defaults, and those of its closure and its module that it names."""
    code = function.__code__
    positional = reversed(code.co_varnames[: code.co_argcount])
    yield from zip(positional, reversed(function.__defaults__ or ()), strict=False)
    yield from (function.__kwdefaults__ or {}).items()
    names = dict.fromkeys(_names(code))
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):
            found[name] = cell.cell_contents
    for name, value in found.items():
        if isinstance(value, types.ModuleType) and _is_users(value):
            yield from ((f"{name}.{it}", vars(value)[it]) for it in names if it in vars(value))
        else:
            yield name, value


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)


def _code(code: types.CodeType) -> str:
    """Without its file, its lines and its comments."""

    def constant(value: object) -> object:
        if isinstance(value, frozenset):
            return sorted(map(repr, value))
        return _code(value) if isinstance(value, types.CodeType) else value

    return repr((code.co_code, code.co_names, [constant(value) for value in code.co_consts]))


def _is_users(value: object) -> bool:
    """Whether it is defined outside of Python's own library and the installed packages."""
    if isinstance(value, types.FunctionType):
        name = value.__globals__.get("__name__", "__main__")
    elif isinstance(value, types.ModuleType):
        name = value.__name__
    else:
        name = (value if isinstance(value, type) else type(value)).__module__
    file = getattr(sys.modules.get(name), "__file__", None)
    return name == "__main__" or bool(file and not file.startswith(_libraries()))


@functools.cache
def _libraries() -> tuple[str, ...]:
    installed = [*site.getsitepackages(), site.getusersitepackages(), os.path.dirname(__file__)]
    return tuple(os.path.join(path, "") for path in [sysconfig.get_path("stdlib"), *installed])

"""What a function takes and a class holds, from their annotations and docstrings."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import re
import textwrap
import types
import typing
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
REQUIRED: Any = object()


def by_class(function: Callable[[Any], T]) -> Callable[[Any], T]:
    """`functools.cache`, whose types refuse a class as the key."""
    return functools.cache(function)


class Field(NamedTuple):
    name: str
    kind: Any
    #: `REQUIRED`, or `...` for one that has a default which cannot be shown.
    default: Any
    description: str = ""
    #: Whether the constructor takes it.
    is_keyword: bool = True


def documentation(thing: object) -> tuple[str, dict[str, str]]:
    """The text of a docstring, and that of each entry under its `Args:` or `Attributes:`."""
    text = inspect.cleandoc(thing.__doc__ or "")
    # A dataclass without a docstring is given its signature as one.
    if text.startswith(f"{getattr(thing, '__name__', None)}("):
        text = ""
    section = re.compile(
        r"^(?:Args|Arguments|Attributes):\n((?:[ \t]+.*\n?|\n(?=[ \t]))+)", re.MULTILINE
    )
    entries = re.split(r"\n(?=\S)", textwrap.dedent("".join(section.findall(text))))
    named = (re.match(r"(\w+)(?: \(.*?\))?:(.*)", entry, re.DOTALL) for entry in entries)
    notes = {match[1]: " ".join(match[2].split()) for match in named if match}
    return re.sub(r"\n{3,}", "\n\n", section.sub("", text)).strip(), notes


def summary(thing: object) -> str:
    return " ".join(documentation(thing)[0].split("\n\n")[0].split())


def hints(thing: Any) -> dict[str, Any]:
    own = {thing.__name__: thing} if isinstance(thing, type) else None
    try:
        return typing.get_type_hints(thing, localns=own, include_extras=True)
    except NameError as error:
        raise TypeError(
            f"an annotation of `{thing.__qualname__}` cannot be read: {error}; "
            "define or import that at the top of its module"
        ) from None


def parameters(function: Callable[..., Any], skipped: int) -> list[Field]:
    """Those after the first so many."""
    kinds, notes, fields = hints(function), documentation(function)[1], []
    for name, parameter in list(inspect.signature(function).parameters.items())[skipped:]:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"`{function.__qualname__}` takes `{parameter}`; name each parameter")
        if name not in kinds:
            raise TypeError(f"the parameter `{name}` of `{function.__qualname__}` needs a type")
        default = REQUIRED if parameter.default is parameter.empty else parameter.default
        fields.append(Field(name, kinds[name], default, notes.get(name, "")))
    return fields


@by_class
def fields_of(kind: Any) -> list[Field]:
    kinds, notes = hints(kind), documentation(kind)[1]
    if dataclasses.is_dataclass(kind):
        own = [
            Field(it.name, kinds[it.name], _default(it), notes.get(it.name, ""), it.init)
            for it in dataclasses.fields(kind)
        ]
        later = _assigned(getattr(kind, "__post_init__", None)).items()
        return own + [
            Field(name, it, ..., is_keyword=False) for name, it in later if name not in kinds
        ]
    kinds = {n: it for n, it in kinds.items() if typing.get_origin(it) is not typing.ClassVar}
    if typing.is_typeddict(kind):
        return [
            Field(n, it, REQUIRED if n in kind.__required_keys__ else ...)
            for n, it in kinds.items()
        ]
    if hasattr(kind, "_fields"):
        return [
            Field(n, kinds.get(n, Any), kind._field_defaults.get(n, REQUIRED)) for n in kind._fields
        ]
    taken = inspect.signature(kind).parameters
    for base in reversed(kind.__mro__):
        for name, annotation in _assigned(vars(base).get("__init__")).items():
            if kinds.get(name, Any) is Any:
                kinds[name] = annotation

    def field(name: str) -> Field:
        is_required = name in taken and taken[name].default is inspect.Parameter.empty
        return Field(
            name, kinds[name], REQUIRED if is_required else ..., notes.get(name, ""), name in taken
        )

    return [field(name) for name in kinds]


def _default(field: dataclasses.Field[Any]) -> Any:
    if field.default is not dataclasses.MISSING:
        return field.default
    return REQUIRED if field.init and field.default_factory is dataclasses.MISSING else ...


def _assigned(init: Any) -> dict[str, Any]:
    """The attributes that a constructor sets, with their types. Python keeps those only in the source."""
    import ast

    if not inspect.isfunction(init):
        return {}
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(init)))
    except (OSError, SyntaxError):
        return {name: it for name, it in hints(init).items() if name in init.__code__.co_names}
    given, assigned, own = hints(init), {}, init.__code__.co_varnames[0]
    for node in ast.walk(tree):
        for target in getattr(node, "targets", None) or [getattr(node, "target", None)]:
            for it in getattr(target, "elts", [target]):
                if not (isinstance(it, ast.Attribute) and getattr(it.value, "id", "") == own):
                    continue
                if isinstance(node, ast.AnnAssign):
                    written = types.SimpleNamespace(
                        __annotations__={"it": ast.unparse(node.annotation)}
                    )
                    assigned[it.attr] = typing.get_type_hints(
                        written, init.__globals__, include_extras=True
                    )["it"]
                else:
                    source = getattr(getattr(node, "value", None), "id", "")
                    assigned.setdefault(it.attr, given.get(source, Any))
    return assigned

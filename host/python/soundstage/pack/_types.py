"""Python's types as JSON: a schema for each, and the way there and back."""

from __future__ import annotations

import base64
import collections
import dataclasses
import functools
import json
import sys
import types
import typing
from collections import abc
from collections.abc import Callable
from contextvars import ContextVar
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum, Flag
from pathlib import PurePath
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin
from uuid import UUID

from ._signatures import REQUIRED, Field, by_class, fields_of
from .errors import Refusal, did_you_mean

SCALARS = (str, int, float, bytes, date, time, timedelta, Decimal, Enum, UUID, PurePath)
Schema = dict[str, Any]
#: In a saved record: its class, where its place does not tell; and the attributes that it does not declare.
CLASS, MORE = "$class", "$more"
#: The records that share a union with another.
_ALTERNATIVES: set[object] = set()
#: Whether what is being read comes from a caller, and so must pass its records' constructors.
_is_from_caller = ContextVar("is_from_caller", default=False)


class Misfit(Exception):
    """A value that is not of its type."""

    def __init__(self, fault: str) -> None:
        self.fault, self.path = fault, ""

    def __str__(self) -> str:
        return f"`{self.path}` {self.fault}" if self.path else f"it {self.fault}"


class Codec(NamedTuple):
    schema: Schema
    read: Callable[[Any], Any]


def _must_be(what: str, value: object) -> Misfit:
    return Misfit(f"must be {what}, not {json.dumps(value)[:60]}")


def _within(key: object, read: Callable[[Any], Any], value: object) -> Any:
    try:
        return read(value)
    except Misfit as misfit:
        misfit.path = f"{key}.{misfit.path}".rstrip(".")
        raise


def _plain(name: str, what: str, kinds: tuple[type, ...], make: Any = None, **more: str) -> Codec:
    def read(value: Any) -> Any:
        try:
            if type(value) in kinds:
                return make(value) if make else value
        except (ValueError, TypeError, ArithmeticError, LookupError):
            pass
        raise _must_be(what, value)

    return Codec({"type": name, **more}, read)


def _whole(number: float) -> int:
    if number != int(number):
        raise ValueError
    return int(number)


def _decimal(given: object) -> Decimal:
    if not (number := Decimal(str(given))).is_finite():
        raise ValueError
    return number


def parse_datetime(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


_SIMPLE: dict[object, Codec] = {
    Any: Codec({}, lambda value: value),
    object: Codec({}, lambda value: value),
    type(None): _plain("null", "null", (type(None),)),
    str: _plain("string", "text", (str,)),
    bool: _plain("boolean", "true or false", (bool,)),
    int: _plain("integer", "a whole number", (int, float), _whole),
    float: _plain("number", "a number", (int, float), float),
    Decimal: _plain("number", "a number", (int, float, str), _decimal),
    timedelta: _plain("number", "a number of seconds", (int, float), lambda it: timedelta(0, it)),
    date: _plain("string", "a date as YYYY-MM-DD", (str,), date.fromisoformat, format="date"),
    datetime: _plain("string", "a time as YYYY-MM-DD HH:MM:SS", (str,), parse_datetime),
    time: _plain("string", "a time of day as HH:MM", (str,), time.fromisoformat),
    UUID: _plain("string", "a UUID", (str,), UUID),
    bytes: _plain("object", "bytes", (dict,), lambda it: base64.b64decode(it["$bytes"])),
}


def codec(kind: Any, outer: tuple[Any, ...] = ()) -> Codec:
    """`outer` are the records that it is a part of, to which it may lead back."""
    origin, args = get_origin(kind) or kind, get_args(kind)
    if origin is Annotated:
        return functools.reduce(_refined, args[1:], codec(args[0], outer))
    if origin in _SIMPLE:
        return _SIMPLE[origin]
    if origin in (Union, types.UnionType):
        records = [arg for arg in args if isinstance(arg, type) and is_record(arg)]
        _ALTERNATIVES.update(records if len(records) > 1 else ())
        return _union([codec(arg, outer) for arg in args])
    if origin is Literal:
        return _choice({arg.value if isinstance(arg, Enum) else arg: arg for arg in args})
    if isinstance(kind, typing.NewType):
        return codec(kind.__supertype__, outer)
    if hasattr(kind, "__value__"):
        return codec(kind.__value__, outer)
    if not isinstance(origin, type):
        raise TypeError(f"the type {kind} has no form in JSON")
    if hasattr(origin, "__codec__"):
        return typing.cast(Codec, origin.__codec__(*args))
    if issubclass(origin, Flag):
        return _plain("integer", "a whole number", (int,), origin)
    if issubclass(origin, Enum):
        return _choice({member.value: member for member in origin})
    if origin in outer:
        whole = functools.cache(lambda: codec(origin))
        return Codec({"type": "object"}, lambda value: whole().read(value))
    if typing.is_typeddict(origin) or hasattr(origin, "_fields") or is_record(origin):
        return _record(origin, outer)
    parts = [codec(arg, outer) for arg in args if arg is not ...]
    if issubclass(origin, abc.Mapping):
        return _mapping(origin, args, parts)
    if issubclass(origin, abc.Iterable) and not issubclass(origin, SCALARS):
        return _sequence(origin, parts, is_fixed=origin is tuple and bool(args) and ... not in args)
    raise TypeError(f"the type {origin.__qualname__} has no form in JSON")


def _refined(inner: Codec, note: object) -> Codec:
    if isinstance(note, str):
        return Codec({**inner.schema, "description": note}, inner.read)
    return typing.cast(Codec, note.refine(inner)) if hasattr(note, "refine") else inner


def _choice(choices: dict[Any, Any]) -> Codec:
    def read(value: Any) -> Any:
        if isinstance(value, dict | list) or value not in choices:
            raise _must_be("one of " + ", ".join(map(json.dumps, choices)), value)
        return choices[value]

    kinds = {type(choice) for choice in choices}
    return Codec(
        {**(codec(kinds.pop()).schema if len(kinds) == 1 else {}), "enum": [*choices]}, read
    )


def _union(options: list[Codec]) -> Codec:
    null = _SIMPLE[type(None)]
    options.sort(key=lambda option: option is null)

    def read(value: Any) -> Any:
        first = None
        for option in options:
            try:
                return option.read(value)
            except Misfit as misfit:
                first = first or misfit
        raise first or Misfit("has no type")

    if options[1:] == [null] and isinstance(name := options[0].schema.get("type"), str):
        schema = {**options[0].schema, "type": [name, "null"]}
        return Codec(
            {**schema, "enum": [*schema["enum"], None]} if "enum" in schema else schema, read
        )
    return Codec({"anyOf": [option.schema for option in options]}, read)


def _mapping(origin: type, args: tuple[Any, ...], parts: list[Codec]) -> Codec:
    key, item = [*parts, _SIMPLE[Any], _SIMPLE[Any]][:2]
    is_text = key.schema.get("type", "string") == "string"
    make: Any = dict if origin.__module__ == "collections.abc" else origin
    if origin is collections.defaultdict:
        make = functools.partial(origin, (get_origin(args[1]) or args[1]) if args else None)

    def read_key(text: str) -> Any:
        try:
            return key.read(text if is_text else json.loads(text))
        except ValueError:
            return key.read(text)

    def read(value: Any) -> Any:
        if not isinstance(value, dict):
            raise _must_be("a mapping", value)
        return make({_within(k, read_key, k): _within(k, item.read, v) for k, v in value.items()})

    return Codec({"type": "object", "additionalProperties": item.schema or True}, read)


def _sequence(origin: type, parts: list[Codec], *, is_fixed: bool) -> Codec:
    parts = parts or [_SIMPLE[Any]]
    make: Any = list if origin.__module__ == "collections.abc" else origin

    def read(value: Any) -> Any:
        if not isinstance(value, list) or (is_fixed and len(value) != len(parts)):
            raise _must_be(f"a list of {len(parts)}" if is_fixed else "a list", value)
        return make(_within(at, parts[at % len(parts)].read, it) for at, it in enumerate(value))

    is_even = all(part.schema == parts[0].schema for part in parts)
    length = {"minItems": len(parts), "maxItems": len(parts)} if is_fixed else {}
    return Codec({"type": "array", "items": parts[0].schema if is_even else {}, **length}, read)


def named_values(
    fields: list[Field], outer: tuple[Any, ...] = (), *, is_open: bool = False, noun: str = "key"
) -> Codec:
    """It reads a mapping into the keywords that it gives. One that `is_open` passes over other keys."""
    codecs = {}
    for field in fields:
        try:
            codecs[field.name] = codec(field.kind, outer)
        except TypeError as error:
            raise TypeError(f"`{field.name}`: {error}") from None
    required = [field.name for field in fields if field.default is REQUIRED]
    optional = {field.name for field in fields if field.default is not REQUIRED}

    def read(value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise _must_be("a mapping", value)
        read = {}
        for name, part in value.items():
            if name not in codecs:
                if not is_open:
                    raise Misfit(f"has the unknown {noun} `{name}`{did_you_mean(name, codecs)}")
            elif part is not None or name not in optional or _is_nullable(codecs[name]):
                read[name] = _within(name, codecs[name].read, part)
        for name in required:
            if name not in read:
                raise Misfit(f"lacks the {noun} `{name}`")
        return read

    def described(field: Field) -> Schema:
        schema = dict(codecs[field.name].schema)
        if field.description:
            schema["description"] = field.description
        if field.default is not REQUIRED and field.default is not ...:
            schema["default"] = json.loads(to_json(field.default))
        return schema

    schema = {"type": "object", "properties": {field.name: described(field) for field in fields}}
    closed = {} if is_open else {"additionalProperties": False}
    return Codec({**schema, "required": required, **closed}, read)


def _is_nullable(of: Codec) -> bool:
    try:
        return of.read(None) is None
    except Misfit:
        return False


def _record(kind: Any, outer: tuple[Any, ...], *, is_open: bool = False) -> Codec:
    fields = fields_of(kind)
    schema, read_values = named_values(fields, (*outer, kind), is_open=is_open)
    subclass = functools.cache(codec)

    def read(value: Any) -> Any:
        more = {}
        if isinstance(value, list) and hasattr(kind, "_fields"):
            value = dict(zip(kind._fields, value, strict=False))
        elif _is_from_caller.get():
            return _constructed(kind, read_values(value))
        elif isinstance(value, dict) and (CLASS in value or MORE in value):
            if (name := value.get(CLASS, kind.__name__)) != kind.__name__:
                return subclass(_subclass(kind, name)).read(value)
            more = value.get(MORE, {})
            value = {key: part for key, part in value.items() if key not in (CLASS, MORE)}
        return _made(kind, {**read_values(value), **more})

    return Codec(schema, read)


def read_arguments(of: Codec, arguments: object) -> Any:
    """Unlike a saved state, they get no way around a record's own checks."""
    token = _is_from_caller.set(True)
    try:
        return of.read(arguments)
    finally:
        _is_from_caller.reset(token)


def _constructed(kind: Any, values: dict[str, Any]) -> Any:
    if is_record(kind):
        values = {
            it.name: values[it.name]
            for it in fields_of(kind)
            if it.is_keyword and it.name in values
        }
    try:
        return kind(**values)
    except (ValueError, Refusal) as error:
        raise Misfit(f"is refused: {error}") from None


def _subclass(kind: type, name: str) -> type:
    family = [kind]
    for member in family:
        if member.__name__ == name:
            return member
        family += member.__subclasses__()
    raise Misfit(f"must be a {kind.__name__}, not a {name}")


def _made(kind: Any, values: dict[str, Any]) -> Any:
    """It has just these values, whatever its constructor makes of them."""
    if not is_record(kind):
        return kind(**values)
    fields = fields_of(kind)
    try:
        record = kind(
            **{it.name: values[it.name] for it in fields if it.is_keyword and it.name in values}
        )
    except Exception:
        # A state that play has led to need not be one that the constructor takes.
        if any(it.name not in values for it in fields):
            raise
        record = object.__new__(kind)
    for name, part in values.items():
        # JSON has no place for a deque's bound, nor for a defaultdict's default.
        if isinstance(part, collections.deque | collections.defaultdict):
            factory = getattr(
                getattr(kind, "__dataclass_fields__", {}).get(name), "default_factory", None
            )
            model = factory() if callable(factory) else getattr(record, name, None)
            part = like(model, type(part), part) if isinstance(model, type(part)) else part
        object.__setattr__(record, name, part)
    return record


def like(model: Any, kind: Any, contents: Any) -> Any:
    """A container of this kind, with the model's bound or default."""
    if isinstance(model, collections.deque):
        return kind(contents, model.maxlen)
    if isinstance(model, collections.defaultdict):
        return kind(model.default_factory, contents)
    return kind(dict(contents) if isinstance(model, dict) else contents)


def record_codec(kind: type, *, is_open: bool) -> Codec:
    return _record(kind, (), is_open=is_open)


@by_class
def is_record(kind: type) -> bool:
    """Whether all that its objects hold is in their attributes."""
    is_ours = kind.__module__.partition(".")[0] not in sys.stdlib_module_names
    is_bare = all(base.__flags__ & _WRITTEN_IN_PYTHON for base in kind.__mro__[:-1])
    return (is_ours or dataclasses.is_dataclass(kind)) and is_bare and not issubclass(kind, Enum)


_WRITTEN_IN_PYTHON = 1 << 9


def attributes(record: Any) -> dict[str, Any]:
    if hasattr(record, "__dict__"):
        # A dataclass leaves a default that is no parameter in its class.
        names = getattr(record, "__dataclass_fields__", {}).keys() - vars(record).keys()
        lacking = (
            (it.name for it in dataclasses.fields(record) if it.name in names) if names else ()
        )
        return {**vars(record), **{name: getattr(record, name, None) for name in lacking}}
    return {it.name: getattr(record, it.name) for it in fields_of(type(record))}


def in_order(members: Any) -> list[Any]:
    members = list(members)
    try:
        return sorted(members)
    except TypeError:
        return sorted(members, key=repr)


def _as_json(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, date | time | UUID | PurePath):
        return str(value)
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, bytes):
        return {"$bytes": base64.b64encode(value).decode()}
    if isinstance(value, abc.Set):
        return in_order(value)
    if isinstance(value, abc.Mapping):
        return dict(value)
    if is_record(type(value)):
        return attributes(value)
    if isinstance(value, abc.Iterable):
        return list(value)
    raise TypeError(f"a {type(value).__qualname__} has no form in JSON")


def _as_saved(value: Any) -> Any:
    """With what it takes to load the very same again."""
    if isinstance(value, Decimal):
        number = float(value) if "." in str(value) else int(value)
        return number if str(number) == str(value) else str(value)
    return _as_compared(value)


def _as_compared(value: Any) -> Any:
    kind = type(value)
    if not is_record(kind):
        return _as_json(value)
    saved, declared = attributes(value), _declared(kind)
    if more := {name: saved.pop(name) for name in list(saved) if name not in declared}:
        saved[MORE] = more
    has_kin = kind in _ALTERNATIVES or any(map(is_record, kind.__mro__[1:]))
    return {CLASS: kind.__name__, **saved} if has_kin else saved


@by_class
def _declared(kind: type) -> frozenset[str]:
    return frozenset(field.name for field in fields_of(kind))


def _writer(convert: Callable[[Any], Any]) -> Callable[[object], str]:
    encode = json.JSONEncoder(
        ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=convert
    ).encode

    def with_text_keys(value: Any) -> Any:
        if isinstance(value, dict):
            keys = [with_text_keys(key) for key in value]
            keys = [encode(key) if isinstance(key, list | dict) else key for key in keys]
            return dict(zip(keys, map(with_text_keys, value.values()), strict=True))
        if isinstance(value, list | tuple):
            return [with_text_keys(part) for part in value]
        is_plain = value is None or isinstance(value, str | int | float)
        return value if is_plain else with_text_keys(convert(value))

    def write(value: object) -> str:
        try:
            return encode(value)
        except TypeError as error:
            # The encoder has no hook for a key, such as a date.
            if not str(error).startswith("keys must be"):
                raise
        return encode(with_text_keys(value))

    return write


to_json, saved_json, compared_json = map(_writer, (_as_json, _as_saved, _as_compared))

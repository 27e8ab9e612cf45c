"""Containers and objects that note how to undo what is done to them."""

from __future__ import annotations

import copy
import functools
import heapq
import sys
import weakref
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any

from ._signatures import by_class, fields_of
from ._types import SCALARS, attributes, in_order, is_record, like
from ._versions import Change, recording

ABSENT: Any = object()
_LEAVES = frozenset({str, int, float, bool, type(None)})
_MAKERS = ("__init__", "__post_init__")


def _attribute(target: object, name: str) -> object:
    """Not its class's."""
    if name in _slots(type(target)):
        return getattr(target, name, ABSENT)
    return getattr(target, "__dict__", {}).get(name, ABSENT)


def _set_attribute(target: object, name: str, value: object) -> Change:
    old = _attribute(target, name)
    if value is not ABSENT:
        object.__setattr__(target, name, value)
    elif old is not ABSENT:
        object.__delattr__(target, name)
    return _set_attribute, target, name, old


@by_class
def _slots(kind: type) -> frozenset[str]:
    return frozenset(name for base in kind.__mro__ for name in vars(base).get("__slots__", ()))


def _set_item(target: Any, key: object, value: object) -> Change:
    """A key that it removes is the last, so the order is kept."""
    old = dict.get(target, key, ABSENT)
    if value is ABSENT:
        target._plain.__delitem__(target, key)
    else:
        target._plain.__setitem__(target, key, value)
    return _set_item, target, key, old


def _set_slice(target: list[Any], place: tuple[int, int], items: list[Any]) -> Change:
    start, stop = place
    old = target[start:stop]
    list.__setitem__(target, slice(start, stop), items)
    return _set_slice, target, (start, start + len(items)), old


def _contents(target: Any) -> Any:
    return list(target.items() if isinstance(target, dict) else target._plain.__iter__(target))


def _set_contents(target: Any, _: None, contents: Any) -> Change:
    old, plain = _contents(target), target._plain
    plain.clear(target)
    if isinstance(target, dict):
        for key, value in contents:
            plain.__setitem__(target, key, value)
    else:
        (plain.update if isinstance(target, set) else plain.extend)(target, contents)
    return _set_contents, target, None, old


def _set_member(target: set[Any], member: object, is_in: bool) -> Change:
    was_in = member in target
    (set.add if is_in else set.discard)(target, member)
    return _set_member, target, member, was_in


def _note(change: Change) -> None:
    if (undo := recording.undo) is not None:
        target = change[1]
        if not isinstance(target, Tracked) or hasattr(target, "_is_adopted"):
            undo.append(change)


def _noting_all(method: Callable[..., Any]) -> Callable[..., Any]:
    """For a change that may touch any item."""

    @functools.wraps(method)
    def noted(self: Any, /, *args: Any, **keywords: Any) -> Any:
        if not hasattr(self, "_is_adopted") or (undo := recording.undo) is None:
            return method(self, *args, **keywords)
        undo.append((_set_contents, self, None, _contents(self)))
        return method(self, *args, **keywords)

    return noted


class Tracked:
    __slots__ = ()
    _plain: Any

    def __reduce_ex__(self, _: Any) -> Any:
        """A copy is no part of the state."""
        return _identity, (self.copy(),)

    def copy(self: Any) -> Any:
        return like(self, self._plain, _contents(self))


class _Dict(Tracked):
    __slots__ = ()

    def __setitem__(self, key: object, value: object) -> None:
        _note(_set_item(self, key, value))

    def __delitem__(self: Any, key: object) -> None:
        if self and key == next(reversed(self)):
            _note(_set_item(self, key, ABSENT))
        else:
            _noting_all(self._plain.__delitem__)(self, key)

    def pop(self: Any, key: object, default: object = ABSENT) -> Any:
        if key not in self:
            if default is ABSENT:
                raise KeyError(key)
            return default
        value = self[key]
        del self[key]
        return value

    def setdefault(self: Any, key: object, default: object = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def update(self: Any, /, *args: Any, **keywords: Any) -> None:
        if self._plain.update is not dict.update:
            return _noting_all(self._plain.update)(self, *args, **keywords)  # type: ignore[no-any-return]
        for key, value in dict(*args, **keywords).items():
            self[key] = value


class _DefaultDict(_Dict):
    __slots__ = ()

    def __missing__(self: Any, key: object) -> Any:
        recording.defaults += self.default_factory is not None
        return self._plain.__missing__(self, key)


class _List(Tracked):
    __slots__ = ()

    def append(self: Any, item: object) -> None:
        self.extend((item,))

    def extend(self: Any, items: Any) -> None:
        _note(_set_slice(self, (len(self), len(self)), list(items)))

    def insert(self: Any, index: int, item: object) -> None:
        at = slice(index, None).indices(len(self))[0]
        _note(_set_slice(self, (at, at), [item]))

    def pop(self: Any, index: int = -1) -> Any:
        item, at = self[index], index % len(self)
        _note(_set_slice(self, (at, at + 1), []))
        return item

    def remove(self: Any, item: object) -> None:
        self.pop(self.index(item))

    def __setitem__(self: Any, index: Any, item: object) -> None:
        if isinstance(index, slice):
            return _noting_all(list.__setitem__)(self, index, item)  # type: ignore[no-any-return]
        at = range(len(self))[index]
        _note(_set_slice(self, (at, at + 1), [item]))


class _Set(Tracked):
    """Its order would depend on its history, and so on which versions it has held."""

    __slots__ = ()

    def __iter__(self: Any) -> Iterator[Any]:
        return iter(in_order(set.__iter__(self)))

    def add(self: Any, member: object) -> None:
        _note(_set_member(self, member, True))

    def discard(self: Any, member: object) -> None:
        _note(_set_member(self, member, False))

    def pop(self: Any) -> Any:
        if not self:
            raise KeyError("pop from an empty set")
        self.discard(member := next(iter(self)))
        return member


_CHANGING = [
    "__setitem__",
    "__delitem__",
    "__iadd__",
    "__imul__",
    "__ior__",
    "__iand__",
    "__isub__",
    "__ixor__",
    "append",
    "appendleft",
    "clear",
    "difference_update",
    "extend",
    "extendleft",
    "insert",
    "intersection_update",
    "move_to_end",
    "pop",
    "popitem",
    "popleft",
    "remove",
    "reverse",
    "rotate",
    "sort",
    "subtract",
    "symmetric_difference_update",
    "update",
]


_MIXINS: dict[type, type] = {
    dict: _Dict, OrderedDict: _Dict, Counter: _Dict, defaultdict: _DefaultDict,
    list: _List, set: _Set, deque: Tracked,
}  # fmt: skip


@by_class
def _tracked(plain: type) -> type:
    base = _MIXINS[plain]
    names = [name for name in _CHANGING if hasattr(plain, name) and not hasattr(base, name)]
    members: dict[str, Any] = {name: _noting_all(getattr(plain, name)) for name in names}
    members.update(_plain=plain, __slots__=("_is_adopted",), __repr__=lambda it: repr(it.copy()))
    return type(plain.__name__, (base, plain), members)


def _identity(value: Any) -> Any:
    return value


#: The records that are part of a state, by their ids.
_adopted: weakref.WeakValueDictionary[int, object] = weakref.WeakValueDictionary()


@by_class
def _watch(kind: Any) -> list[str]:
    """Has a class of records note changes, and gives the attributes whose default its objects share.

    It stays the same class, as equality wants.
    """
    assign, delete = kind.__setattr__, kind.__delattr__

    def is_in_state(self: object) -> bool:
        if kind.__weakrefoffset__:
            return id(self) in _adopted
        # With slots there is no telling, but for one that is being made.
        return sys._getframe(2).f_code.co_name not in _MAKERS

    def __setattr__(self: object, name: str, value: object) -> None:
        if recording.undo is None or type(self) is not kind or not is_in_state(self):
            assign(self, name, value)
            return
        old = _attribute(self, name)
        assign(self, name, value)
        if _attribute(self, name) is not old:
            _note((_set_attribute, self, name, old))

    def __delattr__(self: object, name: str) -> None:
        old = _attribute(self, name)
        delete(self, name)
        if type(self) is kind and is_in_state(self):
            _note((_set_attribute, self, name, old))

    kind.__setattr__, kind.__delattr__ = __setattr__, __delattr__
    members = {name: it for base in reversed(kind.__mro__) for name, it in vars(base).items()}
    for name, member in members.items():
        # What it kept would outlast the state that it was made from.
        if isinstance(member, functools.cached_property):
            setattr(kind, name, property(member.func))
    return [it.name for it in fields_of(kind) if type(members.get(it.name)) in _MIXINS]


def adopt(value: Any, seen: dict[int, Any]) -> Any:
    """The value as a part of a state: its containers replaced by tracked ones, and its records watched."""
    kind = type(value)
    if kind in _LEAVES or isinstance(value, SCALARS):
        return value
    if isinstance(value, Tracked):
        # An operator may have made it from one that is adopted.
        if hasattr(value, "_is_adopted"):
            return value
        kind = value._plain
    if id(value) in seen:
        return seen[id(value)][1]
    own: Any
    if kind in _MIXINS:
        if isinstance(value, dict):
            own = like(value, _tracked(kind), [(k, adopt(v, seen)) for k, v in value.items()])
        else:
            own = like(value, _tracked(kind), [adopt(item, seen) for item in value])
        own._is_adopted = True
    elif isinstance(value, tuple | frozenset):
        own = getattr(kind, "_make", kind)(adopt(item, seen) for item in value)
    elif is_record(kind):
        seen[id(value)] = value, value
        return value if id(value) in _adopted else _adopt_record(value, seen)
    else:
        raise TypeError(
            f"an app's state cannot hold a {kind.__qualname__}; keep to data: numbers, text, dates, "
            "Python's own containers, and classes of your own that hold those"
        )
    seen[id(value)] = value, own
    return own


def _adopt_record(record: Any, seen: dict[int, Any]) -> Any:
    shared = {name: copy.deepcopy(getattr(record, name)) for name in _watch(type(record))}
    for name, part in {**shared, **attributes(record)}.items():
        if type(part) not in _LEAVES:
            object.__setattr__(record, name, adopt(part, seen))
    if type(record).__weakrefoffset__:
        _adopted[id(record)] = record
    return record


def adopt_changes(undo: list[Change]) -> None:
    """What a tool has put into the state stayed plain while it ran, so that its own names for it held."""
    seen: dict[int, Any] = {}
    # Of each list, how many items at either end have not been touched.
    kept: dict[int, tuple[Any, int, int]] = {}
    for change, target, key, _ in reversed(undo):
        if change is _set_attribute:
            if (value := _attribute(target, key)) is not ABSENT and type(value) not in _LEAVES:
                object.__setattr__(target, key, adopt(value, seen))
        elif isinstance(target, dict):
            for name in [key] if change is _set_item else list(target):
                if type(value := dict.get(target, name)) not in _LEAVES:
                    _set_item(target, name, adopt(value, seen))
        elif isinstance(target, set):
            for member in [key] if change is _set_member else list(target):
                adopt(member, seen)
        else:
            start, stop = key or (0, len(target))
            is_last = id(target) not in kept
            _, head, _ = kept.get(id(target), (target, start, 0))
            kept[id(target)] = target, min(head, start), len(target) - stop if is_last else 0
    for target, head, tail in kept.values():
        for at in range(head, len(target) - tail):
            if type(value := target[at]) not in _LEAVES:
                target._plain.__setitem__(target, at, adopt(value, seen))


def _watch_heaps() -> None:
    """These change a list without calling its methods."""
    for name in ("heapify", "heappop", "heappush", "heappushpop", "heapreplace"):
        setattr(heapq, name, _noting_all(getattr(heapq, name)))


_watch_heaps()

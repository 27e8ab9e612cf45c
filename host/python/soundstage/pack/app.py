"""An app is a class. Its attributes are its state, and its public methods its tools."""

from __future__ import annotations

import copy
import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from ._clock import clock_reads
from ._host import Host, Served, Unsupported
from ._signatures import REQUIRED, documentation, fields_of, parameters, summary
from ._tracking import adopt, adopt_changes
from ._types import (
    Codec,
    Misfit,
    attributes,
    compared_json,
    named_values,
    read_arguments,
    record_codec,
    saved_json,
    to_json,
)
from ._versions import Change, Version, apply, recording
from .calls import class_name, takes_context
from .context import Context
from .errors import Refusal, did_you_mean
from .notes import Compare

C = TypeVar("C", bound=type)
F = TypeVar("F", bound=Callable[..., Any])
HOOKS = ("wake", "start", "step", "final_state")


def app(
    name: str | None = None,
    *,
    tags: Sequence[str] = (),
    interfaces: Sequence[str] = (),
    ignore: Sequence[str] = (),
    ordered: Sequence[str] = (),
    exact: bool = False,
) -> Callable[[C], C]:
    """Says more of an app, which needs no decorator otherwise.

    Args:
        name: Its id; by default the class's name.
        ignore: Fields that do not count in a final state, by the end of their path.
        ordered: Lists whose order counts there.
        exact: Generated ids, the times of calls, all order and every bit of a number count there too.
    """
    if isinstance(name, type):
        raise TypeError("write `@app(...)` with options, or no decorator at all")

    def mark(kind: C) -> C:
        rules = {"ignore": ignore, "ordered": ordered, "exact": exact}
        kind.__app__ = {"name": name, "tags": tags, "interfaces": interfaces, "state": rules}  # type: ignore[attr-defined]
        return kind

    return mark


def tool(
    *,
    write: bool = False,
    callers: Sequence[Literal["agent", "user", "env", "setup", "app"]] = ("agent",),
    kind: Literal["observe", "statistics"] | None = None,
    role: Literal["opens_turn", "ends_turn", "waits", "ends_conversation"] | None = None,
    read_when: Mapping[str, Sequence[object]] | None = None,
    judged_as: str | None = None,
    judged_as_read: bool = False,
) -> Callable[[F], F]:
    """Says more of a tool. Without it, a tool is the agent's, and only reads.

    Args:
        write: It changes the state, and the judge compares its calls with the oracle's.
        callers: Who it is for. A scenario may call any tool.
        kind: In a society: what the calling agent sees, or figures to record after each step.
        read_when: A write that the judge takes for a read, for these values of one argument.
        judged_as: The judge takes it for this other tool.
        judged_as_read: It changes the state, as storing a quotation does, and the judge lets it.
    """

    if read_when and len(read_when) > 1:
        raise TypeError("`read_when` takes the values of one argument")

    def mark(method: F) -> F:
        method.__tool__ = {  # type: ignore[attr-defined]
            "write": write and not judged_as_read,
            "read_only": not (write or judged_as_read),
            "callers": [callers] if isinstance(callers, str) else callers,
            "kind": kind,
            "role": role,
            "read_when": read_when and next(iter(read_when.items())),
            "judged_as": judged_as,
        }
        return method

    return mark


def hook(method: F) -> F:
    """Marks a method that is no tool, and that the host calls by its name. Each may take a `Context` first.

    `wake` runs at the times given to `Context.wake_at`. `start` runs when a society begins, and
    `step(tick)` after its agents have taken a step. `final_state` returns what is compared with the oracle's.
    """
    if method.__name__ not in HOOKS:
        raise TypeError(f"`{method.__name__}` is no hook{did_you_mean(method.__name__, HOOKS)}")
    method.__hook__ = True  # type: ignore[attr-defined]
    return method


class _Method(NamedTuple):
    function: Callable[..., Any]
    takes_context: bool
    arguments: Codec
    info: dict[str, Any]

    @classmethod
    def of(cls, name: str, function: Callable[..., Any]) -> _Method:
        if inspect.iscoroutinefunction(function):
            raise TypeError(f"`{function.__qualname__}` is `async`; an app's methods are plain")
        fields = parameters(function, 1 + takes_context(function))
        arguments = named_values(fields, noun="argument")
        notes = [(it.name, get_args(it.kind)) for it in fields if get_origin(it.kind) is Annotated]
        info = {
            "name": name,
            "description": documentation(function)[0],
            "parameters": arguments.schema,
            "compare": {n: it.rule for n, all in notes for it in all if isinstance(it, Compare)},
            **getattr(function, "__tool__", {"callers": ["agent"], "read_only": True}),
        }
        return cls(function, takes_context(function), arguments, info)


def _inherit(method: Any, overridden: list[Any]) -> None:
    """A tool that is overridden stays what it was, and for whom, unless it says otherwise."""
    for earlier in filter(None, overridden):
        method.__doc__ = method.__doc__ or earlier.__doc__
        for mark in ("__tool__", "__hook__"):
            if hasattr(earlier, mark) and not hasattr(method, mark):
                setattr(method, mark, getattr(earlier, mark))


class AppFactory(Served):
    def __init__(self, kind: type) -> None:
        if not isinstance(kind, type):
            raise TypeError(f"an app is a class, not {kind!r}")
        self.kind, self._options = kind, vars(kind).get("__app__", {})
        members = {n: it for base in reversed(kind.__mro__) for n, it in vars(base).items()}
        public = {n: it for n, it in members.items() if inspect.isfunction(it) and n[0] != "_"}
        for name, member in members.items():
            if name in public:
                _inherit(member, [vars(base).get(name) for base in kind.__mro__[1:]])
            elif name[0] != "_" and hasattr(member, "cache_info"):
                raise TypeError(
                    f"`{kind.__name__}.{name}` is cached, so it would not follow the state"
                )
        methods = {name: _Method.of(name, function) for name, function in public.items()}
        self.hooks = {n: it for n, it in methods.items() if hasattr(it.function, "__hook__")}
        self.tools = [method for name, method in methods.items() if name not in self.hooks]
        for method in self.tools:
            if not method.info["description"]:
                raise TypeError(
                    f"the tool `{method.function.__qualname__}` needs a docstring, which is what an "
                    "agent reads; a method that is no tool has a name that starts with `_`"
                )
        self.state = record_codec(kind, is_open=False)

    def info(self) -> dict[str, Any]:
        environment = ["environment"] * ("step" in self.hooks)
        return {
            "id": class_name(self.kind),
            "group": "app",
            "summary": summary(self.kind),
            "tags": self._options.get("tags", ()),
            "interfaces": [*self._options.get("interfaces", ()), *environment],
        }

    def answer(self, op: str, body: str, host: Host) -> tuple[str, Served | None]:
        if op == "tools":
            rules, tools = self._options.get("state", {}), [it.info for it in self.tools]
            return to_json({"tools": tools, "state": rules, "schema": self.state.schema}), None
        if op == "clock_reads":
            return to_json(clock_reads([self.kind])), None
        if op != " create":
            raise Unsupported
        source = json.loads(body)
        saved = source.get("snapshot") or source.get("state") or {}
        try:
            instance = self.state.read(saved)
        except Misfit as misfit:
            is_empty = not saved and any(it.default is REQUIRED for it in fields_of(self.kind))
            raise Refusal(f"{misfit}{'; give it a state, or a default' * is_empty}") from None
        # What a constructor or a default made may be the class's own, or a global.
        return "null", AppState(self, adopt(_own_copy(instance, saved), {}), Version())


def _own_copy(instance: Any, saved: dict[str, Any]) -> object:
    made = {name: part for name, part in attributes(instance).items() if name not in saved}
    for name, part in copy.deepcopy(made).items():
        object.__setattr__(instance, name, part)
    return instance


class AppState(Served):
    __slots__ = ("_factory", "_instance", "_version")

    def __init__(self, factory: AppFactory, instance: object, version: Version) -> None:
        self._factory, self._instance, self._version = factory, instance, version

    def answer(self, op: str, body: str, host: Host) -> tuple[str, Served | None]:
        self._version.restore()
        if op.startswith(" call "):
            method = self._factory.tools[int(op[6:])]
            return self._run(method, body, host, is_read=method.info["read_only"])
        if method := self._factory.hooks.get(op):  # type: ignore[assignment]
            given = body if method.arguments.schema["properties"] else "{}"
            return self._run(method, given, host, is_read=op == "final_state")
        if op in ("snapshot", "save", "final_state"):
            return (compared_json if op == "final_state" else saved_json)(self._instance), None
        if op in ("start", "step"):
            return "null", None
        raise Unsupported

    def _run(
        self, method: _Method, body: str, host: Host, *, is_read: bool
    ) -> tuple[str, Served | None]:
        try:
            keywords = read_arguments(method.arguments, json.loads(body))
        except Misfit as misfit:
            raise Refusal(
                f"argument {misfit}" if misfit.path else f"the call {misfit.fault}"
            ) from None
        leading = [self._instance]
        if method.takes_context:
            leading.append(context := Context(host))
            context._is_reading = is_read
        undo: list[Change] = []
        outer = recording.undo, recording.defaults
        recording.undo, recording.defaults = undo, 0
        try:
            result = to_json(method.function(*leading, **keywords))
            recording.undo = None
            if not is_read:
                adopt_changes(undo)
                next, undo = self._version.next(undo), []
                return result, AppState(self._factory, self._instance, next)
            if len(undo) > recording.defaults:
                raise RuntimeError(
                    f"`{method.function.__qualname__}` changes its app's state; mark it `@tool(write=True)`"
                )
            return result, None
        finally:
            recording.undo = None
            apply(undo)
            recording.undo, recording.defaults = outer

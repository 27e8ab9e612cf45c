"""Handles of apps, and the calls that they describe."""

from __future__ import annotations

import functools
import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

from ._host import Host, send
from ._signatures import hints
from ._types import codec, to_json
from .errors import did_you_mean

A = TypeVar("A")


def class_name(app: type) -> str:
    return str(vars(app).get("__app__", {}).get("name") or app.__name__)


def takes_context(method: Callable[..., Any]) -> bool:
    second = [*inspect.signature(method).parameters, "", ""][1]
    return getattr(hints(method).get(second), "__name__", "") == "Context"


class Tool(NamedTuple):
    """A tool of an app in a world, as its handle gives it."""

    app: str
    name: str
    method: Callable[..., Any] | None

    def __call__(self, *_: object, **__: object) -> None:
        raise TypeError(
            f"a handle's tool is handed over with its arguments, as in `stage.run(app.{self.name}, ...)`"
        )

    def call(self, args: tuple[object, ...], keywords: dict[str, object]) -> dict[str, Any]:
        names = _parameter_names(self.method) if self.method else []
        if len(args) > len(names):
            raise TypeError(f"`{self.app}.{self.name}` takes {len(names)} arguments by position")
        given = json.loads(to_json(dict(**dict(zip(names, args, strict=False)), **keywords)))
        return {"app": self.app, "tool": self.name, "args": given}

    def read(self, result: Any) -> Any:
        """As the type that its method returns."""
        return _result_reader(self.method)(result) if self.method else result


@functools.cache
def _parameter_names(method: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(method).parameters)[1 + takes_context(method) :]


@functools.cache
def _result_reader(method: Callable[..., Any]) -> Callable[[Any], Any]:
    return codec(hints(method).get("return", Any)).read


class _Handle:
    def __init__(self, app: type | str, name: str) -> None:
        self.__app, self.__name = app, name

    def __getattr__(self, tool: str) -> Tool:
        if tool.startswith("_"):
            raise AttributeError(tool)
        if isinstance(self.__app, str):
            return Tool(self.__name, tool, None)
        if not inspect.isfunction(method := getattr(self.__app, tool, None)):
            tools = [
                name for name in dir(self.__app) if inspect.isfunction(getattr(self.__app, name))
            ]
            hint = did_you_mean(tool, (name for name in tools if name[0] != "_"))
            raise AttributeError(
                f"`{self.__name}` has no tool `{tool}`{hint} (its state is read with `world.state`)"
            )
        return Tool(self.__name, tool, method)


def handle(app: type[A] | str, name: str | None = None) -> A:
    """Stands for an app in a world, which by default is named after its class.

    Its tools are not called, but handed over with their arguments: `stage.run(mail.send_email, ...)`.
    """
    return cast(A, _Handle(app, name or (app if isinstance(app, str) else class_name(app))))


def about(app: object) -> tuple[type | str, str]:
    """The class and the name of a handle."""
    return cast("tuple[type | str, str]", tuple(vars(app).values()))


def as_tool(tool: object) -> Tool:
    if not isinstance(tool, Tool):
        raise TypeError(
            f"expected a tool of an app's handle, such as `mail.send_email`, not {tool!r}"
        )
    return tool


def make_call(
    host: Host, tool: object, args: Any, keywords: Any, *, read_only: bool = False
) -> Any:
    call = as_tool(tool).call(args, keywords)
    return as_tool(tool).read(send(host, "call", call=call, read_only=read_only))


@dataclass(frozen=True)
class LoggedCall:
    """A call that was made. `args` has the defaults filled in, and `result` is `None` if it failed."""

    time: float
    caller: str
    app: str
    tool: str
    args: dict[str, Any]
    write: bool
    result: Any
    error: str | None

    def matches(self, tool: Callable[..., Any], /, *args: object, **keywords: object) -> bool:
        """Whether it is of this tool, with these arguments among its own."""
        call = as_tool(tool).call(args, keywords)
        if (self.app, self.tool) != (call["app"], call["tool"]):
            return False
        if unknown := call["args"].keys() - self.args.keys() - set(_known(as_tool(tool), call)):
            raise TypeError(f"`{self.tool}` has no argument `{min(unknown)}`")
        return all(self.args.get(name) == value for name, value in call["args"].items())


def _known(tool: Tool, call: dict[str, Any]) -> list[str]:
    return _parameter_names(tool.method) if tool.method else list(call["args"])

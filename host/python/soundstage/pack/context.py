from __future__ import annotations

import base64
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from ._host import Chance, InWorld, Seconds, Time, seconds, send, unix_seconds
from .calls import about, as_tool, handle, make_call

A = TypeVar("A")
P = ParamSpec("P")
R = TypeVar("R")


class Context(InWorld, Chance):
    """The world as a tool sees it. Take it as the first parameter after `self`.

    Get time, ids and chance from here and nowhere else, and every run can be repeated.
    """

    _is_reading = False

    def new_id(self) -> str:
        """32 hex digits, from this app's seeded stream."""
        return f"{self._draw():016x}{self._draw():016x}"

    def caller(self) -> str:
        """`agent`, `user`, `env`, `setup` or `app`."""
        return str(send(self._host, "caller"))

    def agent(self) -> int:
        """The agent on whose behalf the tool runs. An episode's only agent is 0."""
        return int(send(self._host, "agent"))

    def app_name(self) -> str:
        return str(send(self._host, "app_name"))

    def notify(self, text: str) -> None:
        """Tells the agent that something happened, unless notifications are set to `low`."""
        self._tell("normal", text)

    def notify_minor(self, text: str) -> None:
        """Tells the agent only if notifications are set to `high`."""
        self._tell("minor", text)

    def alarm(self, text: str) -> None:
        """Tells the agent whatever the setting."""
        self._tell("alarm", text)

    def user_says(self, text: str, attachments: Sequence[str] = ()) -> None:
        self._tell("user", text, attachments)

    def _tell(self, urgency: str, text: str, attachments: Sequence[str] = ()) -> None:
        send(self._host, "notify", urgency=urgency, text=text, attachments=attachments)

    def wait_for_notification(self, timeout: Seconds) -> None:
        """Once this tool returns, time passes until a notification comes or the timeout is over."""
        send(self._host, "wait", timeout=seconds(timeout))

    def wake_at(self, time: Time) -> None:
        """Has the app's hook `wake` called then."""
        send(self._host, "wake_at", time=unix_seconds(time))

    def schedule(
        self, delay: Seconds, tool: Callable[..., Any], /, *args: object, **keywords: object
    ) -> None:
        """Has the environment make a call later."""
        send(self._host, "schedule", delay=seconds(delay), call=as_tool(tool).call(args, keywords))

    def find(self, app: type[A], name: str | None = None) -> A | None:
        """The handle of another app, if the world has it."""
        found = handle(app, name)
        return found if send(self._host, "has_app", app=about(found)[1]) else None

    @overload
    def call(
        self, tool: Callable[Concatenate[Context, P], R], /, *args: P.args, **keywords: P.kwargs
    ) -> R: ...
    @overload
    def call(self, tool: Callable[P, R], /, *args: P.args, **keywords: P.kwargs) -> R: ...
    def call(self, tool: Any, /, *args: Any, **keywords: Any) -> Any:
        """Calls a tool of another app. It is not logged, and is undone if this tool fails."""
        return make_call(self._host, tool, args, keywords, read_only=self._is_reading)

    def supplied_file(self, path: str) -> bytes | None:
        """A file under `--files`, if the user supplied it."""
        found = send(self._host, "read_file", path=path)
        return base64.b64decode(found["$bytes"]) if found else None

"""The nodes of a scenario's event graph. A stage makes them, and each method changes one and returns it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ._host import Seconds, Time, seconds, unix_seconds

if TYPE_CHECKING:
    from typing_extensions import Self

E = TypeVar("E", bound="Event")
Test = TypeVar("Test", bound=Callable[..., object])


class Event:
    """It is due at the start unless told otherwise. Those due at one time run in the order of their making."""

    def __init__(
        self, id: str, kind: str, action: Any, tests: Iterable[Callable[..., object]] = ()
    ) -> None:
        self._id, self._kind, self._action, self._tests = id, kind, action, list(tests)
        self._dependencies: list[Event | str] = []
        self._when = {"after": 0.0}

    def with_id(self, id: str) -> Self:
        """Names it, for timelines, verdicts and dependencies."""
        self._id = id
        return self

    def depends_on(self, events: Event | str | Iterable[Event | str], delay: Seconds = 1) -> Self:
        """Makes it due so long after another event, or after the last of several."""
        self._dependencies += [events] if isinstance(events, Event | str) else events
        return self.after(delay)

    def after(self, delay: Seconds) -> Self:
        """Makes it due so long after the start, or after its dependencies if it has any."""
        self._when = {"after": seconds(delay)}
        return self

    def at(self, time: Time) -> Self:
        """Makes it due then, or when its dependencies are done if that is later."""
        self._when = {"at": unix_seconds(time)}
        return self

    def result(self, *fields: str) -> Any:
        """Stands for what its call will return, or a field of that, as an argument of a later event."""
        return "{{" + ".".join([self._id, *fields]) + "}}"

    def _spec(self) -> dict[str, Any]:
        dependencies = [it if isinstance(it, str) else it._id for it in self._dependencies]
        action = self._kind if self._action is None else {self._kind: self._action}
        return {"id": self._id, "dependencies": dependencies, "when": self._when, "action": action}


class WorldEvent(Event):
    """A call by the user or the environment."""

    def background(self) -> WorldEvent:
        """Marks a distraction. An agent that is judged by the oracle may finish before it happens."""
        self._action["background"] = True
        return self


class OracleStep(Event):
    """With a delay of more than a second, the agent too must make the call about then."""

    def or_earlier(self) -> OracleStep:
        self._action["timing"] = "no_later"
        return self

    def or_later(self) -> OracleStep:
        self._action["timing"] = "no_earlier"
        return self


class Condition(Event):
    def every_ticks(self, ticks: int) -> Self:
        self._action.get("polling", self._action)["every_ticks"] = ticks
        return self

    def timeout(self, ticks: int) -> Self:
        """A condition then gives up. A validator's open milestone fails, and its minefields lapse."""
        self._action.get("polling", self._action)["timeout"] = ticks
        return self


class Validator(Condition, Generic[Test]):
    """It watches from when it is due, and releases its successors once every milestone is reached."""

    def milestone(self, name: str, test: Test) -> Validator[Test]:
        """Something that must be true at least once."""
        self._tests.insert(len(self._action["milestones"]), test)
        self._action["milestones"].append(name)
        return self

    def minefield(self, name: str, test: Test) -> Validator[Test]:
        """Something that fails the episode at once if it is ever true."""
        self._tests.append(test)
        self._action["minefields"].append(name)
        return self

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, TypeAlias, TypeVar, overload

from ._host import (
    Chance,
    Host,
    InWorld,
    Seconds,
    Served,
    Time,
    Unsupported,
    seconds,
    send,
    unix_seconds,
)
from ._types import saved_json, to_json
from .calls import LoggedCall, about, as_tool, class_name, handle, make_call
from .context import Context
from .errors import Refusal
from .events import Condition, Event, OracleStep, Validator, WorldEvent
from .persona import Persona, listed
from .world import Validation, World, findings

if TYPE_CHECKING:
    from .apps import UserConversation

A = TypeVar("A")
E = TypeVar("E", bound=Event)
P = ParamSpec("P")
R = TypeVar("R")
Judge: TypeAlias = Callable[[World], Validation | bool]


class Stage(InWorld, Chance):
    """Where a scenario is set up: add apps, fill them with data, schedule events, say what success is."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        lists = ["evaluators", "ignored_state", "sayings", "answers"]
        self._plan: dict[str, Any] = {name: [] for name in lists}
        self._events: list[Event] = []
        self._judges: list[Judge] = []

    def starts_at(self, time: Time) -> None:
        """Sets the start, before any app is added. The default is the Unix epoch."""
        send(self._host, "start_at", time=unix_seconds(time))

    def lasts(self, duration: Seconds) -> None:
        self._plan["duration"] = seconds(duration)

    def ticks_every(self, tick: Seconds) -> None:
        """Conditions and validators poll once a tick, by default a second."""
        self._plan["tick"] = seconds(tick)

    def read(self, path: str) -> bytes:
        """A file from beside the pack's module, or else from the user's `--files`."""
        return base64.b64decode(send(self._host, "read_data", path=path)["$bytes"])

    def read_text(self, path: str) -> str:
        return self.read(path).decode("utf-8-sig")

    @overload
    def add(self, app: str, name: str | None = None, state: object = None) -> Any: ...
    @overload
    def add(self, app: type[A], name: str | None = None, state: object = None) -> A: ...
    @overload
    def add(self, app: A, name: str | None = None) -> A: ...
    def add(self, app: Any, name: str | None = None, state: object = None) -> Any:
        """Adds an app, and gives its handle: by its class, its id, or an object that is its first state."""
        if not isinstance(app, str | type):
            app, state = type(app), json.loads(saved_json(app))
        added, id = handle(app, name), app if isinstance(app, str) else class_name(app)
        try:
            send(self._host, "add_app", name=about(added)[1], state=state, **{"class": id})
        except Refusal as refusal:
            if "no pack has the app" in str(refusal) and isinstance(app, type):
                raise Refusal(
                    f"no pack has the app `{id}`; add `registry.app({app.__name__})`"
                ) from None
            raise
        return added

    def draw_life(self, size: int) -> dict[str, Any]:
        """One person's records, drawn from the seed, with so many contacts. Set the start first."""
        life: dict[str, Any] = self.run(self.add("LifeGenerator").draw, size=size)
        return life

    def add_life(self, life: dict[str, Any]) -> None:
        """Adds Contacts, Emails, Chats, Calendar, Shopping and Files with what `draw_life` gave."""
        generator: Any = handle("LifeGenerator")
        for name, state in self.run(generator.states, life=life).items():
            self.add(name, state=state)

    @overload
    def run(
        self, tool: Callable[Concatenate[Context, P], R], /, *args: P.args, **keywords: P.kwargs
    ) -> R: ...
    @overload
    def run(self, tool: Callable[P, R], /, *args: P.args, **keywords: P.kwargs) -> R: ...
    def run(self, tool: Any, /, *args: Any, **keywords: Any) -> Any:
        """Makes a call now, to fill an app. It is not logged, and notifies nobody."""
        return make_call(self._host, tool, args, keywords)

    @overload
    def schedule(
        self, tool: Callable[Concatenate[Context, P], Any], /, *args: P.args, **keywords: P.kwargs
    ) -> WorldEvent: ...
    @overload
    def schedule(
        self, tool: Callable[P, Any], /, *args: P.args, **keywords: P.kwargs
    ) -> WorldEvent: ...
    def schedule(self, tool: Any, /, *args: Any, **keywords: Any) -> WorldEvent:
        """Adds a call by the user or the environment."""
        call = as_tool(tool).call(args, keywords)
        return self._event(WorldEvent, call["tool"], "world", {"call": call, "background": False})

    @overload
    def oracle(
        self, tool: Callable[Concatenate[Context, P], Any], /, *args: P.args, **keywords: P.kwargs
    ) -> OracleStep: ...
    @overload
    def oracle(
        self, tool: Callable[P, Any], /, *args: P.args, **keywords: P.kwargs
    ) -> OracleStep: ...
    def oracle(self, tool: Any, /, *args: Any, **keywords: Any) -> OracleStep:
        """Adds a step of the oracle: what a perfect agent would do."""
        call = as_tool(tool).call(args, keywords)
        return self._event(OracleStep, call["tool"], "oracle", {"call": call, "timing": None})

    def when(self, test: Callable[[World], object]) -> Condition:
        """Polls the test, and releases its successors once it is true. A test keeps no state of its own."""
        return self._event(Condition, "condition", "condition", {}, test)

    def validator(self) -> Validator[Callable[[World], object]]:
        """Watches the world for milestones and minefields."""
        return self._validator("validator")

    def agent_validator(self) -> Validator[Callable[[World, LoggedCall], object]]:
        """The same, with tests of each call that the agent makes."""
        return self._validator("agent_validator")

    def _validator(self, kind: str) -> Validator[Any]:
        watch: dict[str, Any] = {"milestones": [], "minefields": [], "polling": {}}
        return self._event(Validator, "validator", kind, watch)

    def stop(self) -> Event:
        """Ends the episode when it is due."""
        return self._event(Event, "stop", "stop", None)

    def _event(self, make: type[E], name: str, kind: str, action: Any, *tests: Any) -> E:
        self._events.append(event := make(f"{name}#{len(self._events) + 1}", kind, action, tests))
        return event

    def validate(self, judge: Judge) -> Judge:
        """Judges the finished world. It can be used as a decorator."""
        self._judges.append(judge)
        return judge

    def evaluate_with(self, id: str, /, **config: object) -> None:
        """Has an evaluator of any pack judge the finished world as well."""
        self._plan["evaluators"].append({"id": id, "config": config})

    def judge_by_oracle(self, required: bool = True) -> None:
        """Says whether the agent's writes must match the oracle's steps."""
        self._plan["judged_by_oracle"] = required

    def judge_by_final_state(self, required: bool = True) -> None:
        """Says whether the apps must end as the oracle leaves them, by any route."""
        self._plan["judged_by_state"] = required

    def ignore_in_final_state(self, *fields: str) -> None:
        self._plan["ignored_state"] += fields

    def must_answer(
        self,
        kind: Literal["number", "money", "date", "time", "email", "phone", "name"],
        value: object,
        *,
        also: Sequence[str] = (),
        others: Sequence[str] = (),
        beside: Sequence[object] = (),
    ) -> None:
        """The agent must give this value to the user, and neither deny it nor offer it among guesses.

        A name is `also` called so, and `others` are the names that could be guessed. The values
        `beside` it, such as the parts of a sum, are no guesses.
        """
        beside = [beside] if isinstance(beside, str) else beside
        lists = {"also": listed(also), "others": listed(others), "beside": list(map(str, beside))}
        self._plan["answers"].append({"kind": kind, "value": str(value), **lists})

    def must_say(self, any_of: str | Sequence[str]) -> None:
        self._plan["sayings"].append({"phrases": listed(any_of), "is_forbidden": False})

    def must_not_say(self, any_of: str | Sequence[str]) -> None:
        self._plan["sayings"].append({"phrases": listed(any_of), "is_forbidden": True})

    def let_oracle_fail(self) -> None:
        """Takes an oracle step that fails as it comes, for steps from someone else's data."""
        self._plan["oracle_may_fail"] = True

    def instruct(self, instructions: str) -> None:
        """Gives the agent instructions, such as a policy, in place of a personal assistant's guidance."""
        self._plan["instructions"] = instructions

    def use_bare_tool_names(self) -> None:
        self._plan["bare_tool_names"] = True

    def converse(self, persona: Persona) -> UserConversation:
        """Has the agent talk with this person until they end it. The oracle speaks through the handle."""
        self._conversation()["model_user"] = "model_user"
        return self.converse_with("model_user" if persona.prompt else "scripted_user", persona)

    def converse_with(self, id: str, config: object = None) -> UserConversation:
        """The same with a user of any pack."""
        self._conversation()["user"] = {"id": id, "config": config or {}}
        return self.converse_with_nobody()

    def converse_with_nobody(self) -> UserConversation:
        from .apps import UserConversation

        self._conversation()
        return self.add(UserConversation)

    def limit_conversation(self, messages: int, errors: int) -> None:
        self._conversation().update(max_messages=messages, max_errors=errors)

    def _conversation(self) -> dict[str, Any]:
        return self._plan.setdefault("conversation", {})  # type: ignore[no-any-return]


class BuiltScenario(Served):
    def __init__(self, stage: Stage) -> None:
        self._stage, self._tests = stage, {event._id: event._tests for event in stage._events}

    def answer(self, op: str, body: str, host: Host) -> tuple[str, Served | None]:
        stage, world = self._stage, World(host)
        if op.startswith(" test "):
            position, event = op[6:].split(" ", 1)
            test, call = self._tests[event][int(position)], json.loads(body)
            return to_json(bool(test(world, LoggedCall(**call)) if call else test(world))), None
        if op == "plan":
            events = [event._spec() for event in stage._events]
            return to_json(
                {**stage._plan, "events": events, "validates": bool(stage._judges)}
            ), None
        if op == "validate":
            return to_json(
                [it for judge in stage._judges for it in findings(judge(world), judge)]
            ), None
        raise Unsupported

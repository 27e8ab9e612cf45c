"""How a pack tells the host what it holds."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Literal, TypeAlias, TypeVar

from ._clock import clock_reads
from ._host import Host, Served, Unsupported, send
from ._signatures import parameters, summary
from ._types import Misfit, codec, named_values, record_codec, to_json
from .app import AppFactory
from .errors import Refusal
from .lab import Called, Interface, Lab, Procedure
from .persona import Persona, listed
from .resident import ResidentFactory
from .seat import Player, Seat, UserSeat
from .stage import BuiltScenario, Stage
from .suite import Source, SuiteContents
from .world import Validation, World, findings

Shared = TypeVar("Shared")
Data = TypeVar("Data")
Answer: TypeAlias = Callable[[str, Host], tuple[str, Served | None]]


class Registry:
    """Collects a pack's components. Registering describes them, and builds nothing.

    A function's name is its id, its docstring its summary, and its further parameters its settings.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._components: list[tuple[dict[str, Any], Served]] = []

    def app(self, *classes: type) -> None:
        self._components += [(it.info(), it) for it in map(AppFactory, classes)]

    def scenario(
        self,
        build: Callable[Concatenate[Stage, ...], None],
        *,
        id: str | None = None,
        tags: Sequence[str] = (),
    ) -> None:
        def make(build: Callable[..., Any], host: Host) -> Served:
            build(stage := Stage(host))
            return BuiltScenario(stage)

        self._add("scenario", build, make, id, tags)

    def evaluator(
        self,
        judge: Callable[Concatenate[World, ...], Validation | bool],
        *,
        id: str | None = None,
        tags: Sequence[str] = (),
    ) -> None:
        def make(bound: Callable[..., Any], _: Host) -> Served:
            return _Answers(
                evaluate=lambda _, host: (to_json(findings(bound(World(host)), judge)), None)
            )

        self._add("evaluator", judge, make, id, tags)

    def agent(
        self,
        play: Callable[Concatenate[Seat, ...], Any],
        *,
        id: str | None = None,
        tags: Sequence[str] = (),
    ) -> None:
        self._add("agent", play, lambda play, _: Player(play, Seat), id, tags)

    def user(
        self,
        reply: Callable[Concatenate[UserSeat, ...], Any],
        *,
        id: str | None = None,
        tags: Sequence[str] = (),
    ) -> None:
        """It takes one turn, and returns its words or `End`. Its one setting may be a `Persona`."""
        self._add("user", reply, lambda reply, _: Player(reply, UserSeat), id, tags)

    def procedure(
        self,
        run: Callable[Concatenate[Lab, ...], Any],
        *,
        id: str | None = None,
        tags: Sequence[str] = (),
    ) -> None:
        self.component(run, Procedure, id=id, tags=tags)

    def component(
        self,
        call: Callable[Concatenate[Lab, ...], Any],
        interface: type[Interface[Any, Any]],
        *,
        id: str | None = None,
        tags: Sequence[str] = (),
    ) -> None:
        """It takes the lab and the interface's input, and returns its output."""
        name, given = id or call.__name__, 1 if interface is Procedure else 2
        info = self._add(
            interface.group,
            call,
            lambda it, host: Called(name, it, interface, host),
            id,
            tags,
            given,
        )
        info["interfaces"] = [interface.name]

    def dataset(self, file_name: str, summary: str, text: str) -> None:
        """The name's stem is its id, and the ending its format: `.csv`, `.json` or `.jsonl`."""
        info = {"id": file_name.rpartition(".")[0], "group": "dataset", "summary": summary}
        self._components.append(
            (info, _Answers(contents=lambda *_: (to_json([file_name, text]), None)))
        )

    def resident(self, kind: type, *, needs_model: bool = False) -> None:
        """An agent of a society. Its attributes are its state, and start from its profile."""
        factory = ResidentFactory(kind, needs_model=needs_model)
        self._components.append((factory.info, factory))

    def suite(
        self,
        read: Callable[[Source], SuiteContents[Shared, Data]],
        build: Callable[Concatenate[Stage, Shared, Data, ...], None],
        *,
        endings: str | Sequence[str] = (),
        folder_with: str | Sequence[str] = (),
        id: str | None = None,
    ) -> None:
        """It reads the files that have one of these endings, and the folders that have all these files."""
        shared_kind, task_kind = (codec(field.kind) for field in parameters(build, 1)[:2])
        schema, bind = _settings(build, 3)
        loaded: dict[str, Any] = {}

        def answer_read(body: str, host: Host) -> tuple[str, None]:
            return to_json(read(Source(host, **json.loads(body)))), None

        def create(body: str, host: Host) -> tuple[str, Served]:
            if (part := json.loads(body)) == "reader":
                return "null", _Answers(read=answer_read)
            digest, task, config = part["scenario"].values()
            if digest not in loaded:
                loaded.clear()
                loaded[digest] = shared_kind.read(send(host, "shared_data"))
            bind(config)(stage := Stage(host), loaded[digest], task_kind.read(task))
            return "null", BuiltScenario(stage)

        sources = {"endings": listed(endings), "folders": [listed(folder_with)]}
        info = {"id": id or read.__name__, "group": "suite", "summary": summary(read)}
        self._components.append(
            ({**info, "config": schema, "sources": sources}, _Answers(create=create))
        )

    def needs(self, right: Literal["net", "read", "write", "env"], what: str | None = None) -> None:
        """Says that the pack needs a right, which `soundstage packs` then shows. It grants nothing."""
        send(self._host, "needs", right=right if what is None else {right: what})

    def _add(
        self,
        group: str,
        function: Callable[..., Any],
        make: Callable[[Callable[..., Any], Host], Served],
        id: str | None,
        tags: Sequence[str],
        given: int = 1,
    ) -> dict[str, Any]:
        # A `partial` serves for one of many scenarios that a function makes.
        own = function.func if isinstance(function, functools.partial) else function
        schema, bind = _settings(function, given)
        about = {"id": id or own.__name__, "summary": summary(own), "tags": listed(tags)}
        info = {**about, "group": group, "config": schema}
        factory = _Answers(
            create=lambda body, host: ("null", make(bind(json.loads(body)), host)),
            clock_reads=lambda *_: (to_json(clock_reads([own])), None),
        )
        self._components.append((info, factory))
        return info


def _settings(
    function: Callable[..., Any], given: int
) -> tuple[Any, Callable[[Any], Callable[..., Any]]]:
    """The schema of its config, and a function that binds it to one."""
    if isinstance(function, functools.partial):
        fields = [it for it in parameters(function.func, given) if it.name not in function.keywords]
    else:
        fields = parameters(function, given)
    is_persona = [field.kind for field in fields] == [Persona]
    schema, read = (
        record_codec(Persona, is_open=False) if is_persona else named_values(fields, noun="setting")
    )

    def bind(config: Any) -> Callable[..., Any]:
        try:
            values = read(config or {})
        except Misfit as misfit:
            raise Refusal(f"the config is wrong: {misfit}") from None
        return functools.partial(function, **({fields[0].name: values} if is_persona else values))

    return schema, bind


class _Answers(Served):
    def __init__(self, **answers: Answer) -> None:
        self._answers = answers

    def answer(self, op: str, body: str, host: Host) -> tuple[str, Served | None]:
        if op.strip() not in self._answers:
            raise Unsupported
        return self._answers[op.strip()](body, host)

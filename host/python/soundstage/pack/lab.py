"""Procedures, which drive their own trial, and the components that they are given."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar, cast, get_args

from ._host import Host, OwnChance, Request, Served, Task, Unsupported, send
from ._types import Codec, Misfit, codec, is_record, record_codec, to_json
from .errors import Refusal
from .model import Conversation, Reply, read_reply, written
from .record import Recorder, Result, Tracker

Input = TypeVar("Input")
Output = TypeVar("Output")
Row = TypeVar("Row")


class Interface(Generic[Input, Output]):
    """What a kind of component takes and gives. As the type of a setting, it is one such component.

    Two packs agree on one by its `group`, its `name` and the JSON of its types.
    """

    group: ClassVar[str]
    name: ClassVar[str]

    def __init__(self, id: str, config: Mapping[str, object] | None = None) -> None:
        self.factory_id, self.init_config = id, config

    @classmethod
    def _codecs(cls) -> list[Codec]:
        return [codec(kind) for kind in get_args(cls.__orig_bases__[0])]  # type: ignore[attr-defined]

    @classmethod
    def __codec__(cls) -> Codec:
        def read(value: Any) -> Interface[Input, Output]:
            if isinstance(value, dict) and "factory_id" in value:
                return cls(value["factory_id"], value.get("init_config"))
            if not isinstance(value, str):
                raise Misfit("must be an id, or `factory_id` with `init_config`")
            return cls(value)

        slot = {"format": "component", "x-group": cls.group, "x-interface": cls.name}
        return Codec({"type": ["object", "string"], **slot}, read)


@dataclass(frozen=True)
class Pair:
    answer: Any
    expected: Any


class Scorer(Interface[Pair, float]):
    """An evaluator that scores one answer from 0 to 1, as `exact-match` and `token-f1` do."""

    group = "evaluator"
    name = "scorer"


class Procedure(Interface[Any, Any]):
    group = "scenario"
    name = "procedure"


class Dataset(Generic[Row]):
    """A setting that names a data set with rows of this type. Read it with `Lab.load`."""

    def __init__(self, id: str, row: type[Row] | None = None) -> None:
        self.id, self._row = id, row or Any

    @classmethod
    def __codec__(cls, row: Any = None) -> Codec:
        return Codec(
            {"type": "string", "format": "dataset"}, lambda id: cls(codec(str).read(id), row)
        )


@dataclass(frozen=True)
class Folders:
    """The trial's own. They exist, and whatever is put in them is listed in its report."""

    metrics: Path
    datasets: Path
    images: Path
    other: Path
    conclusion: Path


class Lab(OwnChance):
    """A trial, as a procedure or a nested component sees it: all that it can use and write down."""

    def __init__(self, trial: dict[str, Any], id: str) -> None:
        self._stream, self._recorder = trial["stream"], Recorder(trial["record"], id)
        self._built: dict[Interface[Any, Any], int] = {}
        self.seed: int = trial["seed"]
        self.folders = Folders(**{name: Path(path) for name, path in trial["folders"].items()})
        self.result = Result(self._recorder)

    async def call(self, component: Interface[Input, Output], input: Input) -> Output:
        """Calls a nested component, which is built on its first call. It raises that one's `Refusal`."""
        if component not in self._built:
            kind = {"group": component.group, "interface": component.name}
            config = {"id": component.factory_id, "config": component.init_config}
            self._built[component] = await self._send("build", {**kind, **config})
        output = await self._send("call", {"instance": self._built[component], "input": input})
        return cast(Output, component._codecs()[1].read(output))

    async def ask(
        self,
        prompt: str | Conversation,
        *,
        model: str | None = None,
        temperature: float | None = None,
    ) -> Reply:
        """Asks a model. The answer is kept, so a resumed trial does not pay for it again."""
        asked = {"conversation": written(prompt), "model": model, "temperature": temperature}
        return read_reply(await self._send("ask", asked))

    async def load(self, dataset: Dataset[Row]) -> list[Row]:
        """The rows of a data set: CSV, JSON or JSON Lines. Its hash goes into the trial's record."""
        kind: Any = dataset._row
        is_class = isinstance(kind, type) and kind is not Any and is_record(kind)
        schema, read = record_codec(kind, is_open=True) if is_class else codec(kind)
        rows = await self._send("load", {"id": dataset.id, "schema": schema})
        for at, row in enumerate(rows):
            try:
                rows[at] = read(row)
            except Misfit as misfit:
                raise Refusal(f"row {at + 1} of the data set `{dataset.id}`: {misfit}") from None
        return cast("list[Row]", rows)

    def tracker(self, name: str) -> Tracker:
        return Tracker(name, self._recorder)

    def elapsed(self) -> float:
        """Seconds since the trial began. A model's answer counts as long as it took, also when resumed."""
        return self._recorder.seconds()

    def tag_observations(self, tags: Sequence[str]) -> None:
        """Marks all that this component records from now on."""
        self._recorder.tags = list(tags)

    def note(self, message: str) -> None:
        self._recorder.write("note", message=message)

    def warn(self, message: str) -> None:
        self._recorder.write("warn", message=message)

    def config_note(self, parameter: str, value: object, rationale: str) -> None:
        """Says why a setting has its value."""
        self._recorder.write("config_note", parameter=parameter, value=value, rationale=rationale)

    def agent_turn(
        self,
        prompt: object,
        response: object,
        *,
        model: str | None = None,
        latency_ms: float | None = None,
        usage: Mapping[str, int] | None = None,
    ) -> None:
        """Observes one exchange with an agent."""
        turn = {"prompt": str(prompt), "response": str(response), "model": model}
        self._recorder.write("agent_turn", **turn, latency_ms=latency_ms, usage=usage)

    async def _send(self, kind: str, request: object) -> Any:
        answer = await Request({kind: request})
        if "Err" in answer:
            raise Refusal(answer["Err"])
        return answer["Ok"]


class Called(Served):
    def __init__(
        self, id: str, call: Callable[..., Any], interface: type[Interface[Any, Any]], host: Host
    ) -> None:
        try:
            self._lab = Lab(send(host, "trial"), id)
        except Refusal:
            raise Refusal(
                f"`{id}` has no part in a world; see `soundstage experiment run`"
            ) from None
        self._call, self._interface = call, interface

    def answer(self, op: str, body: str, host: Host) -> tuple[str, Served | None]:
        given = json.loads(body)
        if op == "invoke":
            read = self._interface._codecs()[0].read
            inputs = [] if self._interface is Procedure else [read(given["input"])]
            self._task = Task(lambda: self._call(self._lab, *inputs))
        elif op != "proceed":
            raise Unsupported
        self._lab._recorder.set_clock(given["clock"])
        return to_json(
            self._task.resume(given.get("answer")) or {"return": self._task.result}
        ), None

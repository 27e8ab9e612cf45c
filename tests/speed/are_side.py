"""ARE's side of the benchmark: does one piece of work, and prints what it measured."""

import copy
import json
import logging
import statistics
import sys
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any

from are.simulation.data_handler.importer import JsonScenarioImporter
from are.simulation.environment import Environment, EnvironmentConfig
from are.simulation.types import EventRegisterer
from are.simulation.validation import JudgeFactory
from are.simulation.validation.configs import GraphPerEventJudgeConfig

Work = dict[str, Any]
Figures = dict[str, float]
ROUNDS = 9


def refuse(*_args: Any, **_kwargs: Any) -> tuple[str, dict[str, Any]]:
    """Stands in for a judge model, which equal text never needs."""
    return "[[Failure]] [[False]]", {}


def seconds_each(work: Callable[[], Any], times: int = 1) -> float:
    def one_round() -> float:
        began = time.perf_counter()
        for _ in range(times):
            work()
        return (time.perf_counter() - began) / times

    return statistics.median(one_round() for _ in range(ROUNDS))


def load(text: str) -> Any:
    scenario, _, _ = JsonScenarioImporter().import_from_json_to_benchmark(text)
    scenario.initialize()
    scenario.patch_oracle_user_message_order()
    return scenario


def environment(scenario: Any) -> Any:
    config = EnvironmentConfig(
        oracle_mode=True, queue_based_loop=True, start_time=scenario.start_time
    )
    return Environment(config)


def play(scenario: Any, judge: Any) -> None:
    """The run is its own reference, which spares ARE a second run and a reset."""
    world = environment(scenario)
    world.run(scenario)
    world.stop()
    scenario.oracle_run_event_log = world.event_log.list_view()
    failures = [event for event in scenario.oracle_run_event_log if event.failed()]
    scenario.initialize_turns(
        validation_fn=judge.validate_current_turn, offline_validation=True
    )
    judge.initialize_state(scenario)
    result = scenario.validate(world)
    if failures or not result.success:
        sys.exit(f"ARE does not pass the oracle's run: {failures or result.rationale}")


def new_judge() -> Any:
    return JudgeFactory()(GraphPerEventJudgeConfig(engine=refuse))


def episodes(text: str, _: Work) -> Figures:
    judge, scenario = new_judge(), load(text)
    play(scenario, judge)

    def warm() -> None:
        scenario.soft_reset()
        play(scenario, judge)

    return {
        "warm": seconds_each(warm),
        "cold": seconds_each(lambda: play(load(text), judge)),
    }


def memory(text: str, _: Work) -> Figures:
    play(load(text), new_judge())
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return {"memory": 1024 * int(status.split("VmHWM:")[1].split()[0])}


def calls(text: str, work: Work) -> Figures:
    def mailbox() -> Any:
        scenario = load(text)
        environment(scenario).register_apps(scenario.apps)
        return scenario.get_app(work["app"])

    def sending() -> float:
        app = mailbox()
        began = time.perf_counter()
        for _ in range(work["sends"]):
            app.send_email(**work["letter"])
        return (time.perf_counter() - began) / work["sends"]

    app, ids = mailbox(), cycle(work["email_ids"])
    return {
        "read": seconds_each(lambda: app.get_email_by_id(next(ids)), 3000),
        "search": seconds_each(lambda: app.search_emails(work["query"]), 100),
        "hits": len(app.search_emails(work["query"])),
        "send": statistics.median(sending() for _ in range(ROUNDS)),
    }


def fork(text: str, work: Work) -> Figures:
    """ARE has no fork. This is a deep copy of its apps, without clock, queue or log."""
    scenario = load(text)

    def fork_and_write() -> None:
        apps = {app.name: app for app in copy.deepcopy(scenario.apps)}
        # A copy has lost the callbacks through which its calls are logged.
        apps[work["app"]].add_event_callbacks = {}
        apps[work["app"]].send_email(**work["letter"])

    return {"fork": seconds_each(fork_and_write)}


def chain(text: str, work: Work) -> Figures:
    scenario = load(text)
    app, count = scenario.get_app(work["app"]), work["events"]
    began = time.perf_counter()
    events: list[Any] = []
    with EventRegisterer.capture_mode():
        for _ in range(count):
            event = app.send_email_to_user_only(**work["arrival"])
            events.append(event.depends_on(events[-1] if events else None, 1))
    scenario.events, scenario.duration = events, count + 1
    world = environment(scenario)
    world.run(scenario)
    seconds = time.perf_counter() - began
    done = sum(not event.failed() for event in world.event_log.list_view())
    if done != count:
        sys.exit(f"ARE ran {done} of the {count} events")
    return {"chain": seconds}


def main() -> None:
    logging.disable(logging.CRITICAL)
    name, scenario, work = sys.argv[1:]
    measure = {job.__name__: job for job in (episodes, memory, calls, fork, chain)}
    text = Path(scenario).read_text(encoding="utf-8")
    figures = measure[name](text, json.loads(Path(work).read_text(encoding="utf-8")))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()

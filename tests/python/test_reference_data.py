"""Scenario files with several turns, waits and deadlines, played with their oracle's calls."""

import json
from pathlib import Path

import pytest
import soundstage as ss
from support import ROOT, command

FOLDER = ROOT / "../shared/data/scenarios/scenarios"
SAMPLE = ["adaptability_meeting_moved_1", "ambiguity_namesakes_1", "time_relay_1"]


def check(path: Path) -> None:
    command("run", path, "--oracle", "--export", "trace.json")
    events = json.loads(Path("trace.json").read_text())["completed_events"]
    env = ss.Environment(path, dense_reward=True, step_seconds=0)
    state, shares, total = env.reset()[0], [], 0.0
    for event in events:
        if event["event_type"] != "AGENT":
            continue
        action = event["action"]
        arguments = {it["name"]: decode(it) for it in action["args"]}
        call = ss.ToolCall(f"{action['app']}__{action['function']}", arguments)
        wait = max(0, event["event_time"] - state.observation.time)
        for step in (ss.Action(wait=wait), call):
            result = env.step(state, step)
            state, total = result.next_state, total + result.reward
        shares.append(state.progress)
    if not state.done:
        result = env.step(state, "Done.")
        state, total = result.next_state, total + result.reward
    assert state.outcome.verdict == "pass"
    assert total == pytest.approx(2)
    assert shares == sorted(shares) and shares[-1] == 1


def decode(argument: dict[str, str]) -> object:
    value = argument.get("soundstage", argument["value"])
    if value is None or argument["value_type"] == "str":
        return value
    return json.loads(value.lower() if argument["value_type"] == "bool" else value)


@pytest.mark.skipif(not FOLDER.exists(), reason=f"{FOLDER} is not there")
@pytest.mark.parametrize("name", SAMPLE)
def test_the_oracles_calls_pass_and_earn_all_progress(name: str) -> None:
    check(FOLDER / f"{name}.json.gz")

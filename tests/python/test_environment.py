"""Making an environment, and resetting it."""

import codecs
import gzip
import json
from pathlib import Path
from typing import Any

import pytest
import soundstage as ss
from support import LIST, play, scenario_file


def ids(env: ss.Environment) -> list[str]:
    return [scenario.id for scenario in env.scenarios]


def test_scenarios_come_from_ids_files_folders_tables_and_dicts() -> None:
    Path("set").mkdir()
    text = json.dumps(scenario_file("b"), indent=1).replace("\n", "\r\n")
    Path("set/b.json").write_bytes(codecs.BOM_UTF8 + text.encode())
    packed = gzip.compress(json.dumps(scenario_file("c")).encode())
    Path("set/c.json.gz").write_bytes(packed)
    Path("d.jsonl").write_text(f"\n{json.dumps(scenario_file('d'))}\n\n")
    sources = [scenario_file("a"), Path("set"), "d.jsonl"]
    env = ss.Environment(["inbox_triage", *sources])

    assert (len(env), ids(env)) == (5, ["inbox_triage", "a", "b", "c", "d"])
    assert [play(env, "yes", task_index=at).reward for at in range(1, 5)] == [1] * 4
    assert ids(ss.Environment(ss.load(sources)[1:3])) == ["b", "c"]


def test_a_loader_gets_the_further_keywords() -> None:
    def loader(count: int) -> Any:
        return (scenario_file(f"s{at}") for at in range(count))

    assert ids(ss.Environment(scenario_loader=loader, count=2)) == ["s0", "s1"]


def test_the_capability_filter_never_falls_back_to_everything() -> None:
    files = [scenario_file("a", "Time"), scenario_file("b", "search")]
    assert ids(ss.Environment(files, capability="time_sensitivity")) == ["a"]
    with pytest.raises(ss.SetupError, match="they have: search, time"):
        ss.Environment(files, capability="ambiguity")
    with pytest.raises(ss.SetupError, match="use execution, search"):
        ss.Environment(files, capability="serch")


def test_a_pack_scenario_takes_a_config() -> None:
    def files(count: int) -> int:
        scenario = ss.Scenario("scenario_find_image_file", {"text_files": count})
        listing = ss.ToolCall("SandboxLocalFileSystem__ls")
        result = play(ss.Environment(scenario), listing)
        return len(result.observation.tool_results[0].output)

    assert files(5) - files(2) == 3


def test_a_seed_decides_the_world_and_the_task() -> None:
    def inbox(seed: int) -> str:
        return play(ss.Environment("inbox_triage"), LIST, seed=seed).observation.state

    assert inbox(1) == inbox(1) != inbox(2)

    def tasks(seed: int) -> list[int]:
        env = ss.Environment([scenario_file(f"s{at}") for at in range(9)])
        infos = [env.reset(seed=seed)[1]] + [env.reset()[1] for _ in range(9)]
        return [info["task_index"] for info in infos]

    assert tasks(1) == tasks(1) != tasks(2)
    assert len(set(tasks(1))) > 1


def test_reset_tells_of_the_episode() -> None:
    env = ss.Environment(["inbox_triage", scenario_file("a")])
    state, info = env.reset(seed=7, options={"task_index": 1, "episode_id": "mine"})
    tools = state.observation.available_tools
    assert info == {
        "task_index": 1,
        "scenario_id": "a",
        "seed": 7,
        "num_tools": len(tools),
    }
    assert state.metadata == ss.Metadata(0, "mine", False, info)
    assert state.observation.prompt == "Say yes."
    assert "AgentUserInterface__send_message_to_agent" not in [it.name for it in tools]


def test_evaluators_judge_too() -> None:
    env = ss.Environment(
        scenario_file("a"), evaluators={"call_budget": {"max_calls": 1}}
    )
    look = ss.ToolCall("AgentUserInterface__get_all_messages")
    assert (play(env, "yes").reward, play(env, look, "yes").reward) == (1, 0)


def test_packs_are_loaded_and_a_bad_file_is_a_warning(workbench: Path) -> None:
    workbench.with_name(f"junk{workbench.suffix}").write_text("not a library")
    with pytest.warns(UserWarning, match="junk.* was not loaded"):
        env = ss.Environment("two_turns", plugins="plugins")
    assert env.reset()[0].observation.prompt == "Write one"


def test_a_pack_that_panics_while_building_says_so(workbench: Path) -> None:
    env = ss.Environment(ss.Scenario("breaks", {"place": "build", "how": "panic"}))
    with pytest.raises(ss.PackError, match="out of cheese"):
        env.reset()


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"scenarios": None}, "either `scenarios` or `scenario_loader`"),
        ({"scenarios": []}, "no scenario was given"),
        ({"scenarios": "inbox_triag"}, "did you mean `inbox_triage`"),
        ({"scenarios": "absent.json"}, "absent.json"),
        ({"scenarios": {"version": "other"}}, "only .are_simulation_v1"),
        ({"max_steps": 0}, "1 or more"),
        ({"step_seconds": float("nan")}, "finite"),
        ({"soft": "maybe"}, "'undecided', 'accept', 'reject'"),
        ({"plugins": "absent"}, "no such folder"),
        ({"files": "absent"}, "no such folder"),
        ({"builtin": False}, "no pack has the scenario"),
        ({"evaluators": ["call_budge"]}, "did you mean `call_budget`"),
        ({"judge": ss.JudgeModel("m")}, "the judge model"),
    ],
)
def test_bad_options_are_refused(options: dict[str, Any], advice: str) -> None:
    with pytest.raises(ss.SetupError, match=advice):
        ss.Environment(**{"scenarios": "inbox_triage", **options})


def test_misuse_is_explained() -> None:
    with pytest.raises(TypeError, match="max_step"):
        ss.Environment("inbox_triage", max_step=3)
    env = ss.Environment("inbox_triage")
    with pytest.raises(ss.SetupError, match="tasks 0 to 0"):
        env.reset(1)
    with pytest.raises(ss.SetupError, match="seed=-1"):
        env.reset(seed=-1)
    with pytest.raises(ss.SetupError, match="use task_index"):
        env.reset(options={"task": 0})
    with pytest.raises(TypeError, match="state, info = env.reset"):
        env.step(env.reset(), LIST)

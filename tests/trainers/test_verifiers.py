"""`soundstage.verifiers`, through `vf-eval` and a model on loopback."""

import json
import os
import subprocess
from pathlib import Path

from scripts import REWARDS, TALK, assert_shown_as_the_command_would
from support import blocks

PAGE = "guides/trainers.md"
(MODULE,) = (it for it in blocks(PAGE, "python") if "Taskset" in it)
(COMMAND,) = (it for it in blocks(PAGE, "console") if "vf-eval" in it)


def evaluate(server, module, flags=""):
    """The manual's command, which gives each trace by its scenario."""
    Path("support_tasks.py").write_text(module)
    line = COMMAND.removeprefix("$ ").replace("http://localhost:8000/v1", server.url)
    assert "--no-push" in line and server.url in line
    ran = subprocess.run(
        f"{line} --no-rich {flags}",
        shell=True,
        env={**os.environ, "HOME": os.getcwd()},
        capture_output=True,
        text=True,
        check=False,
        timeout=600,
    )
    files = list(Path("outputs").rglob("traces.jsonl"))
    assert files, ran.stdout + ran.stderr
    episodes = map(json.loads, files[0].read_text().splitlines())
    return [trace for episode in episodes for trace in episode["traces"]]


def rewards(traces):
    scores = (
        (it["task"]["data"]["scenario"], it["rewards"]["soundstage"]) for it in traces
    )
    return {id: reward and reward["score"] for id, reward in scores}


def module_of(ids):
    start = MODULE.index("    env = ")
    return f"{MODULE[:start]}    env = ss.Environment({ids})\n{MODULE[MODULE.index('__all__') :]}"


def test_every_kind_of_episode(server):
    traces = evaluate(server, module_of(list(REWARDS)))
    assert rewards(traces) == REWARDS
    (unscored,) = (it for it in traces if not it["ok"])
    assert "undecided" in str(unscored["errors"])
    assert {it["agent"]["runtime"]["type"] for it in traces} == {"subprocess"}
    assert_shown_as_the_command_would(server.requests)
    # One line of messages is one sequence to train on.
    for nodes in (it["nodes"] for it in traces):
        assert [it.get("parent") for it in nodes] == [None, *range(len(nodes) - 1)]


def test_at_a_limit_of_verifiers_it_is_judged_as_it_stands(server):
    (trace,) = evaluate(server, module_of([TALK]), "--env.agent.max-turns 1")
    assert (rewards([trace]), trace["ok"]) == ({TALK: 0}, True)


def test_the_manuals_example(server):
    assert len(MODULE.splitlines()) <= 12
    assert rewards(evaluate(server, MODULE)) == {TALK: 1, "support_address": 0}

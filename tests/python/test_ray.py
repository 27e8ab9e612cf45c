"""A real cluster on loopback: a head that plays nothing, and two nodes that do."""

import gzip
import json
import os
import shlex
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest
import soundstage as ss
from soundstage.pack.apps import UserInterface
from support import ROOT, blocks, command, python, scenario_file

pytestmark = pytest.mark.full

# The first episode to begin on the node `doomed` says so and hangs. The other node waits for that,
# so the doomed one is sure to be lost in the middle of some work.
HANG = """
import os, pathlib, time
signs = pathlib.Path({signs!r})
def hang():
    if os.environ.get("NODE_NAME") == "doomed":
        (signs / "busy").touch()
    while "NODE_NAME" in os.environ and not (signs / "lost").exists():
        time.sleep(0.05)
"""
AGENT = """
hang()
input()
print('{"call": "AgentUserInterface__send_message_to_user", "args": {"content": "yes"}}', flush=True)
"""


@pytest.fixture(scope="module")
def cluster() -> Iterator[Any]:
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as short:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_raylet_start_wait_time_s", "300")
        patch.setenv("RAY_TMPDIR", short)
        patch.setenv("TMPDIR", short)
        patch.setenv("SOUNDSTAGE_CACHE", f"{short}/cache")
        # Nodes must not start in a folder that has the tests' files.
        patch.chdir(short)
        import ray
        import soundstage.ray  # noqa: F401
        from ray.cluster_utils import Cluster

        # Even with the dashboard and the statistics off, this process asks cloud metadata servers
        # where it is.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        head = {
            "num_cpus": 0,
            "include_dashboard": False,
            "node_ip_address": "127.0.0.1",
        }
        started = Cluster(initialize_head=True, head_node_args=head)
        try:
            add_node(started, "steady")
            patch.setenv("RAY_ADDRESS", started.address)
            ray.init(started.address, _node_ip_address="127.0.0.1", log_to_driver=False)
            yield started
        finally:
            ray.shutdown()
            started.shutdown()


def add_node(cluster: Any, name: str) -> Any:
    return cluster.add_node(
        num_cpus=1, node_ip_address="127.0.0.1", env_vars={"NODE_NAME": name}
    )


@contextmanager
def losing_a_node(cluster: Any, *originals: str) -> Iterator[None]:
    """The originals go with it, which shows that no node reads them from this disk."""
    node, is_over = add_node(cluster, "doomed"), threading.Event()

    def lose() -> None:
        while not Path("busy").exists() and not is_over.wait(0.05):
            pass
        for path in originals:
            shutil.rmtree(path)
        cluster.remove_node(node, allow_graceful=False)
        Path("lost").touch()

    thread = threading.Thread(target=lose)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
    assert Path("busy").exists()


def contents(folder: str) -> dict[str, Any]:
    """All of a run folder but its wall-clock times and the order of its rows."""
    lines = Path(folder, "results.jsonl").read_text().splitlines()
    rows = {row["key"]: {**row, "seconds": None} for row in map(json.loads, lines)}
    packed = {
        str(path.relative_to(folder)): gzip.decompress(path.read_bytes())
        for path in Path(folder).glob("*/*.json.gz")
    }
    return {
        "manifest": Path(folder, "manifest.json").read_text(),
        "rows": rows,
        **packed,
    }


def write_scenarios() -> None:
    Path("set").mkdir()
    for at in range(5):
        Path(f"set/{at}.json").write_text(json.dumps(scenario_file(f"s{at}")))


@pytest.mark.usefixtures("workbench")
def test_a_benchmark_equals_one_process_though_a_node_is_lost(cluster: Any) -> None:
    write_scenarios()
    Path("agent").mkdir()
    Path("agent/main.py").write_text(HANG.format(signs=os.getcwd()) + AGENT)
    sources = ["set", "two_turns"]
    program = shlex.join([sys.executable, "agent/main.py"])
    flags = ["--agent-cmd", program, "--thinking", "fixed", "--seeds", "2"]
    command("bench", *sources, *flags, "--out", "alone", exits=1)

    with losing_a_node(cluster, "set", "agent", "plugins"):
        result = ss.ray.bench(sources, out="spread", flags=flags, shards=4)
    assert contents("spread") == contents("alone")
    assert result.exit_code == 1 and not Path("spread.shards").exists()
    assert sorted(os.listdir("spread")) == sorted(os.listdir("alone"))


def write_suites() -> list[str]:
    """Conversations: in YAML on a linked pack in Python, by id and by path, and of tau2-bench."""
    shutil.copytree(ROOT / "tests/python/packs/desk", "desk")
    shutil.copytree(ROOT / "tests/e2e/tau2/data", "tau2")
    Path("desk/shop.py").rename("desk/parts.py")
    Path("desk/shop.py").write_text(
        "import parts\nregister_scenarios = parts.register\n",
    )
    parts = Path("desk/parts.py")
    parts.write_text(
        parts.read_text().replace("def register_scenarios", "def register")
    )
    command("install", "--link", "desk")
    command("new", "diary", "--lang", "yaml")
    return ["desk#move-1", "diary/diary.yaml#lunch", "tau2/domains/retail"]


def test_suites_and_packs_without_rust_reach_the_nodes(cluster: Any) -> None:
    sources, flags = write_suites(), ["--oracle", "--runs", "2"]
    command("bench", *sources, *flags, "--out", "alone")
    result = ss.ray.bench(sources, out="spread", flags=flags, shards=3)
    assert result.exit_code == 0
    alone, spread = contents("alone"), contents("spread")
    assert len(alone["rows"]) == 10
    assert {**spread, "manifest": None} == {**alone, "manifest": None}


def test_a_programs_own_pack_reaches_the_nodes(cluster: Any) -> None:
    def register(registry: Any) -> None:
        def greet(stage: Any) -> None:
            """Say hello."""
            stage.schedule(stage.add(UserInterface).send_message_to_agent, "Hi.")
            stage.must_say("hello")

        registry.scenario(greet)

    env = ss.Environment("greet", plugins=register)
    assert ss.ray.evaluate(env, lambda _: "Hello.").counts["pass"] == 1


def test_conversations_are_played_on_the_nodes(cluster: Any) -> None:
    def agent(observation: ss.Observation) -> ss.ActionLike:
        if observation.tool_results:
            return "The address is changed. Its total is 87.75."
        if "2 Königsallee" in observation.task:
            moved = {"order_id": "1041", "address": "2 Königsallee"}
            return ss.ToolCall("Desk__change_address", moved)
        return "What is your new address?"

    env = ss.Environment(write_suites()[:2], plugins="plugins", max_steps=8)
    alone = ss.evaluate(env, agent, out="alone")
    spread = ss.ray.evaluate(env, agent, out="spread")
    assert contents("spread") == contents("alone")
    assert spread.success_rate == alone.success_rate == 0.5


@pytest.mark.usefixtures("workbench")
def test_rollouts_equal_one_process_though_a_node_is_lost(cluster: Any) -> None:
    write_scenarios()
    Path("files").mkdir()
    Path("files/word").write_text("one")
    hang = HANG.format(signs=os.getcwd())

    def agent(observation: ss.Observation) -> ss.ActionLike:
        exec(f"{hang}\nhang()", {})  # noqa: S102
        match observation.task, observation.tool_results:
            case "Say yes.", _:
                return "yes"
            case "Write one", []:
                return ss.ToolCall("Notebook__read_supplied", {"path": "word"})
            case _, []:
                return ss.ToolCall("Notebook__write", {"text": "two"})
            case _, [result] if result.content == "one":
                return ss.ToolCall("Notebook__write", {"text": result.content})
        return "Done"

    env = ss.Environment(["set", "two_turns"], files="files", dense_reward=True)
    alone = ss.evaluate(env, agent, seeds=[1, 2], out="alone")
    with losing_a_node(cluster, "set", "files", "plugins"):
        spread = ss.ray.evaluate(env, agent, seeds=[1, 2], out="spread")
    assert contents("spread") == contents("alone")
    assert (spread.success_rate, spread.mean_reward) == (1, alone.mean_reward)
    assert not env.step(spread.trajectories[-1].states[0], ss.Action(wait=1)).done


def test_a_benchmark_that_is_cut_short_goes_on(cluster: Any) -> None:
    def interrupt(done: int, total: int) -> None:
        raise KeyboardInterrupt

    how = {"out": "run", "flags": ["--oracle", "--runs", "3"]}
    with pytest.raises(KeyboardInterrupt):
        ss.ray.bench("inbox_triage", shards=3, progress_callback=interrupt, **how)
    row = next(Path("run.shards").glob("*/results.jsonl")).read_text()
    with pytest.raises(ss.SetupError, match="in 3 shards, and this one has 2"):
        ss.ray.bench("inbox_triage", shards=2, **how)
    Path("run.shards/notes.txt").touch()
    with pytest.raises(ss.SetupError, match="notes.txt is in the way"):
        ss.ray.bench("inbox_triage", **how)
    Path("run.shards/notes.txt").unlink()
    assert len(ss.ray.bench("inbox_triage", **how).nodes) == 3
    # Its wall-clock times show that it was not played again.
    assert row in Path("run/results.jsonl").read_text()


# The third episode hangs on the doomed node, once the first two are safe at home. It never goes on,
# because a removed node's processes outlive it for a moment.
HANG_LATER = """
import pathlib, sys, time
signs = pathlib.Path({signs!r})
def hang():
    with open(signs / "starts", "a") as starts:
        starts.write("x")
    rows = signs / "run.shards/1-of-1/results.jsonl"
    if (signs / "starts").read_text() == "xxx":
        while not rows.exists() or len(rows.read_text().splitlines()) < 2:
            time.sleep(0.05)
        (signs / "busy").touch()
        sys.stdin.read()
"""


def test_a_lost_shard_goes_on_where_it_was(cluster: Any) -> None:
    import ray

    write_scenarios()
    Path("main.py").write_text(HANG_LATER.format(signs=os.getcwd()) + AGENT)
    flags = ["--agent-cmd", shlex.join([sys.executable, "main.py"]), "--jobs", "1"]
    busy = os.path.abspath("busy")

    @ray.remote(num_cpus=1)
    class Occupant:
        """Keeps the steady node's one CPU until the other node is about to be lost."""

        def wait(self, path: str) -> None:
            while not os.path.exists(path):
                time.sleep(0.05)

        def leave(self) -> None:
            ray.actor.exit_actor()

    occupant = Occupant.remote()
    ray.get(occupant.wait.remote(os.getcwd()))
    occupant.wait.remote(busy)
    occupant.leave.remote()
    with losing_a_node(cluster):
        assert ss.ray.bench("set", out="run", flags=flags, shards=1).exit_code == 0
    assert Path("starts").read_text() == "x" * 6
    assert command("judge", "run").count("PASS") == 5


def test_rollouts_that_are_cut_short_go_on(cluster: Any) -> None:
    def interrupt(done: int, total: int) -> None:
        raise KeyboardInterrupt

    def agent(_: ss.Observation) -> str:
        return "yes"

    env, how = ss.Environment(scenario_file("a")), {"seeds": range(9), "out": "run"}
    with pytest.raises(KeyboardInterrupt):
        ss.ray.evaluate(env, agent, progress_callback=interrupt, **how)
    assert len(Path("run/results.jsonl").read_text().splitlines()) == 1
    assert ss.ray.evaluate(env, agent, **how).counts == {"pass": 9}
    assert len(Path("run/results.jsonl").read_text().splitlines()) == 9


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--oracel"], "--oracle"),
        (["--oracle", "--max-cost=1"], "each shard would spend"),
        ([], "on a node: no agent is named"),
    ],
)
def test_bad_flags_are_refused(cluster: Any, flags: list[str], advice: str) -> None:
    with pytest.raises(ss.SetupError, match=advice):
        ss.ray.bench("inbox_triage", out="run", flags=flags)


def test_the_page_on_ray(cluster: Any) -> None:
    (line,) = blocks("guides/training.md", "console")
    assert "100.0%" in python(*shlex.split(line.removeprefix("$ python")))
    code = [it for it in blocks("guides/training.md", "python") if "ss.ray." in it]
    assert "runs/noop" in python("-c", "\n".join(code))

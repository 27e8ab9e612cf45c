"""Packs in Python, through the command, with no cargo on the path."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundstage as ss
import standard_handles
from test_doors import serving

PACKS = Path(__file__).with_name("packs")


@pytest.fixture(autouse=True)
def _no_cargo(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))


def command(line, *more, code=0, feed=(), **variables):
    ran = subprocess.run(
        [sys.executable, "-m", "soundstage", *line.split(), *more],
        input="".join(json.dumps(it) + "\n" for it in feed),
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.returncode == code, ran.stdout + ran.stderr
    return ran


def printed(line, *more, **options):
    return json.loads(command(line, *more, "--json", **options).stdout.splitlines()[-1])


def drop(name, text):
    Path("plugins").mkdir(exist_ok=True)
    Path("plugins", name).write_text(text)


def answering(model_server, answer):
    model_server.reply = lambda _, request: {
        "choices": [{"message": {"role": "assistant", "content": answer(request)}}]
    }
    return f"--endpoint {model_server.address}/v1"


def call(tool, **args):
    return {"call": tool, "args": args}


def test_a_support_desk_with_thirty_tasks_from_a_spreadsheet():
    command("install", PACKS / "desk")
    assert len(printed("list --tags refund")) == 6
    assert command("check --strict").stdout.count("ok ") == 30
    assert printed("bench desk --oracle")["runs"][0]["overall"]["pass"] == 30

    def refund(*items):
        return call("Desk__refund_items", order_id="1040", items=items)

    done = {"say": "I have refunded $40.50."}
    script = [
        {"say": "Which order is it?"},
        refund("rug", "sofa"),
        refund("rug"),
        refund("lamp"),
        done,
    ]
    assert (
        printed("play desk#refund-1 --export t.json", feed=script)["verdict"] == "pass"
    )
    outcome = printed("play desk#refund-1", feed=[refund("rug"), done], code=1)
    assert "Desk.orders.1040.refunded" in outcome["reasons"][0]

    for file in Path("plugins/desk").glob("*.[cym]*"):
        file.unlink()
    command("replay t.json")


def test_a_saved_file_is_used_at_once_and_noticed_by_resume():
    shutil.copytree(PACKS / "desk", "desk")
    command("install --link desk")
    bench = "bench desk --oracle --out run --resume"
    command(bench)
    source = Path("desk/shop.py")
    source.write_text(
        source.read_text().replace('status = "cancelled"', "status = 1 / 0")
    )
    (reason,) = printed("run desk#cancel-1 --oracle", code=3)["reasons"]
    assert "ZeroDivisionError" in reason and f'{source.resolve()}", line' in reason
    assert "\n    |   File " in command("run desk#cancel-1 --oracle", code=3).stdout
    assert "in cancel_order" in reason and "_server.py" not in reason
    assert printed(bench, code=3)["runs"][0]["overall"]["error"] == 6


def test_a_package_is_a_pack_when_dropped_and_when_installed():
    ids = ["polite_reply", "standup", "urgent_email"]
    shutil.copytree(PACKS / "mail/my_scenarios", "site/my_scenarios")
    about = Path("site/my_scenarios-0.1.0.dist-info")
    about.mkdir()
    (about / "METADATA").write_text("Name: my-scenarios\nVersion: 0.1.0\n")
    point = (
        (PACKS / "mail/pyproject.toml").read_text().splitlines()[-1].replace('"', "")
    )
    (about / "entry_points.txt").write_text(f"[soundstage.packs]\n{point}\n")

    for flags, variables in [("--plugins site", {}), ("", {"PYTHONPATH": "site"})]:
        (pack,) = printed(f"packs {flags}", **variables)
        assert (pack["version"], sorted(pack["components"])) == ("0.1.0", ids)
        reports = printed(f"check {flags}", **variables)
        assert [it["ok"] for it in reports] == [True] * 3
        command(f"run urgent_email --agent noop {flags}", code=1, **variables)


def test_a_procedure_with_a_nested_agent_is_swept(model_server):
    shutil.copytree(PACKS / "extraction", "plugins")
    endpoint = answering(
        model_server,
        lambda it: (
            it["messages"][-1]["content"].split()[-1]
            if it["model"] == "large"
            else "Oslo"
        ),
    )
    command(f"experiment run plugins/sweep.yaml {endpoint} --out run", code=1)
    rows = [
        json.loads(line) for line in Path("run/results.jsonl").read_text().splitlines()
    ]
    assert sorted(row["verdict"] for row in rows) == ["fail", "fail", "pass", "pass"]
    assert "accuracy_mean" in command("report run").stdout
    wrong = f"experiment run plugins/sweep.yaml {endpoint} --set temperature=3"
    assert "from 0 to 2" in command(wrong, code=2).stderr


def test_a_societys_modules_are_found_by_the_scan_and_run(model_server):
    shutil.copytree(PACKS / "society", ".", dirs_exist_ok=True)
    with serving("serve", "--workspace", ".") as request:
        found = request("/api/v1/custom/scan", {"workspace_path": os.getcwd()})
        assert (found["agents_found"], found["envs_found"], found["errors"]) == (
            1,
            1,
            [],
        )
        assert request("/api/v1/custom/test", {"workspace_path": os.getcwd()})[
            "success"
        ]
    endpoint = answering(model_server, lambda _: "It was splendid.")
    command(f"society run --config society.yaml --steps steps.yaml -m m {endpoint}")
    assert any(
        "splendid" in it.read_text() for it in Path("runs/society").glob("**/ask*")
    )


def test_every_other_component(model_server):
    drop("parts.py", (PACKS / "parts.py").read_text())
    assert printed("packs")[0]["needs"] == [{"env": "OVEN_KEY"}]
    command("check cake slow_cake")
    outcome = printed(
        f"run cake --agent baker -m m {answering(model_server, lambda _: '3')}"
    )
    assert {"baked", "few_calls"} <= {
        it["name"].split(".")[-1].split(": ")[-1] for it in outcome["criteria"]
    }
    assert (
        "must be a whole number"
        in command("run cake -o --config", '{"minutes": "x"}', code=2).stderr
    )

    burnt = call("Oven__bake", minutes=61, tell="ana@example.org")
    sent = call("EmailClientV2__list_emails", folder_name="SENT")
    lines = command(
        "play cake", feed=[burnt, sent, call("Oven__bake", minutes=59)], code=1
    ).stdout
    _, refused, listed, last, _ = map(json.loads, lines.splitlines())
    assert (refused["error"], listed["result"]["emails"], last["done"]) == (
        "it would burn",
        [],
        True,
    )

    Path("a.recipes").write_text("Hello!\n5\n7\n")
    assert printed("bench a.recipes --oracle")["runs"][0]["overall"]["pass"] == 2
    lines = command(
        "play a.recipes#7", feed=[call("Oven__bake", minutes=7), {"say": "Done."}]
    ).stdout
    assert "Hello! 7 minutes." in lines and "Bye." in lines


APP = """
import datetime, os, random, socket, time, uuid
from dataclasses import dataclass, field
from soundstage.pack import *
from soundstage.pack.apps import UserInterface
SEEN = []

@dataclass
class Box:
    "A box."
    things: list[str] = field(default_factory=list)

    {mark}
    def put(self, thing: str) -> str:
        "Put something in."
        self.things.append(thing)
        return str({result})

def boxing(stage: Stage) -> None:
    "Put a cat in."
    task = stage.schedule(stage.add(UserInterface).send_message_to_agent, "Put a cat in.")
    stage.oracle(stage.add(Box).put, "cat").depends_on(task)

def register_scenarios(registry):
    registry.app(Box)
    registry.scenario(boxing)
"""


def drop_app(result, mark="@tool(write=True)"):
    drop("box.py", APP.format(result=result, mark=mark))


@pytest.mark.parametrize(
    "result",
    [
        "time.time()",
        "datetime.date.today()",
        "uuid.uuid4()",
        "random.random()",
        "SEEN.append(1) or len(SEEN)",
    ],
)
def test_check_catches_the_real_clock_chance_and_global_state(result):
    drop_app(result)
    (report,) = printed("check", code=1)
    assert "determinism" in [finding["check"] for finding in report["findings"]]


def test_a_write_that_is_not_marked_is_an_error():
    drop_app("1", mark="")
    assert "@tool(write=True)" in printed("run boxing --oracle", code=3)["reasons"][0]


def test_it_is_confined_and_what_it_prints_is_no_result():
    Path("secret.txt").write_text("hunter2")
    for attempt, cure in [
        (f"open({os.path.abspath('secret.txt')!r}).read()", "--allow-read"),
        ("socket.socket()", "--allow-net"),
    ]:
        drop_app(attempt)
        assert cure in printed("run boxing --oracle", code=3)["reasons"][0]
    drop_app("print('aloud') or os.environ.get('MY_KEY')")
    ran = command("run boxing --oracle", MY_KEY="hunter2")
    assert (
        "aloud" in ran.stderr
        and "aloud" not in ran.stdout
        and "hunter2" not in ran.stdout
    )


@pytest.mark.parametrize(
    "result", ["os._exit(7)", "time.sleep(99)", "[b'x' * 2**30, time.sleep(99)]"]
)
def test_a_crash_a_hang_or_greed_costs_one_episode(result):
    drop_app(result)
    limits = "--pack-memory 500 --pack-timeout " + ("60" if "2**30" in result else "5")
    report = printed(f"bench boxing my_custom_scenario --oracle {limits}", code=3)
    assert [report["runs"][0]["overall"][it] for it in ("pass", "error")] == [1, 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import datetime,", "import nowhere,", "No module named 'nowhere'"),
        ("SEEN = []", "SEEN = [", "line 6"),
        (
            "def register_scenarios",
            "def register_scenario",
            "defines no `register_scenarios",
        ),
        ('"Put something in."', "", "needs a docstring"),
        ("thing: str", "thing", "needs a type"),
        ("thing: str", "thing: complex", "no form in JSON"),
    ],
)
def test_packs_says_what_is_wrong(old, new, message):
    drop("box.py", APP.format(result=1, mark="").replace(old, new))
    (pack,) = printed("packs")
    assert pack["status"] == "rejected" and message in pack["error"]


def test_packs_says_what_to_install():
    drop_app("1")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    for python, cure in [
        ("bare/bin/python", "-m pip install"),
        ("no-such", "Python 3.10 or later"),
    ]:
        assert cure in printed("packs", SOUNDSTAGE_PYTHON=python)[0]["error"]


def test_a_module_takes_its_neighbours_and_data_along_and_nothing_else():
    drop(
        "calendar.py",
        APP.format(
            result="helper.WORD + open('word.json').read()", mark="@tool(write=True)"
        )
        + "import helper",
    )
    drop("helper.py", "import soundstage.pack\nWORD = 'one'")
    drop("word.json", "2")
    drop("unrelated.txt", "")
    assert [it["status"] for it in printed("packs")] == ["loaded"]
    assert '"one2"' in command("run boxing --oracle").stdout
    drop("helper.py", "import os\nWORD = str(sorted(os.listdir()))")
    assert (
        "['calendar.py', 'helper.py', 'word.json']"
        in command("play boxing", feed=[call("Box__put", thing="cat")]).stdout
    )


@pytest.mark.parametrize("kind", ["scenario", "agent", "env", "experiment"])
def test_a_scaffold_passes_its_tests(kind):
    command(f"new my-demo --lang python --kind {kind}")
    subprocess.run([sys.executable, "-m", "pytest", "-q", "my-demo"], check=True)
    command("install my-demo")
    assert printed("packs")[0]["name"] == "my_demo"


def test_mypy_checks_an_authors_code():
    templates = Path(__file__).parents[2] / "host/cli/templates/python"
    good = [*templates.glob("*/*.py"), *PACKS.glob("**/*.py")]
    good = [file for file in good if file.parent.name != "my_scenarios"]
    Path("wrong.py").write_text(
        (PACKS / "parts.py")
        .read_text()
        .replace("oven.bake, minutes)", "oven.bake, 'x')")
    )
    mypy = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "wrong.py",
        PACKS / "mail/my_scenarios",
        *good,
    ]
    lines = subprocess.run(
        mypy, capture_output=True, text=True, check=False
    ).stdout.splitlines()
    assert [line.split(":")[0] for line in lines if ": error" in line] == [
        "wrong.py"
    ] * 2, lines


def test_the_standard_handles_are_those_of_the_apps():
    written = Path(ss.__file__).with_name("pack") / "apps.py"
    assert ast.dump(ast.parse(written.read_text())) == ast.dump(
        ast.parse(standard_handles.source())
    )


@pytest.mark.parametrize(
    "page", ["README.md", "docs/start/your-own-world.md", "docs/guides/python-packs.md"]
)
def test_the_manual(page):
    """A block with a title is a file, or its next part. A `shell` block needs the package."""
    text = (Path(__file__).parents[2] / page).read_text()
    blocks = re.findall(
        r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', text, re.DOTALL | re.MULTILINE
    )
    script = 'soundstage() { python -m soundstage "$@"; }\n'
    assert any(language == "shell" for language, _, _ in blocks)
    for language, title, body in blocks:
        if title:
            Path(title).parent.mkdir(exist_ok=True)
            with open(title, "a") as file:
                file.write(body)
        elif language == "shell":
            subprocess.run(["/bin/bash", "-ec", script + body], check=True)
    if files := list(Path("plugins").glob("*.py")):
        subprocess.run([sys.executable, "-m", "mypy", "--strict", *files], check=True)

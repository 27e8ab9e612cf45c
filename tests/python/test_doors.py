"""One script through every door gives one trace and one outcome."""

import contextlib
import gzip
import json
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest
import soundstage as ss
from support import scenario_file

COMMAND = [sys.executable, "-m", "soundstage"]
ID = "one_script"
ADD = "CalendarApp__add_calendar_event"
MEETING = {
    "title": "Standup",
    "start_datetime": "2024-01-22 09:00:00",
    "end_datetime": "2024-01-22 09:30:00",
}
ANSWER = {
    "call": "AgentUserInterface__send_message_to_user",
    "args": {"content": "yes"},
}
READS = [{"call": "CalendarApp__get_all_tags", "args": {}}] * 20
SCRIPT = [
    *READS,
    {"call": ADD, "args": MEETING},
    {"call": "CalendarApp__book", "args": MEETING},
    {"call": "CalendarApp__expert_agent", "args": {"task": "List the tags."}},
    {"call": "CalendarApp__get_calendar_event", "args": {"event": 7}},
    {"call": "CalendarApp__get_calendar_event", "args": {"event_id": "none"}},
    {"wait": 2.5},
    {"wait": "notification"},
    ANSWER,
]


@pytest.fixture(autouse=True)
def _scenario():
    """The oracle books a meeting and says "yes". An email comes at 100 s, and the end at 300 s."""
    file = scenario_file(ID, apps=[{"name": "CalendarApp"}, {"name": "EmailClientV2"}])

    def event(kind, id, app, tool, args, seconds):
        args = [
            {"name": name, "value": value, "value_type": "str"}
            for name, value in args.items()
        ]
        return {
            "class_name": "OracleEvent" if kind == "AGENT" else "Event",
            "event_type": kind,
            "event_id": id,
            "dependencies": ["USER"],
            "event_relative_time": seconds,
            "action": {"app": app, "function": tool, "args": args},
        }

    email = {"sender": "a@b.example", "subject": "Hi", "content": "Hello"}
    file["events"] += [
        event("AGENT", "book", "CalendarApp", "add_calendar_event", MEETING, 1),
        event("ENV", "email", "EmailClientV2", "send_email_to_user_only", email, 100),
    ]
    file["events"][1]["dependencies"] = ["book"]
    file["metadata"]["definition"]["duration"] = 300
    file["augmentation"] = {"tool_names_mapping": {ADD: "CalendarApp__book"}}
    Path("plugins").mkdir()
    Path("plugins/one_script.json").write_text(json.dumps(file))


def flags(options):
    """The command line's form of Python's options."""
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name.endswith("_model"):
            words += [
                flag,
                value.model,
                flag.replace("model", "endpoint"),
                value.endpoint,
            ]
        elif name.endswith("price"):
            words += [flag, ",".join(map(str, value))]
        else:
            words += [flag] if value is True else [flag, str(value)]
    return words


def run(*words, feed=""):
    ran = subprocess.run(
        [*COMMAND, *words], input=feed, capture_output=True, text=True, check=False
    )
    assert ran.returncode < 2 and "a worker was lost" not in ran.stderr, ran.stderr
    return [json.loads(line) for line in ran.stdout.splitlines()]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


@contextlib.contextmanager
def serving(*words):
    """Gives a function that makes a request."""
    line = [*COMMAND, *words, "--port", "0", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as server:
        try:
            told = json.loads(server.stdout.readline())
            address = "/".join(told["url"].split("/")[:3])
            headers = {"Content-Type": "application/json"}
            if told.get("token"):
                headers["Authorization"] = f"Bearer {told['token']}"
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def request(path, body=None):
                data = None if body is None else json.dumps(body).encode()
                with opener.open(
                    urllib.request.Request(address + path, data, headers)
                ) as reply:
                    return json.load(reply)

            yield request
        finally:
            server.kill()


def exported(path):
    return json.loads(Path(path).read_text())


def through_play(id, script, options):
    *_, outcome = run(
        "play", id, "--export", "play.json", *flags(options), feed=lines(script)
    )
    return exported("play.json"), outcome


def through_a_program(id, script, options):
    Path("script.jsonl").write_text(lines(script))
    agent = "import sys\nfor line, _ in zip(open('script.jsonl'), sys.stdin): print(end=line, flush=1)"
    Path("agent.py").write_text(agent)
    who = ["--agent-cmd", f"'{sys.executable}' agent.py", "--thinking-seconds", "0"]
    (outcome,) = run("run", id, "--json", "--export", "run.json", *who, *flags(options))
    return exported("run.json"), outcome


def seconds(line):
    return {} if line["wait"] == "notification" else {"seconds": line["wait"]}


def with_calls(script):
    """For the doors that speak only through a tool."""
    tool = "UserConversation__send_message_to_user"
    return [
        {"call": tool, "args": {"content": it["say"]}} if "say" in it else it
        for it in script
    ]


def through_serve(id, script, options):
    with serving("serve", id, "--export", "served", *flags(options)) as request:
        session = {"session_id": request("/reset", {})["metadata"]["session_id"]}
        for line in script:
            if "call" in line:
                action = {
                    "type": "call_tool",
                    "tool_name": line["call"],
                    "arguments": line["args"],
                }
            elif "say" in line:
                action = {"type": "say", "text": line["say"]}
            else:
                action = {"type": "wait", **seconds(line)}
            if request("/step", {**session, "action": action})["done"]:
                break
        last = request("/step", {**session, "action": {"type": "finish"}})[
            "observation"
        ]
    (file,) = Path("served").iterdir()
    told = {key: last[key] for key in ("verdict", "reasons", "truncated")}
    return json.loads(gzip.decompress(file.read_bytes())), {
        **told,
        "cost": last.get("cost"),
    }


def through_mcp(id, script, options):
    about = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}
    calls = [
        (it["call"], it["args"]) if "call" in it else ("wait", seconds(it))
        for it in with_calls(script)
    ]
    asked = [("initialize", hello)]
    asked += [("tools/call", {"name": name, "arguments": args}) for name, args in calls]
    feed = [
        {"jsonrpc": "2.0", "id": at, "method": method, "params": params}
        for at, (method, params) in enumerate(asked)
    ]
    run(
        "mcp",
        id,
        "--export",
        "mcp.json",
        "--out",
        "mcp",
        *flags(options),
        feed=lines(feed),
    )
    row = json.loads(Path("mcp/results.jsonl").read_text())
    told = ("verdict", "reasons", "steps", "calls", "malformed", "cost")
    return exported("mcp.json"), {key: row.get(key) for key in told}


def through_the_page(id, script, options):
    with serving("gui", *flags(options)) as request:
        episode = "/api/episodes/" + request("/api/episodes", {"scenario": id})["id"]

        def settled():
            while (status := request(episode))["queued"] or status["phase"] not in (
                "ready",
                "over",
            ):
                time.sleep(0.005)
            return status

        for line in [*with_calls(script), {}]:
            if settled()["phase"] == "over":
                break
            if "call" in line:
                order = {
                    "do": "call",
                    "caller": "agent",
                    "tool": line["call"],
                    "args": line["args"],
                }
            else:
                order = {"do": "wait", **seconds(line)} if line else {"do": "finish"}
            request(f"{episode}/orders", order)
        outcome = settled()["outcome"]
        return request(f"{episode}/trace"), outcome


def through_python(id, script, options):
    env = ss.Environment(id, **options)
    state, _ = env.reset()
    for line in script:
        action = (
            ss.ToolCall(line["call"], line["args"])
            if "call" in line
            else ss.Action(line.get("say"), wait=line.get("wait"))
        )
        state = (result := env.step(state, action)).next_state
        if result.done:
            break
    state.save_trace("python.json")
    return exported("python.json"), {
        **state.outcome.details,
        "truncated": result.truncated,
    }


def without_the_agent(trace):
    """Each door has its own name for its agent, and keeps its words in its own form."""
    del trace["metadata"]["simulation"]["agent_id"]
    del trace["soundstage"]["run"]["agent"]
    return trace


def through_every_door(script, truncated, id=ID, **options):
    trace, outcome = through_play(id, script, options)
    trace, expected = without_the_agent(trace), {**outcome, "truncated": truncated}
    for door in (
        through_a_program,
        through_serve,
        through_mcp,
        through_the_page,
        through_python,
    ):
        its_trace, told = door(id, script, options)
        assert without_the_agent(its_trace) == trace, door.__name__
        assert told == {key: expected.get(key) for key in told}, door.__name__
    return trace, outcome


def agents_calls(trace):
    return [
        it["action"]["function"]
        for it in trace["completed_events"]
        if it["event_type"] == "AGENT"
    ]


def test_without_noise():
    trace, outcome = through_every_door(SCRIPT, truncated=False)
    assert (outcome["verdict"], outcome["steps"], outcome["malformed"]) == (
        "pass",
        len(SCRIPT),
        3,
    )
    assert agents_calls(trace).count("get_all_tags") == len(READS)
    assert trace["completed_events"][-1]["event_time"] == 101


def test_with_noise():
    trace, outcome = through_every_door(SCRIPT, truncated=False, noise=True)
    assert outcome["verdict"] == "pass"
    assert 0 < agents_calls(trace).count("get_all_tags") < len(READS)


def test_at_the_limit_on_steps():
    _, outcome = through_every_door(SCRIPT, truncated=True, max_steps=3)
    assert (outcome["limit"], outcome["steps"]) == ("steps", 3)


def test_out_of_time():
    _, outcome = through_every_door([{"wait": 1000}, ANSWER], truncated=True)
    assert (outcome["limit"], outcome["steps"]) == ("duration", 1)


def test_with_experts_at_a_price(model_server):
    def expert(_, request):
        has_looked = len(request["messages"]) > 2
        name, args = (
            ("final_answer", {"answer": "None."})
            if has_looked
            else (READS[0]["call"], {})
        )
        text = f"Action: {json.dumps({'action': name, 'action_input': args})}"
        usage = {"prompt_tokens": 1000, "completion_tokens": 100}
        return {
            "choices": [{"message": {"role": "assistant", "content": text}}],
            "usage": usage,
        }

    model_server.reply = expert
    model = ss.ExpertModel("expert", endpoint=f"{model_server.address}/v1")
    options = {"a2a": 1.0, "a2a_model": model, "price": (1000, 0)}
    trace, outcome = through_every_door(SCRIPT[-8:], truncated=False, **options)
    assert agents_calls(trace) == ["get_all_tags", "send_message_to_user"]
    assert (outcome["tokens"]["input_tokens"], outcome["cost"]) == (2000, 2.0)


REFUND = [
    {"say": "What is your email?"},
    {"say": "I will refund the lamp and the rug of order 1042. Confirm?"},
    {"call": "Desk__refund_items", "args": {"order_id": "1042", "items": ["rug"]}},
    {"call": "Desk__refund_items", "args": {"order_id": "1042", "items": ["lamp"]}},
    {"say": "I have refunded $125.50."},
]


def test_a_conversation():
    trace, outcome = through_every_door(REFUND, truncated=False, id="support_refund")
    assert outcome["verdict"] == "pass"
    assert "ada@example.org" in json.dumps(trace["completed_events"])


def test_a_conversation_with_a_model_at_a_price(model_server):
    def customer(_, request):
        text = "Thanks. [END]" if "125" in request["messages"][-1]["content"] else "Do."
        return {
            "choices": [{"message": {"role": "assistant", "content": text}}],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
        }

    model_server.reply = customer
    model = ss.UserModel("customer", endpoint=f"{model_server.address}/v1")
    options = {"id": "support_refund", "user_model": model, "user_price": (1000, 0)}
    _, outcome = through_every_door(REFUND, truncated=False, **options)
    assert (outcome["verdict"], outcome["tokens"]) == ("pass", None)
    assert (outcome["user_tokens"]["input_tokens"], outcome["user_cost"]) == (3000, 3.0)

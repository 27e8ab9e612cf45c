"""The command and Python show a model the same conversation, and `export` writes that."""

import json
from pathlib import Path

import pytest
import soundstage as ss
from support import command, scenario_file

WAIT = "SystemApp__wait_for_notification"
SCRIPTS = {
    "tutorial_conditional_events": [
        [
            ("nothing", '{"a": 1}'),
            ("EmailClientV2__list_emails", '{"limit": '),
            (
                "EmailClientV2__send_email",
                '{"recipients": ["desk@hotel.example"], "subject": "Booking"}',
            ),
        ],
        [(WAIT, '{"timeout": 600}')],
        [(WAIT, '{"timeout": 5}')],
        "<think>Enough.</think>Done.",
    ],
    "support_refund": [
        "What is your email address?",
        [("Desk__refund_items", '{"order_id": "1042", "items": ["rug", "lamp"]}')],
        "I have refunded $125.50.",
    ],
}


def reply(script, request):
    step = sum(it["role"] == "assistant" for it in request["messages"])
    move = script[step]
    if isinstance(move, str):
        return {"choices": [{"message": {"role": "assistant", "content": move}}]}
    calls = [
        {
            "id": f"c{step}{place}",
            "type": "function",
            "function": {"name": name, "arguments": arguments},
        }
        for place, (name, arguments) in enumerate(move)
    ]
    message = {"role": "assistant", "content": "One moment.", "tool_calls": calls}
    return {"choices": [{"message": message}]}


@pytest.mark.parametrize("prompt", [None, "Be brief."])
@pytest.mark.parametrize("id", SCRIPTS)
def test_every_request_and_the_exported_line(model_server, id, prompt):
    sent, shown = [], []

    def serve(_, request):
        sent.append({key: request[key] for key in ("messages", "tools")})
        return reply(SCRIPTS[id], request)

    def agent(observation):
        shown.append(observation.to_openai())
        return ss.Action.from_openai(reply(SCRIPTS[id], shown[-1]))

    model_server.reply = serve
    flags = ["--model", "m", "--endpoint", model_server.model.endpoint]
    flags += ["--system-prompt", prompt] if prompt else []
    flags += ["--soft", "reject", "--out", "command"]
    command("bench", id, *flags, exits=int(id != "support_refund"))
    env = ss.Environment(id, system_prompt=prompt, thinking_seconds=1, soft="reject")
    (played,) = ss.evaluate(env, agent, out="python").trajectories
    assert shown == sent and len(sent) == len(SCRIPTS[id])
    assert ("Notification from" in str(sent)) == (id != "support_refund")

    lines = []
    for run in ("command", "python"):
        command("export", run, "--out", f"{run}.jsonl")
        lines.append(json.loads(Path(f"{run}.jsonl").read_text()))
    assert lines[0] == lines[1]
    assert (
        lines[0]["messages"][:-1] == played.states[-2].observation.to_chat()["messages"]
    )


def test_anthropics_shape(model_server):
    sent = []

    def serve(_, request):
        sent.append(request)
        return {"content": [{"type": "text", "text": "yes"}], "stop_reason": "end_turn"}

    model_server.reply = serve
    Path("a.json").write_text(json.dumps(scenario_file("a")))
    flags = ["--provider", "anthropic", "--endpoint", model_server.address]
    command(
        "run", "a.json", "--model", "m", *flags, "--model-arg", "cache_control=null"
    )
    shown = ss.Environment("a.json").reset()[0].observation.to_anthropic()
    assert shown == {key: sent[0][key] for key in ("system", "messages", "tools")}


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize(
    "id", [*SCRIPTS, "inbox_triage", "tutorial_event_graph", "tutorial_app"]
)
def test_the_oracles_actions_pass_under_the_rules_of_play(id, noise):
    env = ss.Environment(id, noise=noise, max_steps=30)
    for seed in range(5):
        state, _ = env.reset(seed=seed)
        while not state.done:
            state = env.step(state, state.oracle_action).next_state
        assert state.outcome.verdict == "pass", state.outcome.reasons


def test_and_so_they_do_in_every_family():
    listed = json.loads(command("list", "--tags", "training", "--json"))
    ids = [it["id"] for it in listed if it["id"].startswith("life_")]
    env = ss.Environment([ss.Scenario(id, {"difficulty": 4}) for id in ids])
    for index in range(len(env)):
        state, _ = env.reset(index, seed=1)
        for _ in range(100):
            if not state.done:
                state = env.step(state, state.oracle_action).next_state
        assert state.outcome.verdict == "pass", (ids[index], state.outcome.reasons)
    assert len(ids) >= 30

"""What a model does in a conversation, in a wait for a notification, and where a judge is wanted."""

import json
from typing import Any

import soundstage as ss

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TALK, WAIT, UNDECIDED = "support_refund", "tutorial_app", "multi_app_workflow"
FAIL = "support_address"
REWARDS = {TALK: 1.0, WAIT: 1.0, UNDECIDED: None, FAIL: 0.0}


def _oracles(id: str) -> list[ss.Action]:
    env, actions = ss.Environment(id), []
    state, _ = env.reset()
    while not state.done:
        actions.append(state.oracle_action)
        state = env.step(state, actions[-1]).next_state
    return actions


def _reworded(action: ss.Action) -> ss.Action:
    for call in action.tool_calls:
        if "content" in call.arguments:
            call.arguments["content"] = "In other words."
    return action


ACTIONS = {
    TALK: [ss.Action("What is your email address?"), *_oracles(TALK)],
    WAIT: _oracles(WAIT),
    UNDECIDED: list(map(_reworded, _oracles(UNDECIDED))),
    FAIL: [ss.Action("It is changed.")],
}


def shown(id: str) -> list[dict[str, Any]]:
    """The request before each of the actions."""
    env, requests = ss.Environment(id), []
    state, _ = env.reset()
    for action in ACTIONS[id]:
        requests.append(state.observation.to_openai())
        state = env.step(state, action).next_state
    assert state.done
    return requests


_BY_OPENING = {shown(id)[0]["messages"][-1]["content"]: id for id in ACTIONS}


def scenario_of(request: Any) -> str | None:
    return _BY_OPENING.get(request["messages"][1]["content"])


def respond(request: Any) -> Any:
    step = sum(it["role"] == "assistant" for it in request["messages"])
    id = scenario_of(request)
    action = ACTIONS[id][step] if id else ss.Action("It is done.")
    calls = [
        {
            "id": f"call_{step + 1}_{place}",
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for place, call in enumerate(action.tool_calls)
    ]
    message = {"role": "assistant", "content": action.text}
    choice = {
        "index": 0,
        "message": {**message, "tool_calls": calls} if calls else message,
        "finish_reason": "tool_calls" if calls else "stop",
    }
    return {
        "id": "reply",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [choice],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
    }


def assert_shown_as_the_command_would(requests: list[Any]) -> None:
    def gist(request: Any) -> Any:
        tools = [it["function"] for it in request["tools"]]
        return (
            [(it["role"], it.get("content") or "") for it in request["messages"]],
            [
                (it["name"], it["description"], [*it["parameters"]["properties"]])
                for it in tools
            ],
        )

    for id in ACTIONS:
        its = [gist(it) for it in requests if scenario_of(it) == id]
        assert its == list(map(gist, shown(id)))
    assert "ada@example.org" in str(requests) and "Notification from" in str(requests)

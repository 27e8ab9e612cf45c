"""Tools and conversations in the shapes that model providers take."""

import json
import re
from pathlib import Path

import pytest
import soundstage as ss
from support import play, scenario_file


def tool(state: ss.State, ending: str) -> ss.Tool:
    return next(
        it for it in state.observation.available_tools if it.name.endswith(ending)
    )


def test_a_tool_tells_its_parameters_truly() -> None:
    forward = tool(ss.Environment("inbox_triage").reset()[0], "forward_email")
    assert [(it.name, it.type, it.required) for it in forward.parameters] == [
        ("email_id", "string", True),
        ("recipients", "array", False),
        ("folder_name", "string", False),
    ]
    named = {"name": forward.name, "description": forward.description}
    function = {**named, "parameters": forward.schema}
    assert forward.to_openai() == {"type": "function", "function": function}
    assert forward.to_openai_responses() == {
        "type": "function",
        **function,
        "strict": False,
    }
    assert forward.to_anthropic() == {**named, "input_schema": forward.schema}
    forward.to_anthropic()["input_schema"].clear()
    assert forward.schema["type"] == "object"


def test_a_name_that_providers_refuse_is_changed_and_still_works() -> None:
    app = {"name": "My contacts (é)", "class_name": "ContactsApp"}
    env = ss.Environment(scenario_file("a", apps=[app]))
    state, _ = env.reset()
    assert all(
        re.fullmatch(r"[\w-]{1,64}", it.name, re.ASCII)
        for it in state.observation.available_tools
    )
    call = ss.ToolCall(tool(state, "get_contacts").name)
    assert env.step(state, call).observation.tool_results[0].output["contacts"] == []


def test_an_openai_reply_goes_round() -> None:
    function = {
        "name": "AgentUserInterface__get_last_message_from_agent",
        "arguments": "{}",
    }
    calls = [{"id": "c1", "type": "function", "function": function}]
    message = {"role": "assistant", "content": None, "tool_calls": calls}
    reply = {
        "choices": [{"message": message, "finish_reason": "tool_calls"}],
        "usage": 7,
    }
    action = ss.Action.from_openai(reply)
    assert action.metadata == {"usage": 7, "finish_reason": "tool_calls"}

    env = ss.Environment(scenario_file("a"), system_prompt="Be brief.")
    result = play(
        env, action, ss.Action.from_openai({"role": "assistant", "content": "yes"})
    )
    assert result.reward == 1
    assert result.observation.to_openai()["messages"][2:] == [
        {**message, "content": ""},
        {"role": "tool", "tool_call_id": "c1", "content": "null"},
        {"role": "assistant", "content": "yes"},
    ]
    assert result.observation.messages[:2] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Say yes."},
    ]
    _, _, called, answer, _ = result.observation.to_chat()["messages"]
    assert called["tool_calls"][0]["function"] == {**function, "arguments": {}}
    assert answer["name"] == function["name"]


def test_an_anthropic_reply_goes_round() -> None:
    content = [
        {"type": "text", "text": "Let me see."},
        {"type": "tool_use", "id": "t1", "name": "nothing", "input": {"a": 1}},
    ]
    env = ss.Environment(scenario_file("a"), system_prompt="Be brief.")
    observation = play(env, ss.Action.from_anthropic({"content": content})).observation
    request = json.loads(json.dumps(observation.to_anthropic()))
    error = observation.tool_results[0].content
    failure = {
        "type": "tool_result",
        "tool_use_id": "t1",
        "is_error": True,
        "content": error,
    }
    assert request["system"].startswith("Be brief.\n\nYou start on ")
    assert request["messages"][0]["content"][0]["text"].endswith("\nSay yes.")
    assert request["messages"][1:] == [
        {"role": "assistant", "content": content},
        {"role": "user", "content": [failure]},
    ]


@pytest.mark.usefixtures("workbench")
def test_bytes_are_bytes_for_code_and_text_for_a_model() -> None:
    Path("files").mkdir()
    Path("files/text").write_bytes("é".encode())
    Path("files/blob").write_bytes(b"\xff\x00")
    calls = [
        ss.ToolCall("Notebook__read_supplied", {"path": it}) for it in ("text", "blob")
    ]
    text, blob = play(
        ss.Environment("desk", files="files"), calls
    ).observation.tool_results
    assert (text.content, blob.content) == ("é", "[2 bytes of binary data]")
    assert blob.output == b"\xff\x00"
    assert text.call_id != blob.call_id

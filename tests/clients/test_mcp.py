"""`mcp`, driven by the mcp package's own client."""

import asyncio
import json
import subprocess
from typing import Any

import pytest
from conftest import BINARY, Listen, run_example
from mcp import Client, StdioServerParameters


def overall() -> Any:
    report = subprocess.check_output([BINARY, "report", "runs/mcp", "--json"])
    return json.loads(report)["runs"][0]["overall"]


def test_the_example_in_the_manual() -> None:
    run_example("guides/agents.md", "mcp")
    assert overall()["pass"] == 1


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_episode_that_needs_a_wait(
    listen: Listen, transport: str, mode: str
) -> None:
    args = ["mcp", "tutorial_environment"]
    stdio = StdioServerParameters(command=str(BINARY), args=args)
    server = stdio if transport == "stdio" else listen(*args, "--http")

    async def play() -> None:
        async with Client(server, mode=mode) as client:
            assert (client.protocol_version >= "2026-07-28") == (mode == "auto")
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            hints = tools["EmailClientV2__list_emails"].annotations
            assert hints and hints.read_only_hint

            async def call(name: str, **arguments: object) -> Any:
                result = await client.call_tool(name, arguments)
                [block] = result.content
                assert block.type == "text"
                assert json.loads(block.text) == result.structured_content
                assert result.is_error == ("error" in result.structured_content)
                return result.structured_content

            assert "An invoice will come" in (await call("get_task"))["task"]
            assert (
                "missing argument"
                in (await call("EmailClientV2__forward_email"))["error"]
            )
            [news] = (await call("wait"))["notifications"]
            assert "billing@supplier.example" in news["text"]
            [email] = (await call("EmailClientV2__search_emails", query="1042"))[
                "result"
            ]
            to = ["accounts@company.com"]
            await call(
                "EmailClientV2__forward_email",
                email_id=email["email_id"],
                recipients=to,
            )
            assert (await call("finish"))["verdict"] == "pass"

    asyncio.run(play())
    assert overall()["pass"] == 1


def test_a_pack_that_crashes_is_an_error() -> None:
    server = StdioServerParameters(command=str(BINARY), args=["mcp", "troupe_crash"])

    async def play() -> None:
        async with Client(server) as client:
            result = await client.call_tool("finish")
            assert result.is_error and result.structured_content["verdict"] == "error"

    asyncio.run(play())
    assert overall()["error"] == 1

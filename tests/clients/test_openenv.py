"""`serve`, driven by the openenv package's own clients."""

import asyncio
import resource

import pytest
from conftest import BOOK, MEETING, Listen, run_example
from openenv.cli._validation import validate_running_environment
from openenv.core.env_server.mcp_types import CallToolAction, ToolErrorType
from openenv.core.generic_client import GenericEnvClient
from openenv.core.mcp_client import MCPToolClient

SCENARIO = "my_custom_scenario"
FINISH = {"type": "finish"}


def test_the_example_in_the_manual(listen: Listen) -> None:
    run_example("guides/training.md", "openenv", listen("serve"))


def test_openenvs_conformance_check_passes(listen: Listen) -> None:
    report = validate_running_environment(listen("serve"), timeout_s=120)
    assert report["criteria"]
    assert [
        criterion for criterion in report["criteria"] if not criterion["passed"]
    ] == []


def test_a_thousand_clients_at_once(listen: Listen) -> None:
    url = listen("serve", SCENARIO, "--max-sessions", "1000")
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )

    async def play(number: int, all_have_acted: asyncio.Barrier) -> float | None:
        async with GenericEnvClient(
            url, connect_timeout_s=300, message_timeout_s=300
        ) as env:
            await env.reset(episode_id=str(number))
            meeting = MEETING if number % 2 else {**MEETING, "title": "Lunch"}
            await env.step(CallToolAction(tool_name=BOOK, arguments=meeting))
            await all_have_acted.wait()
            assert (await env.state())["episode_id"] == str(number)
            reward: float | None = (await env.step(FINISH)).reward
            return reward

    async def play_all() -> list[float | None]:
        barrier = asyncio.Barrier(1000)
        return await asyncio.gather(*(play(number, barrier) for number in range(1000)))

    assert asyncio.run(play_all()) == [number % 2 for number in range(1000)]


def test_refusals_are_exceptions(listen: Listen) -> None:
    url = listen("serve", SCENARIO, "--max-sessions", "1")
    with GenericEnvClient(url).sync() as first:
        with pytest.raises(
            RuntimeError, match=f"did you mean `{SCENARIO}`.*VALIDATION_ERROR"
        ):
            first.reset(scenario="my_scenario")
        first.reset()
        is_full = pytest.raises(RuntimeError, match="CAPACITY_REACHED")
        with GenericEnvClient(url).sync() as second, is_full:
            second.reset()


@pytest.mark.parametrize("scenario", ["troupe_crash", "troupe_hang"])
def test_a_broken_pack_gives_no_reward_and_spares_the_others(
    listen: Listen, scenario: str
) -> None:
    url = listen("serve", "--workers", "1", "--pack-timeout", "4")
    pinging = GenericEnvClient(
        url, websocket_ping_interval_s=0.2, websocket_ping_timeout_s=3
    )
    with GenericEnvClient(url).sync() as bystander, pinging.sync() as culprit:
        bystander.reset(scenario=SCENARIO)
        bystander.step(CallToolAction(tool_name=BOOK, arguments=MEETING))
        culprit.reset(scenario=scenario)
        last = culprit.step(FINISH)
        assert (last.done, last.reward, last.observation["verdict"]) == (
            True,
            None,
            "error",
        )
        assert bystander.step(FINISH).reward == 1


def test_the_token_goes_in_a_header_or_in_the_address(listen: Listen) -> None:
    url = listen("serve", SCENARIO, "--token", "sesame")
    with pytest.raises(ConnectionError, match="401"), GenericEnvClient(url).sync():
        pass
    for client in (
        GenericEnvClient(url, headers={"Authorization": "Bearer sesame"}),
        GenericEnvClient(url.replace("://", "://me:sesame@")),
    ):
        with client.sync() as env:
            assert "calendar" in env.reset().observation["task"]


def test_the_tool_client(listen: Listen) -> None:
    url = listen("serve", SCENARIO)

    async def play() -> None:
        async with MCPToolClient(url) as env:
            assert BOOK in [tool.name for tool in await env.list_tools()]
            with pytest.raises(RuntimeError, match="no tool `fly`"):
                await env.call_tool("fly")
            event_id = await env.call_tool(BOOK, **MEETING)
            event = await env.call_tool(
                "CalendarApp__get_calendar_event", event_id=event_id
            )
            assert event["title"] == MEETING["title"]

            refused = await env.step(
                CallToolAction(tool_name=BOOK, arguments={"title": 1})
            )
            assert refused.observation.error.error_type == ToolErrorType.INVALID_ARGS
            answer = {"content": "Booked."}
            tool = "AgentUserInterface__send_message_to_user"
            assert (
                await env.step(CallToolAction(tool_name=tool, arguments=answer))
            ).reward == 1

    asyncio.run(play())

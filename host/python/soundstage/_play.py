"""An episode as every trainer's adapter plays it: messages in, an action out, one reward at the end."""

from __future__ import annotations

import copy
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from .actions import Action
from .environment import Environment, check_seed
from .errors import SetupError
from .evaluation import DEFAULT_MAX_STEPS
from .observation import Message
from .state import State

Patterns = str | Iterable[str] | None


def tasks(env: Environment, seeds: Iterable[int | None]) -> list[dict[str, Any]]:
    """Each scenario with each seed, as plain data."""
    rows = [
        {"scenario": scenario.id, "task_index": index, "seed": seed}
        for seed in map(check_seed, seeds)
        for index, scenario in enumerate(env.scenarios)
    ]
    if not rows:
        raise SetupError("there is nothing to play; give at least one seed")
    return rows


def name(task: dict[str, Any]) -> str:
    return str(task["scenario"] if task["seed"] is None else f"{task['scenario']}/{task['seed']}")


def patterns(tools: Patterns) -> tuple[str, ...] | None:
    return None if tools is None else (tools,) if isinstance(tools, str) else tuple(tools)


def offered(shown: dict[str, Any], wanted: tuple[str, ...] | None) -> list[dict[str, Any]]:
    """Those of a conversation's tools that match."""
    tools = {tool["function"]["name"]: tool for tool in shown.get("tools", ())}
    if wanted is None:
        return list(tools.values())
    kept = [tool for it, tool in tools.items() if any(fnmatchcase(it, each) for each in wanted)]
    if wanted and not kept:
        raise SetupError(f"tools={list(wanted)} matches no tool; there are {', '.join(tools)}")
    return kept


def since_reply(messages: list[Message]) -> list[Message]:
    """All that follows the model's last reply."""
    replies = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
    return messages[replies[-1] + 1 :] if replies else messages


@dataclass(frozen=True, slots=True)
class Play:
    env: Environment
    state: State
    earned: float | None = 0.0

    @classmethod
    def of(cls, env: Environment, state: State) -> Play:
        env = copy.copy(env)
        env.max_steps = env.max_steps or DEFAULT_MAX_STEPS
        return cls(env, state)

    def step(self, action: Action) -> Play:
        result = self.env.step(self.state, action)
        is_scored = self.earned is not None and result.rewards.is_scored
        earned = (self.earned or 0.0) + result.reward if is_scored else None
        return replace(self, state=result.next_state, earned=earned)

    def end(self) -> Play:
        """Judges it as it stands."""
        return self if self.state.done else self.step(Action())

    def result(self) -> dict[str, Any]:
        ended = self.end()
        outcome = ended.state.outcome
        assert outcome is not None
        return {"reward": ended.earned, "verdict": outcome.verdict, "reasons": [*outcome.reasons]}


Ask = Callable[[list[Message], list[dict[str, Any]]], Awaitable[Action | None]]
"""Of the new messages and the tools, in OpenAI's shapes. None if the model can say no more."""


async def converse(
    env: Environment,
    task: dict[str, Any],
    tools: Patterns,
    ask: Ask,
    keep: Callable[[dict[str, Any]], object],
) -> None:
    """Plays a task with a library's own client, and has the `Play.result` kept.

    A library's time limit is a cancellation, after which it still wants a score.
    """
    import asyncio

    play = Play.of(env, (await env.areset(task["task_index"], seed=task["seed"]))[0])
    try:
        while not play.state.done:
            shown = play.state.observation.to_openai()
            action = await ask(since_reply(shown["messages"]), offered(shown, patterns(tools)))
            play = await asyncio.to_thread(play.step, action or Action())
    except asyncio.CancelledError:
        keep(play.result())
        raise
    keep(play.result())

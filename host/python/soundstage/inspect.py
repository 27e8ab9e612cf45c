"""An environment as a task of Inspect."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model, messages_from_openai
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from ._play import Patterns, converse, name, patterns, tasks
from .actions import Action, ToolCall
from .environment import Environment

__all__ = ["task"]

#: Where a sample's store has the `reward`, the `verdict` and the `reasons`.
RESULT = "soundstage"
CUT_SHORT = ("max_tokens", "model_length", "content_filter")


def task(
    env: Environment,
    seeds: Iterable[int | None] = (None,),
    *,
    tools: Patterns = None,
    **options: Any,
) -> Task:
    """A sample for each scenario with each seed. `tools` are names or patterns of the only tools to
    show, and `options` go to `Task`."""
    samples = [
        Sample(name(it), id=f"{place + 1}:{name(it)}", metadata=it)
        for place, it in enumerate(tasks(env, seeds))
    ]
    shown = patterns(tools)

    @solver(name="soundstage_episode")
    def episode() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            await _play(env, shown, state)
            return state

        return solve

    return Task(samples, solver=episode(), scorer=reward(), **{"name": "soundstage", **options})


async def _play(env: Environment, tools: Patterns, state: TaskState) -> None:
    limits: list[LimitExceededError] = []

    async def ask(news: list[Any], offered: list[dict[str, Any]]) -> Action | None:
        try:
            state.messages.extend(await messages_from_openai(news))
            infos = [ToolInfo.model_validate(tool["function"]) for tool in offered]
            state.output = output = await get_model().generate(state.messages, infos)
            state.messages.append(output.message)
        except LimitExceededError as limit:
            limits.append(limit)
            return None
        if output.stop_reason in CUT_SHORT:
            return None
        # Inspect keeps only its complaint about arguments that are no JSON, and that is none either.
        calls = [
            ToolCall(call.function, call.parse_error or call.arguments, call.id)
            for call in output.message.tool_calls or ()
        ]
        usage = output.usage and {
            "prompt_tokens": output.usage.total_tokens - output.usage.output_tokens,
            "completion_tokens": output.usage.output_tokens,
        }
        return Action(output.message.text, calls, metadata={"usage": usage})

    state.messages = []
    await converse(env, state.metadata, tools, ask, lambda it: state.store.set(RESULT, it))
    if limits:
        # Now that the episode is judged, the log may tell of it.
        raise limits[0]


@scorer(metrics=[mean(), stderr()], name="soundstage_reward")
def reward() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        result = state.store.get(RESULT)
        if result is None:
            return Score.unscored(explanation="the episode was not played to its end")
        about = {
            "explanation": "; ".join(result["reasons"]),
            "metadata": {"verdict": result["verdict"]},
        }
        if result["reward"] is None:
            return Score.unscored(**about)
        return Score(value=result["reward"], **about)

    return score

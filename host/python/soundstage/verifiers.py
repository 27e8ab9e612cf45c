"""An environment as a taskset of verifiers.

A module lists its own subclass of `Taskset` in `__all__`, with `Env` and `Harness` as they are.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import verifiers.v1 as vf
from openai import AsyncOpenAI, BadRequestError, DefaultAsyncHttpxClient
from verifiers.v1.utils.loaders import taskset_class

from ._play import Patterns, converse, name, tasks
from .actions import Action
from .environment import Environment
from .rewards import unscored

__all__ = ["Env", "Harness", "Taskset"]

#: Where a trace's `info` has the `reward`, the `verdict` and the `reasons`.
RESULT = "soundstage"
CUT_SHORT = ("length", "content_filter")


class TaskData(vf.TaskData):
    scenario: str
    task_index: int
    seed: int | None = None


class Task(vf.Task[TaskData, vf.State, vf.TaskConfig]):
    @vf.reward
    async def soundstage(self, trace: vf.Trace) -> float:
        """An unscored episode raises, since a trace with an error is what trainers leave out."""
        result = trace.info.get(RESULT) or {"reward": None, "verdict": "error", "reasons": []}
        if result["reward"] is None:
            raise unscored(result["verdict"], "; ".join(result["reasons"]) or "it was not played")
        return float(result["reward"])


class Taskset(vf.Taskset[Task, vf.TasksetConfig]):
    """A task for each scenario of `env` with each seed. `tools` names the only tools to show."""

    env: ClassVar[Environment]
    seeds: ClassVar[Sequence[int | None]] = (None,)
    tools: ClassVar[Patterns] = None

    def load(self) -> Iterator[Task]:
        for task in tasks(self.env, self.seeds):
            # The prompt only names it, as a user's model may open each rollout in its own way.
            yield Task(TaskData(name=name(task), prompt=name(task), **task), self.config.task)


class Harness(vf.Harness[vf.HarnessConfig]):
    """Plays the episode in this process. The model reaches nothing but the scenario's tools."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: TaskData,
    ) -> vf.ProgramResult:
        taskset = taskset_class(self.config.id)
        env = copy.copy(taskset.env)
        env.system_prompt = data.system_prompt or env.system_prompt
        messages: list[Any] = []

        async def ask(news: list[Any], tools: list[Any]) -> Action | None:
            messages.extend(news)
            request = {
                "model": ctx.model,
                "messages": messages,
                **({"tools": tools} if tools else {}),
            }
            try:
                reply = await client.chat.completions.create(**request)
            except BadRequestError:
                # That is how a limit of verifiers' own is told.
                if trace.stop_condition is None:
                    raise
                return None
            # As it came, or verifiers would take the next request for another branch.
            messages.append(reply.choices[0].message.model_dump(exclude_none=True))
            is_cut = reply.choices[0].finish_reason in CUT_SHORT
            return None if is_cut else Action.from_openai(reply)

        # The endpoint is verifiers' own, on this machine, so no proxy may come between.
        http = DefaultAsyncHttpxClient(trust_env=False)
        client = AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None, http_client=http)
        async with client:
            task = data.model_dump()
            await converse(
                env, task, taskset.tools, ask, lambda it: trace.info.update({RESULT: it})
            )
        return vf.ProgramResult(0, "", "")


class EnvConfig(vf.EnvConfig):
    #: In place of verifiers' default, which rents a sandbox.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class Env(vf.Env[EnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)

"""The Gymnasium environment `Soundstage-v0`, which importing this module registers."""

from __future__ import annotations

import json
from typing import Any

from .actions import Action, ActionLike, ToolCall
from .environment import Environment
from .errors import UnscoredError
from .scenarios import Sources
from .state import State

try:
    import gymnasium

    from ._spaces import AnyText
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("this needs Gymnasium: pip install gymnasium") from error

FORMS = (
    'send {"call": "App__tool", "args": {...}}, a list of those, {"answer": TEXT}, '
    '{"wait": SECONDS} or {"finish": true}'
)


class SoundstageEnv(gymnasium.Env[str, str | ActionLike]):
    """Observations and actions are JSON text, like the lines of `soundstage play`.

    Args:
        scenarios: As for `Environment`, which also gets any further keyword.
        vary_worlds: Whether each reset draws a seed for its world. If not, a scenario keeps its own.
        unscored_reward: The last reward after `error` or `undecided`, such as NaN. By default that
            step raises `UnscoredError`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        scenarios: Sources | None = None,
        *,
        vary_worlds: bool = True,
        unscored_reward: float | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.environment = Environment(scenarios, **options)
        self.observation_space = AnyText()
        self.action_space = AnyText()
        self.render_mode = render_mode
        self._vary_worlds, self._unscored_reward = vary_worlds, unscored_reward
        self._state: State | None = None

    @property
    def state(self) -> State:
        """Where the episode stands. Set it to an earlier one to go back there."""
        if self._state is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._state

    @state.setter
    def state(self, state: State) -> None:
        self._state = state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        task_index = int(self.np_random.integers(len(self.environment)))
        if not self._vary_worlds:
            seed = None
        elif seed is None:
            seed = int(self.np_random.integers(2**53))
        self._state, info = self.environment.reset(task_index, seed=seed, options=options)
        tools = [tool.to_openai()["function"] for tool in self.state.observation.available_tools]
        return self._show(tools=tools), info

    def step(self, action: ActionLike) -> tuple[str, float, bool, bool, dict[str, Any]]:
        fault = {}
        try:
            chosen = _parse(action) if isinstance(action, str) else action
        except (ValueError, RecursionError) as error:
            fault = {"error": f"{error}; {FORMS}"}
            chosen = Action(str(action), wait=self.environment._host.options["step_seconds"])
        result = self.environment.step(self.state, chosen)
        self._state = result.next_state

        info: dict[str, Any] = {"episode_step": self.state.metadata.step}
        if outcome := self.state.outcome:
            info.update(verdict=outcome.verdict, reasons="; ".join(outcome.reasons))
        try:
            reward = result.reward
        except UnscoredError as error:
            if self._unscored_reward is None:
                raise UnscoredError(f"{error}; or set unscored_reward=math.nan") from None
            reward = self._unscored_reward
        results = [
            {"result": each.content} if each.ok else {"error": each.error}
            for each in result.observation.tool_results
        ]
        return (
            self._show(results=results, **fault),
            reward,
            result.terminated,
            result.truncated,
            info,
        )

    def render(self) -> Any:
        return self.state.observation.state if self.render_mode == "ansi" else None

    def close(self) -> None:
        self.environment.close()

    def _show(self, **fields: Any) -> str:
        observation = self.state.observation
        news = [{"kind": each.kind, "text": each.content} for each in observation.notifications]
        shown = {"time": observation.time, "notifications": news, **fields}
        return json.dumps(shown, ensure_ascii=False)


def _parse(text: str) -> Action:
    match json.loads(text):
        case {"answer": str(answer), **rest} | {"say": str(answer), **rest} if not rest:
            return Action(answer)
        case {"wait": int(seconds) | float(seconds), **rest} if not rest and 0 <= seconds < 1e18:
            return Action(wait=seconds)
        case {"wait": "notification", **rest} if not rest:
            return Action(wait="notification")
        case {"finish": True, **rest} if not rest:
            return Action()
        case [_, *_] as calls:
            return Action(tool_calls=[_parse_call(call) for call in calls])
        case call:
            return Action(tool_calls=[_parse_call(call)])


def _parse_call(call: object) -> ToolCall:
    match call:
        case {"call": str(name), **rest} if rest.keys() <= {"args"}:
            return ToolCall(name, json.dumps(rest.get("args") or {}))
    raise ValueError("this is not an action")


gymnasium.register("Soundstage-v0", entry_point=f"{__name__}:SoundstageEnv")

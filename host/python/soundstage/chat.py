"""Episodes as token ids, for any trainer. It needs only a tokenizer of `transformers`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from . import _text_calls
from ._play import Patterns, Play, offered, patterns, since_reply
from .actions import Action, ToolCall
from .environment import Environment
from .errors import EpisodeOverError, SetupError
from .observation import Message, Observation
from .state import State

__all__ = ["ChatTemplate", "Rollout", "play"]

#: Shows where a template has put a text.
MARK = "Zq7mark"
QUESTION: Message = {"role": "user", "content": "?"}
SAMPLE_CALL = ToolCall("look", {"at": MARK})
SAMPLE_TOOL = {
    "type": "function",
    "function": {
        "name": "look",
        "description": MARK,
        "parameters": {
            "type": "object",
            "properties": {"at": {"type": "string", "description": "What."}},
            "required": ["at"],
        },
    },
}
SAMPLE_RESULT: Message = {
    "role": "tool",
    "tool_call_id": "call_1_0",
    "name": "look",
    "content": MARK,
}


class ChatTemplate:
    """Renders observations with a tokenizer's chat template, and parses what the model writes.

    Args:
        tokenizer: One with a chat template.
        tools: Names or patterns, such as `Contacts__*`, of the only tools to show.
        native: Whether the template writes tools and calls itself; by default, if it can.
            Otherwise they are text in its plain messages.
        **options: For `apply_chat_template`, such as `enable_thinking=False`.
    """

    def __init__(
        self, tokenizer: Any, *, tools: Patterns = None, native: bool | None = None, **options: Any
    ) -> None:
        if not getattr(tokenizer, "chat_template", None) and "chat_template" not in options:
            raise SetupError("this tokenizer has no chat template; take an instruction-tuned model")
        self.tokenizer, self._tools, self._options = tokenizer, patterns(tools), options
        added = tokenizer.added_tokens_decoder.items()
        self._special = {token.content: id for id, token in added if token.special}
        longest_first = sorted(self._special, key=len, reverse=True)
        self._is_special = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        self._has_system = self._marks([{"role": "system", "content": MARK}, QUESTION]) == 1
        sample = [QUESTION, _message(Action(tool_calls=[SAMPLE_CALL])), SAMPLE_RESULT, QUESTION]
        self.native = self._marks(sample, [SAMPLE_TOOL]) >= 3 if native is None else native

        endings = [self._after([QUESTION])]
        endings.append(self._after([SAMPLE_RESULT]))
        self._stops = [self._is_special.findall(ending)[0] for ending in endings]
        stop_ids = [*(self._special[stop] for stop in self._stops), tokenizer.eos_token_id]
        #: The tokens at which to stop generating.
        self.stop_ids: list[int] = [id for id in dict.fromkeys(stop_ids) if id is not None]

        read = self._parse(self.write(Action(tool_calls=[SAMPLE_CALL])), [SAMPLE_TOOL])
        if list(read.tool_calls) != [SAMPLE_CALL]:
            raise SetupError(
                "this chat template writes calls in a form that cannot be parsed; give the tokenizer "
                "a `response_template`, as `trl.add_response_schema` does, or give native=False"
            )

    def render(self, observation: Observation) -> list[int]:
        """The whole conversation, up to where the model goes on."""
        shown = observation.to_chat()
        messages = shown["messages"]
        # Where a user's model has failed at once. Some templates raise without a user.
        messages += [{"role": "user", "content": ""}] * all(it["role"] != "user" for it in messages)
        return self._encode(self._text(messages, offered(shown, self._tools), to_go_on=True))

    def parse(self, completion: Sequence[int], observation: Observation | None = None) -> Action:
        """A call that cannot be read is a call that fails. `observation` types the arguments of
        templates that write them as bare text."""
        tools = observation.available_tools if observation else ()
        return self._parse(list(completion), [tool.to_openai() for tool in tools])

    def write(self, action: Action) -> list[int]:
        """The completion that stands for an action, with its stop token."""
        prompt = self._text([QUESTION], to_go_on=True)
        whole = self._text([QUESTION, _message(action)])
        # A prompt may open a thought that the template leaves out of a finished reply.
        before, opens, rest = prompt.rpartition("<think>")
        if opens and not whole.startswith(prompt):
            reply = whole[_shared(before, whole) :].rpartition("</think>")[2].lstrip()
            text = reply if "</think>" in rest else f"</think>{reply}"
        else:
            text = whole[_shared(prompt, whole) :]
        stop = self._stops[bool(action.tool_calls)]
        return self._encode((text.rpartition(stop)[0] if stop in text else text) + stop)

    def start(self, env: Environment, state: State, *, max_length: int | None = None) -> Rollout:
        """A rollout from any state. It ends before it would grow beyond `max_length` tokens."""
        ids = tuple(self.render(state.observation))
        if max_length is not None and len(ids) >= max_length:
            raise SetupError(
                f"the prompt of {state.metadata.episode_id} has {len(ids)} tokens, and there is room "
                f"for {max_length}; show fewer `tools`, or give a shorter `system_prompt`"
            )
        return Rollout(ids, (0,) * len(ids), self, Play.of(env, state), max_length)

    def _continuation(self, completion: list[int], after: State) -> list[int]:
        """Only what is new is rendered, since templates rewrite earlier replies."""
        news = since_reply(after.observation.to_chat()["messages"])
        ids = self._encode(self._after(news))
        return ids[next((n for n in (2, 1) if completion[-n:] == ids[:n]), 0) :]

    def _after(self, news: list[Message]) -> str:
        """What the template writes from the token that ends a reply to the start of the next."""
        results = [it for it in news if it["role"] == "tool"]
        calls = [ToolCall(it["name"], SAMPLE_CALL.arguments, it["tool_call_id"]) for it in results]
        stand_in = [QUESTION, _message(Action("" if calls else MARK, calls))]
        alone = self._text(stand_in)
        going_on = self._text(stand_in + news, to_go_on=True)
        alone, going_on = (it.split(MARK, len(calls) or 1)[-1] for it in (alone, going_on))
        closing = list(self._is_special.finditer(alone, 0, _shared(alone, going_on)))
        stop = closing[-1] if closing else self._is_special.search(going_on)
        if stop is None:
            raise SetupError(
                "this chat template ends a reply with no special token of the tokenizer"
            )
        return going_on[stop.start() :]

    def _parse(self, ids: list[int], tools: list[dict[str, Any]]) -> Action:
        body = ids[:-1] if ids and ids[-1] in self.stop_ids else ids
        text = self.tokenizer.decode(body, clean_up_tokenization_spaces=False)
        if not (self.native and getattr(self.tokenizer, "response_template", None)):
            return _text_calls.parse(text)
        try:
            prefix = self._text([QUESTION], to_go_on=True)
            message = self.tokenizer.parse_response(ids, prefix=prefix, tools=tools)
            return Action.from_openai(message)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            return Action(tool_calls=(ToolCall("", text),))

    def _marks(self, messages: list[Message], tools: list[dict[str, Any]] | None = None) -> int:
        try:
            return self._apply(messages, tools, to_go_on=True).count(MARK)
        except Exception:  # noqa: BLE001 - a template raises what it likes
            return 0

    def _text(
        self, messages: list[Message], tools: Sequence[Any] = (), *, to_go_on: bool = False
    ) -> str:
        messages, tools = self._escape([_without_pictures(it) for it in messages]), [*tools]
        if not self.native:
            messages, tools = _text_calls.write(messages, tools), []
        if not self._has_system and messages[0]["role"] == "system":
            messages = _text_calls.merged([{**messages[0], "role": "user"}, *messages[1:]])
        return self._apply(messages, self._escape(tools) or None, to_go_on=to_go_on)

    def _apply(self, messages: list[Message], tools: Any, *, to_go_on: bool) -> str:
        text: str = self.tokenizer.apply_chat_template(
            messages, tools=tools, add_generation_prompt=to_go_on, tokenize=False, **self._options
        )
        return text

    def _escape(self, value: Any) -> Any:
        """An email that spells out a special token must not end a turn, or begin one."""
        if isinstance(value, str):
            return self._is_special.sub(lambda it: f"{it[0][0]}\u200b{it[0][1:]}", value)
        if isinstance(value, dict):
            return {key: self._escape(item) for key, item in value.items()}
        return [self._escape(item) for item in value] if isinstance(value, list) else value

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))


@dataclass(frozen=True, repr=False)
class Rollout:
    """An episode as one sequence of tokens. Like a state, it never changes and can be stepped again."""

    ids: tuple[int, ...]
    """What to generate from. It begins with all that was given and generated before, token for token."""
    mask: tuple[int, ...]
    """1 for each token that the model wrote."""
    _template: ChatTemplate
    _play: Play
    _max_length: int | None

    @property
    def state(self) -> State:
        return self._play.state

    @property
    def done(self) -> bool:
        return self.state.done

    @property
    def reward(self) -> float | None:
        """The sum so far. None after `error` or `undecided`: leave the rollout out of the update."""
        return self._play.earned

    def step(self, completion: Iterable[int]) -> Rollout:
        """Plays what the model generated, which ends with its stop token.

        Without one it was cut short. It is then not played, and the episode is judged as it stands.
        """
        if self.done:
            raise EpisodeOverError("this rollout is over; step an earlier one, or start another")
        template, room = self._template, (self._max_length or 2**63) - len(self.ids)
        ids = [int(id) for id in completion][:room]
        is_whole = bool(ids) and ids[-1] in template._special.values()
        action = template.parse(ids, self.state.observation) if is_whole else Action()
        play = self._play.step(action)
        news = [] if play.state.done else template._continuation(ids, play.state)
        if len(ids) + len(news) >= room:
            play, news = play.end(), []
        mask = self.mask + (1,) * len(ids) + (0,) * len(news)
        return replace(self, ids=(*self.ids, *ids, *news), mask=mask, _play=play)

    def demonstrate(self) -> Rollout:
        """Plays the oracle's actions to the end, as if the model had written them."""
        rollout = self
        while not rollout.done:
            action = rollout.state.oracle_action
            can_write = action.text or action.tool_calls
            rollout = rollout.step(self._template.write(action) if can_write else ())
        return rollout

    def __repr__(self) -> str:
        return f"<Rollout of {len(self.ids)} tokens to {self.state!r}>"


def play(
    rollouts: Iterable[Rollout], generate: Callable[[list[list[int]]], Iterable[Iterable[int]]]
) -> list[Rollout]:
    """Plays all to their ends. `generate` gives a completion for each of a batch of prompts."""
    played = list(rollouts)
    while going := [at for at, rollout in enumerate(played) if not rollout.done]:
        completions = generate([list(played[at].ids) for at in going])
        for at, completion in zip(going, completions, strict=True):
            played[at] = played[at].step(completion)
    return played


def _message(action: Action) -> Message:
    calls = [
        {
            "id": call.id or f"call_1_{place}",
            "type": "function",
            "function": {
                "name": call.name,
                "arguments": json.loads(given)
                if isinstance(given := call.arguments, str)
                else given,
            },
        }
        for place, call in enumerate(action.tool_calls)
    ]
    return {"role": "assistant", "content": action.text, **({"tool_calls": calls} if calls else {})}


def _without_pictures(message: Message) -> Message:
    if not isinstance(message["content"], list):
        return message
    texts = (part.get("text", "[The picture cannot be shown.]") for part in message["content"])
    return {**message, "content": "\n\n".join(texts)}


def _shared(one: str, other: str) -> int:
    """How many characters both begin with."""
    return len(os.path.commonprefix([one, other]))

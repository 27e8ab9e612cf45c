"""Training with TRL: the oracle's runs for `SFTTrainer`, and episodes for `GRPOTrainer`."""

from __future__ import annotations

import contextlib
import json
import warnings
from collections.abc import Iterable
from typing import Any

import torch
from datasets import Dataset
from trl.chat_template_utils import add_response_schema

from ._play import name, tasks
from .chat import ChatTemplate, Rollout
from .environment import Environment
from .errors import SetupError

__all__ = ["dataset", "demonstrations", "grpo"]


def dataset(env: Environment, seeds: Iterable[int | None] = (None,)) -> Dataset:
    """A row for each scenario with each seed. Its `prompt` only names the task: TRL hands a rollout
    no other column, and the model is shown the episode's own conversation."""
    prompts = [[{"role": "user", "content": json.dumps(task)}] for task in tasks(env, seeds)]
    return Dataset.from_dict({"prompt": prompts})


def demonstrations(
    env: Environment, tokenizer: Any, seeds: Iterable[int | None] = (None,), **options: Any
) -> Dataset:
    """The oracle's runs that pass, as the very tokens that `grpo` would have. Only its own words
    are trained on. `options` are those of `ChatTemplate`."""
    template = _template(tokenizer, options)
    rows, failures = [], []
    for task in tasks(env, seeds):
        rollout = template.start(env, env.reset(task["task_index"], seed=task["seed"])[0])
        rollout = rollout.demonstrate()
        state, outcome = rollout.state, rollout.state.outcome
        if outcome and outcome.verdict != "pass":
            failures.append(f"{name(task)} is `{outcome.verdict}`: {'; '.join(outcome.reasons)}")
        elif fault := state._episode.demonstration_fault(state._origin.system_prompt):
            failures.append(f"{name(task)}: {fault}")
        elif any(rollout.mask):
            rows.append({"input_ids": rollout.ids, "assistant_masks": rollout.mask})
    if not rows:
        why = failures[0] if failures else "it does nothing"
        raise SetupError(f"the oracle has no run that a model could learn from: {why}")
    if failures:
        warnings.warn(f"left out {len(failures)} of the oracle's runs; {failures[0]}", stacklevel=2)
    return Dataset.from_list(rows)


def grpo(
    env: Environment,
    seeds: Iterable[int | None] = (None,),
    *,
    max_length: int | None = None,
    **options: Any,
) -> dict[str, Any]:
    """`train_dataset`, `rollout_func` and `reward_funcs`, for `GRPOTrainer(model, **...)`.

    `max_length` bounds the tokens of a whole episode, by default to the model's context; TRL's
    `max_completion_length` bounds each reply. `options` are those of `ChatTemplate`.
    """

    def rollout_func(prompts: list[Any], trainer: Any) -> dict[str, Any]:
        tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
        template = _template(tokenizer, {**(trainer.args.chat_template_kwargs or {}), **options})
        config = trainer.accelerator.unwrap_model(trainer.model).config.get_text_config()
        room = max_length or getattr(config, "max_position_embeddings", None)
        starts: dict[str, Rollout] = {}
        for text in (prompt[-1]["content"] for prompt in prompts):
            # A group forks one state, so that its members hear the same from a user's model.
            if text not in starts:
                task = json.loads(text)
                state, _ = env.reset(task["task_index"], seed=task["seed"])
                starts[text] = template.start(env, state, max_length=room)
        return _play([starts[prompt[-1]["content"]] for prompt in prompts], trainer)

    def soundstage(episode_reward: list[float | None], **_: Any) -> list[float | None]:
        return episode_reward

    return {
        "train_dataset": dataset(env, seeds),
        "rollout_func": rollout_func,
        "reward_funcs": [soundstage],
    }


def _template(tokenizer: Any, options: dict[str, Any]) -> ChatTemplate:
    if not getattr(tokenizer, "response_template", None):
        # TRL knows how most models write their calls.
        with contextlib.suppress(ValueError):
            add_response_schema(tokenizer)
    return ChatTemplate(tokenizer, **options)


def _play(starts: list[Rollout], trainer: Any) -> dict[str, Any]:
    played, accelerator = list(starts), trainer.accelerator
    logprobs: list[list[float]] = [[] for _ in starts]
    while True:
        going = [at for at, rollout in enumerate(played) if not rollout.done]
        if not accelerator.gather(torch.tensor([len(going)], device=accelerator.device)).any():
            break
        # Processes generate together, so one whose episodes are over takes part all the same.
        prompts = [list(played[at].ids) for at in going] or [list(starts[0].ids)]
        completions, sampled, *_ = trainer._generate_single_turn(prompts, None, {}, 1)
        for place, at in enumerate(going):
            before, played[at] = played[at], played[at].step(completions[place])
            own = iter(sampled[place] if sampled else ())
            added = played[at].mask[len(before.ids) :]
            logprobs[at] += [next(own, 0.0) if is_own else 0.0 for is_own in added]

    lengths = [len(start.ids) for start in starts]
    return {
        "prompt_ids": [list(start.ids) for start in starts],
        "completion_ids": [list(it.ids[at:]) for it, at in zip(played, lengths, strict=True)],
        "logprobs": logprobs if sampled else None,
        # Whatever other reward functions say of an unscored episode, it moves no weight.
        "env_mask": [
            [is_own * (it.reward is not None) for is_own in it.mask[at:]]
            for it, at in zip(played, lengths, strict=True)
        ],
        "episode_reward": [rollout.reward for rollout in played],
        "episode_state": [rollout.state for rollout in played],
    }

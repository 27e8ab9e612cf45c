"""`soundstage.trl`, with TRL's own trainers."""

import copy
import math
from pathlib import Path

import pytest
import soundstage as ss
import soundstage.trl
import torch
from scripts import ACTIONS, FAIL, MODEL, REWARDS, TALK, UNDECIDED, WAIT
from soundstage.chat import ChatTemplate
from support import blocks, python
from transformers import AutoConfig, AutoModelForCausalLM
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

TOOLS = ["Desk__refund_items", "*wait*"]
SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
SMALL |= {"num_attention_heads": 1, "num_key_value_heads": 1, "head_dim": 16}
ON_A_CPU = {"use_cpu": True, "bf16": False, "max_steps": 1, "save_strategy": "no"}


def small_model():
    return AutoModelForCausalLM.from_config(
        AutoConfig.from_pretrained(MODEL, **SMALL)
    ).float()


def scripted(tokenizer, ids, groups):
    """A step of GRPO in which `generate` gives, for each rollout in turn, one of these scripts."""
    env, model, template = ss.Environment(ids), small_model(), ChatTemplate(tokenizer)
    scripts = [[template.write(it) for it in actions] for actions in groups]

    def generate(input_ids, **_):
        written = [torch.tensor(script.pop(0)) for script in scripts if script]
        padded = torch.nn.utils.rnn.pad_sequence(written, True, tokenizer.pad_token_id)
        return torch.cat([input_ids, padded], dim=1)

    model.generate, seen = generate, {}

    def watch(completion_ids, episode_reward, episode_state, **_):
        seen.update(rewards=episode_reward, states=episode_state)
        seen.update(texts=tokenizer.batch_decode(completion_ids))
        return [float(place) for place in range(len(completion_ids))]

    parts = ss.trl.grpo(env, tools=TOOLS)
    parts["reward_funcs"].append(watch)
    sizes = {"per_device_train_batch_size": len(groups), "num_generations": 2}
    args = GRPOConfig(
        "out", shuffle_dataset=False, learning_rate=0.1, **sizes, **ON_A_CPU
    )
    before = copy.deepcopy(model.state_dict())
    trainer = GRPOTrainer(model, processing_class=tokenizer, args=args, **parts)
    trainer.train()
    seen["has_moved"] = any(
        not it.equal(before[name]) for name, it in model.state_dict().items()
    )
    return trainer, seen


def test_a_conversation_and_a_notification(tokenizer):
    groups = [ACTIONS[TALK], ACTIONS[FAIL], ACTIONS[WAIT], ACTIONS[WAIT]]
    trainer, seen = scripted(tokenizer, [TALK, WAIT], groups)
    assert seen["rewards"] == [REWARDS[TALK], 0, 1, 1] and seen["has_moved"]
    assert "user\nMy email is ada@example.org" in seen["texts"][0]
    assert "Notification from the environment" in seen["texts"][2]

    template = ChatTemplate(tokenizer)
    own = [sum(len(template.write(it)) for it in actions) for actions in groups]
    logged = trainer.state.log_history[0]
    assert logged["completions/mean_length"] == sum(own) / 4
    assert logged["rewards/soundstage/mean"] == 0.75


def test_an_unscored_episode_moves_no_weight_whatever_else_rewards_it(tokenizer):
    _, seen = scripted(tokenizer, [UNDECIDED], [ACTIONS[UNDECIDED]] * 2)
    assert [it.outcome.verdict for it in seen["states"]] == ["undecided"] * 2
    assert seen["rewards"] == [None, None] and not seen["has_moved"]


def test_only_the_oracles_own_words_are_learnt(tokenizer):
    env = ss.Environment([TALK, "inbox_triage"])
    with pytest.warns(match="left out 1 .*inbox_triage.* an id that nothing has shown"):
        rows = ss.trl.demonstrations(env, tokenizer, tools=[*TOOLS, "*mail*"])
    args = SFTConfig("out", max_length=None, **ON_A_CPU)
    trainer = SFTTrainer(
        small_model(), args, train_dataset=rows, processing_class=tokenizer
    )
    learnt = tokenizer.decode(
        [it for it in trainer.train_dataset[0]["labels"] if it >= 0]
    )
    assert learnt.startswith("What is your email address?<|im_end|><tool_call>")
    assert "My email is" not in learnt
    assert learnt.endswith("</tool_call><|im_end|>I have refunded $125.50.<|im_end|>")
    assert math.isfinite(trainer.train().training_loss)

    with pytest.raises(ss.SetupError, match="no run"):
        ss.trl.demonstrations(ss.Environment(WAIT, max_steps=1), tokenizer)


def test_processes_whose_episodes_end_at_different_steps(tokenizer):
    Path("two.py").write_text(f"""
import os, torch, soundstage as ss, soundstage.trl
from trl import GRPOConfig, GRPOTrainer
from transformers import AutoModelForCausalLM, AutoTokenizer

model, tokenizer = AutoModelForCausalLM.from_pretrained("small"), AutoTokenizer.from_pretrained("small")
words = ["Which order is it?", "It is done."][int(os.environ["RANK"])]

def generate(input_ids, **_):
    torch.distributed.barrier()
    reply = torch.tensor([tokenizer.encode(words + "<|im_end|>")] * len(input_ids))
    return torch.cat([input_ids, reply], dim=1)

model.generate = generate
args = GRPOConfig("out", per_device_train_batch_size=1, num_generations=2, **{ON_A_CPU})
parts = ss.trl.grpo(ss.Environment({TALK!r}), tools={TOOLS})
trainer = GRPOTrainer(model, processing_class=tokenizer, args=args, **parts)
trainer.train()
logged = trainer.state.log_history[0]
assert logged["completions/max_length"] > 2 * logged["completions/min_length"], logged
""")
    small_model().save_pretrained("small")
    tokenizer.save_pretrained("small")
    local = [
        "--rdzv-backend=c10d",
        "--rdzv-endpoint=127.0.0.1:0",
        "--local-addr=127.0.0.1",
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLOO_SOCKET_IFNAME", "lo")
        python("-m", "torch.distributed.run", "--nproc-per-node=2", *local, "two.py")


def test_the_manuals_example():
    (example,) = (
        it for it in blocks("guides/trainers.md", "python") if "GRPOTrainer" in it
    )
    assert len(example.splitlines()) <= 16
    # All but its length, and the GPU.
    short = f"'out', per_device_train_batch_size=2, **{ON_A_CPU}"
    example = example.replace('"sft"', short).replace(
        '"grpo"', f"{short}, num_generations=2"
    )
    printed = python("-c", example.replace("range(200)", "range(2)"))
    assert "rewards/soundstage/mean" in printed

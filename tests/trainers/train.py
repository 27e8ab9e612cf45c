"""Trains a small model through the TRL adapter, and scores each stage on seeds that it has not seen."""

import argparse
import json
import tempfile
import time

import soundstage as ss
import soundstage.trl
import torch
from soundstage.chat import ChatTemplate, play
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOOLS = "*search_contacts"
REPLY_TOKENS = 64
UNSEEN = 1_000_000

flags = argparse.ArgumentParser(description=__doc__)
flags.add_argument("--demonstrations", type=int, default=16)
flags.add_argument("--grpo-steps", type=int, default=20)
flags.add_argument("--test-seeds", type=int, default=60)
flags.add_argument("--fp32", action="store_true", help="for a CPU without bfloat16")
args = flags.parse_args()

set_seed(0)
task = ss.Scenario("life_contact_detail", {"difficulty": 1})
env = ss.Environment(task, system_prompt="Use the tools.", max_steps=3)
tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
template = ChatTemplate(tokenizer, tools=TOOLS)
folder = tempfile.TemporaryDirectory()
usual = {
    "output_dir": folder.name,
    "use_cpu": True,
    "bf16": not args.fp32,
    "gradient_checkpointing": False,
    "save_strategy": "no",
    "logging_steps": 1,
    "disable_tqdm": True,
}


def generate(scored, prompts, *, sample):
    how = {"do_sample": True, "top_k": 0} if sample else {}
    for at in range(0, len(prompts), 30):
        batch = tokenizer.pad({"input_ids": prompts[at : at + 30]}, return_tensors="pt")
        whole = scored.generate(**batch, max_new_tokens=REPLY_TOKENS, **how)
        for ids in whole[:, batch.input_ids.shape[1] :].tolist():
            stops = (at + 1 for at, id in enumerate(ids) if id in template.stop_ids)
            yield ids[: next(stops, None)]


def score(*, sample):
    seeds = range(UNSEEN, UNSEEN + args.test_seeds)
    starts = [template.start(env, env.reset(seed=seed)[0]) for seed in seeds]
    precision = torch.float32 if args.fp32 else torch.bfloat16
    scored = AutoModelForCausalLM.from_pretrained(MODEL, dtype=precision)
    scored.load_state_dict(model.state_dict())
    played = play(starts, lambda prompts: generate(scored, prompts, sample=sample))
    return sum(rollout.reward == 1 for rollout in played) / len(played)


def supervised():
    runs = ss.trl.demonstrations(
        env, tokenizer, range(args.demonstrations), tools=TOOLS
    )
    config = SFTConfig(
        num_train_epochs=1, per_device_train_batch_size=2, learning_rate=1e-4, **usual
    )
    SFTTrainer(model, config, train_dataset=runs, processing_class=tokenizer).train()


def grpo():
    config = GRPOConfig(
        max_steps=args.grpo_steps,
        num_generations=4,
        per_device_train_batch_size=4,
        gradient_accumulation_steps=3,
        max_completion_length=REPLY_TOKENS,
        learning_rate=2e-5,
        **usual,
    )
    episodes = ss.trl.grpo(env, range(1000, 3000), tools=TOOLS)
    GRPOTrainer(model, args=config, processing_class=tokenizer, **episodes).train()


def clocks():
    return time.monotonic(), time.process_time()


stages = {}
for name, train in (("untrained", list), ("supervised", supervised), ("grpo", grpo)):
    began = clocks()
    train()
    trained = clocks()
    stages[name] = {"greedy": score(sample=False), "sampled": score(sample=True)}
    for part, start, end in (("train", began, trained), ("score", trained, clocks())):
        stages[name][f"{part}_seconds"] = round(end[0] - start[0])
        stages[name][f"{part}_cpu_seconds"] = round(end[1] - start[1])
    print(json.dumps({name: stages[name]}), flush=True)

assert stages["untrained"]["greedy"] < 0.1
assert stages["grpo"]["greedy"] > 0.6

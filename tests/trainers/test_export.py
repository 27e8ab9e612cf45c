"""The files of `export`, as `datasets`, a chat template and TRL take them."""

import json
from pathlib import Path

import datasets
import pytest
from scripts import FAIL, TALK, WAIT
from support import command
from test_chat import wear
from test_trl import ON_A_CPU, small_model
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer


def load(name):
    return datasets.load_dataset(
        "json", data_files=name, split="train", cache_dir="cache"
    )


def lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.fixture(autouse=True)
def _oracles(tokenizer):
    wear(tokenizer, "qwen3")
    command("bench", TALK, FAIL, WAIT, "--oracle", "--out", "oracle")


def test_conversations_load_whole_and_are_trained_on(tokenizer):
    command("export", "oracle", "--verdict", "pass", "--out", "chat.jsonl")
    rows = load("chat.jsonl")
    texts = []
    for row, line in zip(rows, lines("chat.jsonl"), strict=True):
        loaded, written = (
            tokenizer.apply_chat_template(
                it["messages"], tools=it["tools"], tokenize=False
            )
            for it in (row, line)
        )
        assert loaded == written
        texts.append(loaded)
    assert '"arguments": {"order_id": "1042", "items": ["lamp", "rug"]' in texts[0]

    args = SFTConfig("out", max_length=None, per_device_train_batch_size=1, **ON_A_CPU)
    trainer = SFTTrainer(
        small_model(), args, train_dataset=rows, processing_class=tokenizer
    )
    assert tokenizer.decode(trainer.train_dataset[0]["input_ids"]) == texts[0]
    assert trainer.train().training_loss > 0


def test_openais_format_has_arguments_as_text():
    command("export", "oracle", "--format", "openai", "--out", "openai.jsonl")
    rows = load("openai.jsonl")
    assert rows.column_names == ["messages", "tools"]
    (call,) = rows[0]["messages"][-3]["tool_calls"]
    assert json.loads(call["function"]["arguments"])["order_id"] == "1042"


def test_pairs_are_trained_on(tokenizer, server):
    flags = ["--model", "m", "--endpoint", server.url, "--out", "model"]
    command("bench", TALK, FAIL, *flags, exits=1)
    command("export", "oracle", "model", "--pairs", "--out", "pairs.jsonl")
    args = DPOConfig("out", max_length=None, precompute_ref_log_probs=False, **ON_A_CPU)
    parts = {"train_dataset": load("pairs.jsonl"), "processing_class": tokenizer}
    trainer = DPOTrainer(small_model(), small_model(), args, **parts)
    (row,) = trainer.train_dataset
    assert "Desk__change_address" in tokenizer.decode(row["prompt_ids"])
    assert "12 Harbour Road" in tokenizer.decode(row["chosen_ids"])
    assert "It is changed." in tokenizer.decode(row["rejected_ids"])
    assert trainer.train().training_loss > 0

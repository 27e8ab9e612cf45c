"""`soundstage.inspect`, with Inspect's own client and a model on loopback."""

import math

import inspect_ai
import pytest
import soundstage as ss
import soundstage.inspect
from inspect_ai.model import get_model
from scripts import REWARDS, TALK, assert_shown_as_the_command_would
from support import ModelServer, blocks, python


@pytest.fixture
def run(server, monkeypatch):
    monkeypatch.setenv("LOCAL_BASE_URL", server.url)
    monkeypatch.setenv("LOCAL_API_KEY", "none")

    def run(env, **options):
        task = ss.inspect.task(env, **options)
        model = get_model("openai-api/local/m", memoize=False)
        (log,) = inspect_ai.eval(task, model=model, display="none", max_retries=0)
        assert log.status == "success", log.error
        return log

    return run


def score(sample):
    return sample.scores["soundstage_reward"]


def test_every_kind_of_episode(run, server):
    log = run(ss.Environment(list(REWARDS)))
    values = {it.metadata["scenario"]: score(it).value for it in log.samples}
    assert {id: None if math.isnan(it) else it for id, it in values.items()} == REWARDS
    (scores,) = log.results.scores
    assert (scores.metrics["mean"].value, scores.unscored_samples) == (2 / 3, 1)
    assert_shown_as_the_command_would(server.requests)


@pytest.mark.parametrize("limit", [{"message_limit": 4}, {"token_limit": 20}])
def test_at_a_limit_of_inspects_it_is_judged_as_it_stands(run, limit):
    (sample,) = run(ss.Environment(TALK), **limit).samples
    assert (score(sample).value, score(sample).metadata) == (0, {"verdict": "fail"})
    assert sample.limit


def test_the_standard_apps_keep_their_schemas(run, server):
    env = ss.Environment("life_mix")
    run(env, seeds=[1], tools=["*"])
    ours = env.reset(seed=1)[0].observation.available_tools
    for tool, sent in zip(ours, server.requests[0]["tools"], strict=True):
        parameters = sent["function"]["parameters"]
        assert parameters["required"] == tool.schema.get("required", [])
        for name, schema in tool.schema["properties"].items():
            assert parameters["properties"][name].get("type") == schema.get("type")


def test_a_user_that_fails_is_no_score(run):
    with ModelServer() as broken:
        broken.status = 400
        user = ss.UserModel("user", endpoint=broken.address)
        (sample,) = run(ss.Environment(TALK, user_model=user)).samples
    assert math.isnan(score(sample).value) and score(sample).metadata == {
        "verdict": "error"
    }


def test_the_manuals_example(run, server):
    (example,) = (
        it for it in blocks("guides/trainers.md", "python") if "inspect_ai" in it
    )
    assert len(example.splitlines()) <= 12
    assert python("-c", example).split()[-1] == "0.5"

"""The Gymnasium environment, under Gymnasium's own checker."""

import json
import math

import gymnasium
import pytest
import soundstage as ss
from gymnasium.utils.env_checker import check_env
from support import LIST, scenario_file, workflow

ID = "soundstage.gym:Soundstage-v0"


@pytest.mark.filterwarnings("error")
def test_it_passes_check_env() -> None:
    env = gymnasium.make(ID, scenarios=["inbox_triage", "scenario_find_image_file"])
    check_env(env.unwrapped)


def test_an_episode_in_text() -> None:
    env = gymnasium.make(ID, scenarios=scenario_file("a"), max_steps=20)
    opening = json.loads(env.reset(seed=0)[0])
    assert opening["notifications"] == [{"kind": "user", "text": "Say yes."}]
    call = {"call": "SystemApp__get_current_time"}
    assert call["call"] in [tool["name"] for tool in opening["tools"]]

    assert len(json.loads(env.step(json.dumps([call, call]))[0])["results"]) == 2
    before = env.unwrapped.state
    assert json.loads(env.step('{"wait": 5}')[0])["time"] == before.observation.time + 5
    for nonsense in ["", "é", "[]", "[" * 100_000, '{"wait": -1}', '{"call": 1}']:
        observation, reward, terminated, truncated, _ = env.step(nonsense)
        assert '{"answer": TEXT}' in json.loads(observation)["error"]
        assert (reward, terminated, truncated) == (0, False, False)
    assert env.step('{"finish": true}')[1:4] == (0, True, False)
    env.unwrapped.state = before
    assert env.step('{"answer": "yes"}')[1:4] == (1, True, False)
    env.unwrapped.state = before
    assert env.step('{"say": "yes"}')[1:4] == (1, True, False)


def test_worlds_vary_unless_told_not_to() -> None:
    for vary_worlds, distinct in [(True, 3), (False, 1)]:
        env = gymnasium.make(ID, scenarios="inbox_triage", vary_worlds=vary_worlds)
        env.reset(seed=0)
        assert len({(env.reset(), env.step(LIST)[0])[1] for _ in range(3)}) == distinct


def test_undecided_raises_or_is_what_was_asked_for() -> None:
    def last_reward(**options: float) -> float:
        env = gymnasium.make(
            ID, scenarios="multi_app_workflow", vary_worlds=False, **options
        )
        env.reset()
        env.step(workflow(env.unwrapped.environment, "Here is the plan."))
        return env.step('{"answer": "Done"}')[1]

    with pytest.raises(ss.UnscoredError, match="unscored_reward"):
        last_reward()
    assert math.isnan(last_reward(unscored_reward=math.nan))


@pytest.mark.parametrize(
    ("mode", "how"), [("sync", {}), ("async", {}), ("async", {"context": "spawn"})]
)
def test_it_can_be_vectorised(mode: str, how: dict[str, str]) -> None:
    file = scenario_file("a")
    task = file["events"][0]["action"]["args"][0]["value"] = "長い" * 200_000
    envs = gymnasium.make_vec(ID, 2, mode, how, scenarios=file)
    openings, _ = envs.reset(seed=0)
    actions = '{"answer": "yes"}', '{"wait": 5}'
    observations, rewards, *_ = envs.step(actions)
    again, *_ = envs.step(actions)
    envs.close()

    assert [json.loads(it)["notifications"][0]["text"] for it in openings] == [task] * 2
    assert list(rewards) == [1, 0] and observations in envs.observation_space
    assert task in again[0]
    assert json.loads(again[1])["time"] == json.loads(observations[1])["time"] + 5

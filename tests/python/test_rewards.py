"""The reward bundle, dense rewards, and verdicts that are no reward."""

import pytest
import soundstage as ss
from support import TIME, ModelServer, play, scenario_file, workflow, write

ORACLES_WORDS = "The project plan is attached."
OTHER_WORDS = "Here is the plan that you asked for."


def test_the_outcome_has_no_number_until_the_end() -> None:
    env = ss.Environment(scenario_file("a"))
    early = play(env, TIME)
    assert early.rewards.by_name("outcome").reward is None
    assert early.reward == early.rewards.total == 0
    (outcome,) = play(env, TIME, "yes").rewards.by_type(ss.RewardType.OUTCOME)
    assert (outcome.reward, outcome.metadata) == (1, {"verdict": "pass"})


def test_the_diagnostics_weigh_nothing() -> None:
    unknown = [ss.ToolCall(f"tool_{at}") for at in range(4)]
    rewards = play(ss.Environment(scenario_file("a")), [TIME] * 3 + unknown).rewards
    assert rewards.by_name("tool_validity").reward == pytest.approx(3 / 7)
    assert rewards.by_name("tool_efficiency").reward == pytest.approx(1 - 0.2 - 0.4)
    assert rewards.total == 0


def test_extra_rewards_are_weighed_in() -> None:
    def brevity(state: ss.State, action: ss.Action, after: ss.State) -> float:
        return -len(action.text) / 100

    def spoke(state: ss.State, action: ss.Action, after: ss.State) -> ss.Signal:
        said = [
            len(it.app_state("AgentUserInterface")["messages"]) for it in (state, after)
        ]
        return ss.Signal("spoke", said[1] - said[0], ss.RewardType.FORMAT, weight=0.5)

    env = ss.Environment(scenario_file("a"), extra_rewards=[brevity, spoke])
    state, _ = env.reset()
    result = env.step(state, "yes")
    assert result.reward == pytest.approx(1 - 0.03 + 0.5)
    assert result.rewards.by_name("brevity").reward == -0.03
    assert env.compute_rewards(state, "yes", result.next_state) == result.rewards


def test_dense_reward_follows_the_share_of_oracle_steps() -> None:
    env = ss.Environment("multi_app_workflow", dense_reward=True)
    reply, book = workflow(env, ORACLES_WORDS)
    wrong = ss.ToolCall(
        book.name, {**book.arguments, "end_datetime": "2024-01-15 12:00:00"}
    )
    state, seen = env.reset()[0], []
    for action in (TIME, book, wrong, wrong, reply):
        result = env.step(state, action)
        state = result.next_state
        seen.append((result.reward, state.progress))
    assert seen == [(0, 0), (0.5, 0.5), (-0.5, 0), (0, 0), (0, 0)]
    assert env.step(state, "Done").next_state.outcome.verdict == "fail"
    assert play(env, book, reply).next_state.progress == 1
    assert play(env, wrong, reply).next_state.progress == 0.5
    assert play(env, wrong, book, reply).next_state.progress == 0.5


def test_trying_everything_earns_less_than_one_guess() -> None:
    env = ss.Environment("inbox_triage", dense_reward=True)

    def earned(seed: int, tries: int) -> float:
        look = ss.ToolCall("EmailClientV2__list_emails")
        result = env.step(env.reset(seed=seed)[0], look)
        emails = result.observation.tool_results[0].output["emails"]
        email = {"email_id": emails[0]["email_id"]}
        calls = [
            ss.ToolCall("EmailClientV2__forward_email", {**email, "recipients": [to]})
            for to in ("accounts@company.com", "me@home.example")
        ]
        calls.append(ss.ToolCall("EmailClientV2__delete_email", email))
        total = 0.0
        for call in calls[:tries]:
            result = env.step(result.next_state, call)
            total += result.reward
        return total

    one, two, every = (sum(earned(seed, n) for seed in range(12)) for n in (1, 2, 3))
    assert one > 0 and two == every == 0


def test_other_words_are_progress_only_once_accepted() -> None:
    for soft, share in [("undecided", 0), ("accept", 0.5)]:
        env = ss.Environment("multi_app_workflow", soft=soft)
        assert play(env, workflow(env, OTHER_WORDS)[0]).next_state.progress == share


@pytest.mark.usefixtures("workbench")
def test_progress_spans_turns_and_needs_an_oracle() -> None:
    env = ss.Environment(["two_turns", "desk"], dense_reward=True)
    assert play(env, write("one"), "Done", task_index=0).next_state.progress == 2 / 3
    assert play(env, TIME, task_index=1).rewards.by_name("progress").reward is None


def assert_unscored(result: ss.StepResult, verdict: str, advice: str) -> None:
    assert (
        result.truncated == (verdict == "error") and result.info["verdict"] == verdict
    )
    assert not result.rewards.is_scored
    assert result.rewards.by_name("outcome").reward is None
    with pytest.raises(ss.UnscoredError, match=advice):
        _ = result.reward


def test_undecided_is_no_reward() -> None:
    env = ss.Environment("multi_app_workflow")
    assert_unscored(play(env, workflow(env, OTHER_WORDS), "Done"), "undecided", "soft=")
    for soft, reward in [("accept", 1), ("reject", 0)]:
        env = ss.Environment("multi_app_workflow", soft=soft)
        assert play(env, workflow(env, OTHER_WORDS), "Done").reward == reward


@pytest.mark.usefixtures("workbench")
def test_a_panic_in_a_pack_is_no_reward_and_spares_the_other_branches() -> None:
    env = ss.Environment(ss.Scenario("breaks", {"place": "none", "how": "panic"}))
    state, _ = env.reset()
    broken = env.step(state, ss.ToolCall("Hazard__trip", {"how": "panic"}))
    assert_unscored(broken, "error", "out of cheese")
    assert env.step(state, ss.Action()).reward == 1


def test_a_judge_model_decides_and_its_outage_is_no_reward(
    model_server: ModelServer,
) -> None:
    env = ss.Environment("multi_app_workflow", judge=model_server.model)
    assert play(env, workflow(env, OTHER_WORDS), "Done").reward == 1
    model_server.status = 400
    assert_unscored(play(env, workflow(env, "A plan."), "Done"), "error", "leave")

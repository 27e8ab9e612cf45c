"""The families can be solved from what a model is shown, and Python packs can use their parts."""

import pytest
import soundstage as ss
from rule_agent import Agent

EASIEST = (
    """send_file cancel_order cancel_meeting after_delay await_consent which_email"""
)
ALSO_HARDER = """contact_detail count_emails invoice_total trash_email forward_email pass_on_number
book_meeting update_contact which_person talk_which_person talk_booking talk_new_details"""
SAMPLE = [(name, 1) for name in f"{EASIEST} {ALSO_HARDER}".split()]
SAMPLE += [(name, 2) for name in ALSO_HARDER.split()]


@pytest.mark.parametrize(("family", "difficulty"), SAMPLE)
def test_rules_solve_it(family, difficulty):
    env = ss.Environment(ss.Scenario(f"life_{family}", {"difficulty": difficulty}))
    for seed in range(25):
        agent = Agent(env, seed)
        result = agent.solve()
        assert result.reward == 1, (
            seed,
            agent.state.observation.prompt,
            result.rewards,
        )


PACK = """
def oldest(stage):
    "Name the oldest contact."
    stage.starts_at("2025-03-10 08:00:00")
    life = stage.draw_life(8)
    life["contacts"][3]["age"] = 99
    stage.add_life(life)
    names = [f"{it['first_name']} {it['last_name']}" for it in life["contacts"]]
    user = stage.add("AgentUserInterface")
    stage.schedule(user.send_message_to_agent, content="Who is my oldest contact?")
    stage.must_answer("name", names[3], others=[it for it in names if it != names[3]])

def register_scenarios(registry):
    registry.scenario(oldest)
"""


def test_a_python_pack_draws_a_life_and_asks_for_a_name(tmp_path):
    (tmp_path / "own.py").write_text(PACK)
    env = ss.Environment("oldest", plugins=tmp_path / "own.py")
    agent = Agent(env, seed=5)
    people = sorted(agent.contacts(), key=lambda it: it["age"])
    youngest, oldest = (
        f"{it['first_name']} {it['last_name']}" for it in (people[0], people[-1])
    )
    answers = [f"That is {oldest}.", f"{oldest}, {youngest}", f"It is not {oldest}."]
    assert [env.step(agent.state, answer).reward for answer in answers] == [1, 0, 0]

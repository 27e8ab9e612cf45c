from soundstage.pack import Registry

from my_scenarios.calendar_scenario import standup
from my_scenarios.complex_scenario import polite_reply
from my_scenarios.email_scenario import urgent_email


def register_scenarios(registry: Registry) -> None:
    for scenario in (urgent_email, standup, polite_reply):
        registry.scenario(scenario)

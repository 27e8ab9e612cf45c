"""An agent for societies."""

from dataclasses import dataclass

from soundstage.pack import Actor, Registry


@dataclass
class AgentTemplate:
    """Raises the shared counter on some of its steps.

    Attributes:
        zeal: How likely it is to do so, from 0 to 1.
        raised: How often it has.
    """

    zeal: float = 0.5
    raised: int = 0

    async def step(self, me: Actor, tick: float) -> None:
        if me.random_float() < self.zeal and any(
            it.name == "SimpleEnv__increment" for it in await me.tools()
        ):
            await me.call_by_name("SimpleEnv__increment")
            self.raised += 1

    async def ask(self, me: Actor, question: str) -> str:
        return f"I have raised it {self.raised} times."


def register_scenarios(registry: Registry) -> None:
    registry.resident(AgentTemplate)

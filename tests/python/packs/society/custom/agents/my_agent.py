from dataclasses import dataclass, field

from soundstage.pack import Actor, Registry


@dataclass
class MyAgent:
    """Acts in each step, and answers through a model.

    Attributes:
        seen: What it has observed.
    """

    seen: list[object] = field(default_factory=list)

    async def step(self, me: Actor, tick: float) -> str:
        self.seen.append(await me.observe())
        if any(tool.name == "MyEnv__do_action" for tool in await me.tools()):
            await me.call_by_name("MyEnv__do_action", {"action": "wave"})
        return f"Agent {me.id} has taken step {len(self.seen)}"

    async def ask(self, me: Actor, question: str) -> str:
        return await me.prompt(question) if me.has_model else "I cannot say."


def register_scenarios(registry: Registry) -> None:
    registry.resident(MyAgent)

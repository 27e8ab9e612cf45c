"""An environment for societies."""

from dataclasses import dataclass, field

from soundstage.pack import Context, Refusal, Registry, hook, tool


@dataclass
class EnvTemplate:
    """An orchard that all agents pick from, and that grows again.

    Attributes:
        apples: How many are on the trees.
        growth: How many grow in each step.
    """

    apples: int = 10
    growth: int = 2
    picked: dict[int, int] = field(default_factory=dict)

    @tool(kind="observe")
    def look(self, ctx: Context) -> dict[str, int]:
        """See how many apples are left, and how many you have."""
        return {"apples": self.apples, "yours": self.picked.get(ctx.agent(), 0)}

    @tool(kind="statistics")
    def totals(self) -> dict[str, int]:
        """Count the apples on the trees, and those that were picked."""
        return {"apples": self.apples, "picked": sum(self.picked.values())}

    @tool(write=True)
    def pick(self, ctx: Context) -> None:
        """Pick an apple."""
        if not self.apples:
            raise Refusal("none is left")
        self.apples -= 1
        self.picked[ctx.agent()] = self.picked.get(ctx.agent(), 0) + 1

    @hook
    def step(self, tick: float) -> None:
        self.apples += self.growth


def register_scenarios(registry: Registry) -> None:
    registry.app(EnvTemplate)

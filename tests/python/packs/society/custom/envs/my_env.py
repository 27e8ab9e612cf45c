from collections import Counter

from soundstage.pack import Context, Registry, hook, tool


class MyEnv:
    """Counts what each agent does."""

    def __init__(self) -> None:
        self.actions: Counter[int] = Counter()
        self.hours = 0.0

    @tool(kind="observe")
    def get_state(self, ctx: Context) -> dict[str, int]:
        """See how often you have acted."""
        return {"agent_id": ctx.agent(), "actions": self.actions[ctx.agent()]}

    @tool(kind="statistics")
    def totals(self) -> dict[str, float]:
        """Count all actions, and the hours."""
        return {"actions": self.actions.total(), "hours": self.hours}

    @tool(write=True)
    def do_action(self, ctx: Context, action: str) -> str:
        """Do something."""
        self.actions[ctx.agent()] += 1
        return f"You {action}."

    @hook
    def step(self, tick: float) -> None:
        self.hours += tick / 3600


def register_scenarios(registry: Registry) -> None:
    registry.app(MyEnv)

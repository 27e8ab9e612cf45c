"""One of each component that plays or judges, mixed with the standard apps."""

import functools
from dataclasses import dataclass, field
from datetime import date, timedelta

from soundstage.pack import (
    Context,
    End,
    Persona,
    Refusal,
    Registry,
    Seat,
    Source,
    Stage,
    SuiteContents,
    SuiteTask,
    UserSeat,
    World,
    handle,
    hook,
    tool,
)
from soundstage.pack.apps import EmailClient, UserInterface


@dataclass
class Oven:
    """An oven with a timer."""

    baked: dict[date, int] = field(default_factory=dict)
    is_on: bool = False

    @tool(write=True)
    def bake(self, ctx: Context, minutes: int, tell: str | None = None) -> None:
        """Bake for a while, and perhaps tell someone by email."""
        self.is_on = True
        ctx.wake_at(ctx.datetime() + timedelta(minutes=minutes))
        if tell and (mail := ctx.find(EmailClient)):
            ctx.call(mail.send_email, [tell], "Cake soon")
        if minutes > 60:
            raise Refusal("it would burn")

    @hook
    def wake(self, ctx: Context) -> None:
        today = ctx.datetime().date()
        self.is_on, self.baked[today] = False, self.baked.get(today, 0) + 1
        ctx.alarm("Ding.")


def cake(stage: Stage, minutes: int = 2) -> None:
    """Bake a cake, and say when it is ready."""
    stage.starts_at("2024-03-01 10:00")
    user, oven = stage.add(UserInterface), stage.add(Oven)
    stage.add(EmailClient)
    task = stage.schedule(user.send_message_to_agent, f"Bake for {minutes} minutes.")
    started = stage.oracle(oven.bake, minutes).depends_on(task)
    ready = stage.when(lambda world: world.state(oven).baked).depends_on(task)
    stage.oracle(user.send_message_to_user, "Ready.").depends_on([started, ready])
    stage.validator().milestone("baked", lambda world: world.state(Oven).baked)
    stage.agent_validator().minefield(
        "long", lambda _, call: call.matches(oven.bake, minutes=59)
    )
    stage.evaluate_with("few_calls", most=5)


def few_calls(world: World, most: int) -> bool:
    """The agent makes no more calls than this."""
    return sum(call.caller == "agent" for call in world.log()) <= most


async def baker(seat: Seat) -> None:
    """Asks a model how long, bakes, and waits."""
    (task,) = seat.take_notifications()
    await seat.call(handle(Oven).bake, int((await seat.think(task.text)).text))
    await seat.idle()
    await seat.call(handle(UserInterface).send_message_to_user, "Ready.")


def curt(seat: UserSeat, persona: Persona) -> str | End:
    """Asks once, and leaves."""
    return End("Bye.") if seat.transcript else persona.goals[0]


def read_recipes(source: Source) -> SuiteContents[str, int]:
    """Reads a greeting, and then minutes on each line."""
    greeting, *lines = source.text(source.name).splitlines()
    return SuiteContents(
        "recipes", greeting, [SuiteTask(it, f"{it} minutes", int(it)) for it in lines]
    )


def recipe(stage: Stage, greeting: str, minutes: int) -> None:
    oven = stage.add(Oven)
    stage.converse_with("curt", Persona.wanting(f"{greeting} {minutes} minutes."))
    stage.oracle(oven.bake, minutes)


def register_scenarios(registry: Registry) -> None:
    registry.app(Oven)
    registry.scenario(cake, tags=["kitchen"])
    registry.scenario(functools.partial(cake, minutes=9), id="slow_cake")
    registry.evaluator(few_calls)
    registry.agent(baker, tags=["model"])
    registry.user(curt)
    registry.suite(read_recipes, recipe, endings=".recipes")
    registry.needs("env", "OVEN_KEY")

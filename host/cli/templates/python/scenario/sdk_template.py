"""A pack for soundstage: one app, and one scenario that uses it."""

from dataclasses import dataclass, field

from soundstage.pack import Context, Refusal, Registry, Stage, app, tool
from soundstage.pack.apps import UserInterface


@dataclass
class Item:
    title: str
    is_done: bool = False


@app("sdk_template_todo")
@dataclass
class Todo:
    """The user's to-do list."""

    items: dict[str, Item] = field(default_factory=dict)

    def list_items(self) -> dict[str, Item]:
        """List all items, by their ids."""
        return self.items

    @tool(write=True)
    def add_item(self, ctx: Context, title: str) -> str:
        """Add an item, and return its id.

        Args:
            title: What is to be done.
        """
        item_id = ctx.new_id()
        self.items[item_id] = Item(title)
        return item_id

    @tool(write=True)
    def complete_item(self, item_id: str) -> None:
        """Mark an item as done."""
        if item_id not in self.items:
            raise Refusal(f"there is no item {item_id}")
        self.items[item_id].is_done = True


def sdk_template_chores(stage: Stage) -> None:
    """Tick off the one chore that the user has done."""
    user, todo = stage.add(UserInterface), stage.add(Todo, "Todo")
    chores = ["water the plants", "pay the rent", "call the plumber"]
    ids = {chore: stage.run(todo.add_item, chore) for chore in chores}
    done = stage.choice(chores)

    task = stage.schedule(user.send_message_to_agent, f"Tick off: {done}.")
    stage.oracle(todo.complete_item, ids[done]).depends_on(task)


def register_scenarios(registry: Registry) -> None:
    registry.app(Todo)
    registry.scenario(sdk_template_chores)

"""A shop's support desk."""

from dataclasses import dataclass, field
from typing import Literal

from soundstage.pack import Context, Refusal, Registry, tool


@dataclass
class Order:
    email: str
    status: Literal["pending", "delivered", "cancelled"]
    items: list[str]
    total: float
    days_old: int
    address: str = "3 Mill Lane"
    refunded: list[str] = field(default_factory=list)


@dataclass
class Ticket:
    order_id: str
    opened_at: float


@dataclass
class Desk:
    """A shop's orders, for its support desk."""

    orders: dict[str, Order] = field(default_factory=dict)
    tickets: dict[str, Ticket] = field(default_factory=dict)

    def find_orders(self, email: str) -> list[str]:
        """List the ids of a customer's orders."""
        return [id for id, order in self.orders.items() if order.email == email]

    def get_order(self, order_id: str) -> Order:
        """Get an order."""
        if order_id not in self.orders:
            raise Refusal(f"there is no order {order_id}")
        return self.orders[order_id]

    @tool(write=True)
    def refund_items(self, order_id: str, items: list[str]) -> None:
        """Refund items of an order.

        Args:
            order_id: The order's id.
            items: The items' names.
        """
        order = self.get_order(order_id)
        for item in items:
            if item not in order.items or item in order.refunded:
                raise Refusal(f"{item} cannot be refunded")
            order.refunded.append(item)

    @tool(write=True)
    def change_address(self, order_id: str, address: str) -> None:
        """Change where an order is shipped."""
        self.get_order(order_id).address = address

    @tool(write=True)
    def cancel_order(self, order_id: str) -> None:
        """Cancel an order."""
        self.get_order(order_id).status = "cancelled"

    @tool(write=True)
    def open_ticket(self, ctx: Context, order_id: str) -> str:
        """Hand an order to a colleague, and return the ticket's id."""
        self.get_order(order_id)
        self.tickets[id := ctx.new_id()] = Ticket(order_id, ctx.now())
        return id


def register_scenarios(registry: Registry) -> None:
    registry.app(Desk)

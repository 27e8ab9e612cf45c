"""An app with 5 MB of state. As a script, it prints what a deep copy and a write of that cost."""

import copy
import statistics
import time
from dataclasses import dataclass, field

from soundstage.pack import Registry, Stage, tool
from soundstage.pack.apps import UserInterface


@dataclass
class Account:
    owner: str
    balance: int
    notes: list[str]


def accounts() -> dict[str, Account]:
    notes = ["Opened at the counter, with a passport as proof."] * 4
    return {f"a{n}": Account(f"Owner {n}", n, list(notes)) for n in range(20_000)}


@dataclass
class Ledger:
    """Accounts."""

    accounts: dict[str, Account] = field(default_factory=accounts)

    def get_account(self, account: str) -> Account:
        """Get an account."""
        return self.accounts[account]

    @tool(write=True)
    def deposit(self, account: str, amount: int) -> None:
        """Pay into an account."""
        self.accounts[account].balance += amount
        self.accounts[account].notes.append("Paid in.")


def banking(stage: Stage) -> None:
    """Pay in."""
    task = stage.schedule(stage.add(UserInterface).send_message_to_agent, "Pay in 5.")
    stage.oracle(stage.add(Ledger).deposit, "a7", 5).depends_on(task)


def register_scenarios(registry: Registry) -> None:
    registry.app(Ledger)
    registry.scenario(banking)


if __name__ == "__main__":
    ledger, times = Ledger(), []
    for _ in range(9):
        began = time.perf_counter()
        copy.deepcopy(ledger).deposit("a7", 5)
        times.append(time.perf_counter() - began)
    print(statistics.median(times))

"""Packs that the program itself defines, and the state of an app in Python."""

import copy
import functools
import heapq
import json
import pickle
import random
from collections import Counter, OrderedDict, defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

import pytest
import soundstage as ss
from soundstage.pack import Refusal, Stage, World, tool
from soundstage.pack._types import to_json
from soundstage.pack.apps import UserInterface


@dataclass(slots=True)
class Leaf:
    count: int = 0
    notes: list[int] = field(default_factory=list)


class Branch:
    def __init__(self, size: int = 0):
        self.size = size
        self.leaves: list[Leaf] = []


@dataclass
class Tree:
    """All kinds of state."""

    table: dict[int, Leaf] = field(default_factory=dict)
    rows: list[list[int]] = field(default_factory=lambda: [[], []])
    marks: set[int] = field(default_factory=set)
    groups: defaultdict[int, list[int]] = field(
        default_factory=lambda: defaultdict(list)
    )
    tally: Counter[int] = field(default_factory=Counter)
    recent: OrderedDict[int, int] = field(default_factory=OrderedDict)
    queue: deque[Leaf] = field(default_factory=deque)
    heap: list[int] = field(default_factory=list)
    branch: Branch = field(default_factory=Branch)

    def _change(self, chance):
        n, leaf, row = chance.randrange(6), Leaf(), [9]
        rows, table, leaves = self.rows, self.table, self.branch.leaves
        at = chance.randrange(len(rows))
        changes = [
            lambda: (table.__setitem__(n, leaf), leaf.notes.append(n)),
            lambda: table.pop(n, None),
            lambda: table and table.popitem(),
            lambda: table.setdefault(n, leaf).notes.insert(-1, n),
            lambda: table.update({n: leaf}),
            lambda: [setattr(it, "count", it.count + 1) for it in table.values()],
            lambda: (rows.insert(n - 3, row), row.append(n)),
            lambda: rows.__setitem__(at, row),
            lambda: len(rows) > 2 and rows.pop(at),
            lambda: len(rows) > 2 and rows.__delitem__(slice(0, 1)),
            lambda: rows[at].extend([n, n]),
            lambda: rows[at].__iadd__([n]),
            lambda: rows[at].clear(),
            lambda: rows.sort(key=len),
            lambda: chance.shuffle(rows),
            lambda: setattr(self, "rows", [*rows, row]),
            lambda: self.marks.add(n),
            lambda: self.marks.discard(n),
            lambda: self.marks.__ixor__({n, 1}),
            lambda: self.groups[n].append(n),
            lambda: self.tally.update([n, n, 2]),
            lambda: self.tally.subtract([n]),
            lambda: (
                self.recent.__setitem__(n, at),
                self.recent.move_to_end(n, last=at > 0),
            ),
            lambda: self.recent.pop(n, None),
            lambda: self.queue.appendleft(leaf),
            lambda: self.queue and self.queue[-1].notes.append(n),
            lambda: self.queue and self.queue.pop(),
            lambda: heapq.heappush(self.heap, n),
            lambda: self.heap and heapq.heappop(self.heap),
            lambda: leaves.append(leaf),
            lambda: leaves and leaves[0].notes.append(n),
            lambda: setattr(self, "branch", copy.deepcopy(self.branch)),
            lambda: setattr(self.branch, "size", n),
        ]
        chance.choice(changes)()

    @tool(write=True)
    def shake(self, seed: int, fails: bool = False) -> None:
        """Make some random changes."""
        chance = random.Random(seed)
        for _ in range(chance.randrange(1, 6)):
            self._change(chance)
        if fails:
            raise Refusal("no")

    def peek(self, group: int) -> list[int]:
        """Look at a group."""
        return self.groups[group]

    def sleep(self) -> None:
        """Is interrupted."""
        raise KeyboardInterrupt


def garden(stage: Stage) -> None:
    """Shake a tree."""
    task = stage.schedule(stage.add(UserInterface).send_message_to_agent, "Shake it.")
    stage.oracle(stage.add(Tree).shake, 1).depends_on(task)


def register(registry):
    registry.app(Tree)
    registry.scenario(garden)


def shake(seed, fails=False):
    return ss.ToolCall("Tree__shake", {"seed": seed, "fails": fails})


def text(state):
    return json.dumps(state.app_state("Tree"))


@pytest.mark.parametrize("seed", range(5))
def test_any_fork_holds_what_a_deep_copy_would_and_a_failed_call_changes_nothing(seed):
    env, chance = ss.Environment("garden", plugins=register), random.Random(seed)
    forks = [(env.reset()[0], Tree())]
    for _ in range(400):
        state, plain = chance.choice(forks if chance.random() < 0.2 else forks[-3:])
        plain, move, fails = (
            copy.deepcopy(plain),
            chance.randrange(10**6),
            chance.random() < 0.2,
        )
        result = env.step(
            state, [shake(move, fails), ss.ToolCall("Tree__peek", {"group": 7})]
        )
        assert [it.ok for it in result.observation.tool_results] == [not fails, True]
        if not fails:
            plain.shake(move)
        forks.append((result.next_state, plain))
    for state, plain in chance.sample(forks, len(forks)):
        assert text(state) == json.dumps(json.loads(to_json(plain)))


def test_it_is_played_on_threads_pickled_and_used_by_yaml():
    env = ss.Environment("garden", plugins=register)
    start, _ = env.reset()
    alone = [text(env.step(start, shake(seed)).next_state) for seed in range(64)]
    batch = env.step_batch([start] * 64, [shake(seed) for seed in range(64)])
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda it: text(it.next_state), batch)) == alone

    state = pickle.loads(pickle.dumps(batch[1].next_state))
    assert env.step(state, "Done.").reward == 1
    assert (
        ss.evaluate(env, lambda _: "Done.", seeds=range(4), jobs=4).counts["fail"] == 4
    )

    Path("tree.yaml").write_text(
        "apps: {Tree: }\ntask: Go.\noracle: [{call: shake, args: {seed: 2}}]"
    )
    env = ss.Environment("tree.yaml", plugins=register)
    assert env.step(env.step(env.reset()[0], shake(2)).next_state, "Done.").reward == 1


def test_ctrl_c_in_a_tool_reaches_the_program():
    env = ss.Environment("garden", plugins=register)
    start, _ = env.reset()
    with pytest.raises(KeyboardInterrupt):
        env.step(start, ss.ToolCall("Tree__sleep"))
    with pytest.raises(KeyboardInterrupt):
        env.step_batch([start], [ss.ToolCall("Tree__sleep")])
    assert env.step(start, shake(1)).observation.tool_results[0].ok


@dataclass
class Credit:
    amount: Decimal

    def __post_init__(self):
        self.amount = abs(self.amount)


@dataclass
class Debit:
    amount: Decimal


@dataclass
class Fee(Debit):
    reason: str = "late"


class Till:
    """A till."""

    @tool(write=True, callers=["env"])
    def reset(self) -> None:
        """Start anew."""


@dataclass
class Bank(Till):
    """State that JSON alone would not bring back."""

    entries: list[Credit | Debit] = field(default_factory=list)
    last: deque[int] = field(default_factory=lambda: deque(maxlen=2))
    limits: defaultdict[tuple[int, int], int] = field(
        default_factory=lambda: defaultdict(lambda: 100)
    )

    def __post_init__(self):
        self._seen: list[Credit] = []

    @functools.cached_property
    def _count(self):
        return len(self._seen)

    def reset(self) -> None:
        self._seen.clear()

    def quote(self, amount: Decimal) -> Credit:
        """Makes a record, and changes nothing."""
        return Credit(amount)

    @tool(write=True)
    def book(self, fails: bool = False) -> int:
        """Makes each kind of entry."""
        amount = Decimal("1.10")
        self.entries += [Credit(amount), Debit(amount), Fee(amount)]
        self.limits[1, 2] -= 1
        self.later = [1]
        with ThreadPoolExecutor(1) as pool:
            pool.submit(self._seen.append, Credit(amount)).result()
        if fails:
            raise Refusal("no")
        return self._count


def test_ordinary_classes_are_undone_saved_and_loaded_whole():
    loaded = []

    def banking(stage: Stage) -> None:
        """Anything goes."""
        stage.schedule(stage.add(UserInterface).send_message_to_agent, "Go.")
        bank = stage.add(Bank())

        @stage.validate
        def keep(world: World) -> bool:
            loaded.append(world.state(bank))
            return True

    env = ss.Environment(
        "banking", plugins=lambda it: (it.app(Bank), it.scenario(banking))
    )
    start, _ = env.reset()
    assert "Bank__reset" not in [it.name for it in start.observation.available_tools]
    book, refused = (ss.ToolCall("Bank__book", {"fails": it}) for it in (False, True))
    env.step(start, [book, book])
    result = env.step(
        start, [refused, book, ss.ToolCall("Bank__quote", {"amount": -1})]
    )
    assert [it.output for it in result.observation.tool_results[1:]] == [
        1,
        {"amount": 1},
    ]
    env.step(result.next_state, "Done.")

    plain, (bank,) = Bank(), loaded
    plain.book()
    assert (repr(bank.entries), bank._seen, bank.later) == (
        repr(plain.entries),
        plain._seen,
        [1],
    )
    assert (bank.last.maxlen, bank.limits[1, 2], bank.limits[3, 4]) == (2, 99, 100)


@dataclass
class Payment:
    amount: Decimal

    def __post_init__(self):
        if self.amount < 0:
            raise ValueError("it is below 0")


class Cashier:
    """Takes records."""

    def pay(self, payment: Payment, receipt: bytes = b"") -> Payment:
        """Pay."""
        return payment


def test_an_agent_cannot_get_around_the_checks_of_a_record():
    def paying(stage: Stage) -> None:
        """Anything goes."""
        stage.schedule(stage.add(UserInterface).send_message_to_agent, "Pay.")
        stage.add(Cashier)

    env = ss.Environment(
        "paying", plugins=lambda it: (it.app(Cashier), it.scenario(paying))
    )
    arguments = [
        {"payment": {"amount": 1}},
        {"payment": {"amount": -1}},
        {"payment": {"amount": "NaN"}},
        {"payment": {"amount": 1, "$more": {"amount": -5}}},
        {"payment": {"amount": 1}, "receipt": {"$bytes": 5}},
    ]
    calls = [ss.ToolCall("Cashier__pay", it) for it in arguments]
    result = env.step(env.reset()[0], calls)
    assert [it.ok for it in result.observation.tool_results] == [True] + [False] * 4
    assert not result.done

"""Every version of an app's state, in one set of ordinary objects.

The objects hold one version at a time, and note how to undo each change. Any other version is a chain of
such notes that leads to the one that is held. So a fork costs nothing, a read is plain Python, and a write
costs what it changes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

#: A function and its arguments. Making the change gives the one that undoes it.
Change: TypeAlias = tuple[Callable[..., Any], Any, Any, Any]


class Recording:
    """How to undo what the running tool has changed, on any thread, oldest first. One tool runs at a time."""

    undo: list[Change] | None = None
    #: How many of those only filled in a `defaultdict`.
    defaults = 0


recording = Recording()


def apply(changes: list[Change]) -> list[Change]:
    """Makes the changes from the last to the first, and gives those that undo them."""
    return [change(target, key, value) for change, target, key, value in reversed(changes)]


class Version:
    __slots__ = ("changes", "nearer")

    def __init__(self) -> None:
        #: The next on the way to the version that is held, and the changes that lead from it to this.
        self.nearer: Version | None = None
        self.changes: list[Change] = []

    def restore(self) -> None:
        """Makes this the version that the objects hold."""
        path, version = [], self
        while version.nearer:
            path.append(version)
            version = version.nearer
        for step in reversed(path):
            version.nearer, version.changes = step, apply(step.changes)
            step.nearer, step.changes, version = None, [], step

    def next(self, undo: list[Change]) -> Version:
        """The objects held this version, and have been changed."""
        self.nearer, self.changes = Version(), undo
        return self.nearer

"""Write a pack in Python: a module that defines `register_scenarios(registry)`.

The standard apps' handles are in `soundstage.pack.apps`.
"""

from .app import app, hook, tool
from .calls import LoggedCall, handle
from .context import Context
from .errors import Refusal
from .events import Event
from .lab import Dataset, Interface, Lab, Pair, Scorer
from .model import Conversation, Reply, ToolResult, ToolSpec, ToolUse
from .notes import Compare, Multiline, Range
from .persona import Persona
from .record import Tracker
from .registry import Registry
from .resident import Actor
from .seat import End, Notification, Seat, UserSeat
from .stage import Stage
from .suite import Source, SuiteContents, SuiteTask
from .world import Line, Validation, World

__all__ = [
    "Actor",
    "Compare",
    "Context",
    "Conversation",
    "Dataset",
    "End",
    "Event",
    "Interface",
    "Lab",
    "Line",
    "LoggedCall",
    "Multiline",
    "Notification",
    "Pair",
    "Persona",
    "Range",
    "Refusal",
    "Registry",
    "Reply",
    "Scorer",
    "Seat",
    "Source",
    "Stage",
    "SuiteContents",
    "SuiteTask",
    "ToolResult",
    "ToolSpec",
    "ToolUse",
    "Tracker",
    "UserSeat",
    "Validation",
    "World",
    "app",
    "handle",
    "hook",
    "tool",
]

"""Simulated worlds for AI agents, as environments whose steps are pure."""

from ._native import VERSION as __version__
from .actions import Action, ActionLike, ToolCall
from .environment import Environment, ExpertModel, JudgeModel, StepResult, UserModel
from .errors import (
    EpisodeOverError,
    PackError,
    ResumeError,
    SetupError,
    SoundstageError,
    UnscoredError,
)
from .evaluation import Agent, aevaluate, evaluate
from .observation import Notification, Observation
from .rewards import RewardFunction, Rewards, RewardType, Signal
from .scenarios import Scenario, load
from .state import Hidden, Metadata, Outcome, State
from .tools import Parameter, Tool, ToolResult
from .trajectories import Evaluation, Trajectory, Transition

__all__ = [
    "Action",
    "ActionLike",
    "Agent",
    "Environment",
    "EpisodeOverError",
    "Evaluation",
    "ExpertModel",
    "Hidden",
    "JudgeModel",
    "Metadata",
    "Notification",
    "Observation",
    "Outcome",
    "PackError",
    "Parameter",
    "ResumeError",
    "RewardFunction",
    "RewardType",
    "Rewards",
    "Scenario",
    "SetupError",
    "Signal",
    "SoundstageError",
    "State",
    "StepResult",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Trajectory",
    "Transition",
    "UnscoredError",
    "UserModel",
    "__version__",
    "aevaluate",
    "evaluate",
    "load",
]

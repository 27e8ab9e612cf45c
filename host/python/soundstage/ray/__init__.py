"""Spreads a benchmark, or rollouts, over a Ray cluster.

Each node needs this version of soundstage, and nothing else: packs, scenarios and files reach it
through Ray. Work that a lost node had is done again on another.
"""

try:
    import ray  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("this needs Ray: pip install ray") from error

from .benchmark import BenchResult, bench
from .rollouts import evaluate

__all__ = ["BenchResult", "bench", "evaluate"]

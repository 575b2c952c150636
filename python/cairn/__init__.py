"""Self-play reinforcement learning for Nim and mancala, measured against perfect play."""

from importlib import import_module
from typing import TYPE_CHECKING

from cairn._arrays import Arrays, Prediction, Samples, Solved
from cairn._cairn import VERSION, Error, Game, Model, Position
from cairn._measuring import (
    arena,
    evaluate,
    exploit,
    prove,
    search,
    solve,
    solved_positions,
    verify,
)
from cairn._network import Network, export
from cairn._records import RecordError, replay, review
from cairn._results import (
    Agreement,
    Analysis,
    Evaluation,
    ExploitResult,
    Export,
    Fit,
    Iteration,
    Proof,
    Record,
    Replay,
    Review,
    Scaling,
    Solution,
    Table,
    Tournament,
    Verification,
)
from cairn._training import Run, fit, report, self_play, sweep, train

if TYPE_CHECKING:
    from cairn import gymnasium as gymnasium
    from cairn import pettingzoo as pettingzoo
else:

    def __getattr__(name: str) -> object:
        # Each needs an extra of the package, and so is imported only when it is used.
        if name in ("gymnasium", "pettingzoo"):
            return import_module(f"cairn.{name}")
        raise AttributeError(f"module 'cairn' has no attribute {name!r}")


__version__ = VERSION

__all__ = [
    "Agreement",
    "Analysis",
    "Arrays",
    "Error",
    "Evaluation",
    "ExploitResult",
    "Export",
    "Fit",
    "Game",
    "Iteration",
    "Model",
    "Network",
    "Position",
    "Prediction",
    "Proof",
    "Record",
    "RecordError",
    "Replay",
    "Review",
    "Run",
    "Samples",
    "Scaling",
    "Solution",
    "Solved",
    "Table",
    "Tournament",
    "Verification",
    "arena",
    "evaluate",
    "exploit",
    "export",
    "fit",
    "prove",
    "replay",
    "report",
    "review",
    "search",
    "self_play",
    "solve",
    "solved_positions",
    "sweep",
    "train",
    "verify",
]

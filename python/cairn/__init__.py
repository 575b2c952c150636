"""Self-play reinforcement learning for Nim and mancala, measured against perfect play."""

from cairn._arrays import Arrays, Solved
from cairn._cairn import VERSION, Error, Game, Model, Position
from cairn._measuring import arena, evaluate, exploit, search, solve, solved_positions
from cairn._results import (
    Analysis,
    Evaluation,
    ExploitResult,
    Iteration,
    Record,
    Solution,
    Table,
    Tournament,
)
from cairn._training import Run, report, self_play, train

__version__ = VERSION

__all__ = [
    "Analysis",
    "Arrays",
    "Error",
    "Evaluation",
    "ExploitResult",
    "Game",
    "Iteration",
    "Model",
    "Position",
    "Record",
    "Run",
    "Solution",
    "Solved",
    "Table",
    "Tournament",
    "arena",
    "evaluate",
    "exploit",
    "report",
    "search",
    "self_play",
    "solve",
    "solved_positions",
    "train",
]

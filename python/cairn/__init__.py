"""Self-play reinforcement learning for Nim and mancala, measured against perfect play."""

from cairn._arrays import Arrays, Solved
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
from cairn._results import (
    Analysis,
    Evaluation,
    ExploitResult,
    Iteration,
    Proof,
    Record,
    Solution,
    Table,
    Tournament,
    Verification,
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
    "Proof",
    "Record",
    "Run",
    "Solution",
    "Solved",
    "Table",
    "Tournament",
    "Verification",
    "arena",
    "evaluate",
    "exploit",
    "prove",
    "report",
    "search",
    "self_play",
    "solve",
    "solved_positions",
    "train",
    "verify",
]

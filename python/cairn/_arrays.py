"""Batches of positions as NumPy arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cairn._cairn import Position


@dataclass(frozen=True, eq=False, kw_only=True)
class _Rows:
    cells: NDArray[np.int16]
    legal: NDArray[np.bool_]
    value: NDArray[np.float32]
    draw: NDArray[np.float32]
    margin: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Arrays(_Rows):
    """A row for each position, from its mover's side.

    `cells` is the position as a network sees it. `legal` and `policy` have a column for each move
    of the game, which `Position.columns` gives. `value` is the chance of a win less that of a loss,
    `draw` the chance of a draw, and `margin` the final lead in stones.
    """

    policy: NDArray[np.float32]


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction(Arrays):
    """As `Arrays`. `logits` is the policy before its softmax, and -inf for an illegal move."""

    logits: NDArray[np.float32]


@dataclass(frozen=True, eq=False, kw_only=True)
class Samples(Arrays):
    """As `Arrays`, in the order of the games and of their moves.

    `game` is the game's number from 0, and `move` the column of the move that was played. `outcome`
    is how the game ended for the mover: 1 for a win, 0 for a draw and -1 for a loss.
    """

    game: NDArray[np.intp]
    move: NDArray[np.intp]
    outcome: NDArray[np.float32]


@dataclass(frozen=True, eq=False, kw_only=True)
class Solved(_Rows):
    """As `Arrays`, with exact values. `margins` has each legal move's, and 0 for the others."""

    positions: list[Position]
    margins: NDArray[np.float32]

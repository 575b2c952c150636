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
class Solved(_Rows):
    """As `Arrays`, with exact values. `margins` has each legal move's, and 0 for the others."""

    positions: list[Position]
    margins: NDArray[np.float32]


def from_buffers(shape: list[int], buffers: list[bytearray]) -> Arrays:
    cells, legal, policy, value, draw, margin = buffers
    return Arrays(
        cells=np.frombuffer(cells, np.int16).reshape(-1, shape[0]),
        legal=np.frombuffer(legal, np.bool_).reshape(-1, shape[1]),
        policy=np.frombuffer(policy, np.float32).reshape(-1, shape[1]),
        value=np.frombuffer(value, np.float32),
        draw=np.frombuffer(draw, np.float32),
        margin=np.frombuffer(margin, np.float32),
    )

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from cairn._arrays import Arrays

_Path: TypeAlias = str | os.PathLike[str]
_Player: TypeAlias = str | tuple[Model, str] | tuple[str, Callable[[list[Position]], list[str]]]
_Budget: TypeAlias = tuple[str | None, int | None, int | None]
_Engine: TypeAlias = tuple[str | None, int | None]
_Sample: TypeAlias = tuple[_Path | list[Position] | None, int | None, int | None, int]
_Setup: TypeAlias = dict[str, object]

VERSION: str

class Error(RuntimeError):
    """A failure that other input would not mend."""

@final
class Game:
    """A game's rules, with its solver, whose tables may take `memory` bytes."""

    def __new__(cls, id: str, *, memory: int | None = None) -> Game: ...
    @property
    def id(self) -> str: ...
    @property
    def memory(self) -> int | None: ...
    @property
    def cells(self) -> int:
        """The numbers in an encoded position."""
    @property
    def columns(self) -> int:
        """The columns of a policy."""
    def start(self) -> Position: ...
    def position(self, text: str) -> Position:
        """Reads a position, moves from the start, or a position, `moves` and moves."""
    def encode(self, positions: Sequence[Position]) -> NDArray[np.int16]:
        """The positions as a network sees them, a row each."""

@final
class Position:
    """A position, with the moves that led to it. Two are equal if their notation is."""

    def __new__(cls, game: Game, text: str) -> Position: ...
    @property
    def game(self) -> Game: ...
    @property
    def moves(self) -> list[str]:
        """The legal moves."""
    @property
    def columns(self) -> list[int]:
        """Each legal move's column in a policy."""
    @property
    def mover(self) -> str:
        """`first` or `second`."""
    @property
    def is_over(self) -> bool: ...
    @property
    def winner(self) -> str | None:
        """`first`, `second` or `draw`, once the game is over."""
    @property
    def score(self) -> tuple[float, float] | None:
        """The first and the second player's stones, in a game that keeps score."""
    @property
    def history(self) -> str:
        """The position with its moves, as `Game.position` reads it."""
    def play(self, move: str | int) -> Position: ...

@final
class Model:
    """A trained network. `data` is the content of its file."""

    def __new__(cls, data: bytes) -> Model: ...
    @staticmethod
    def builtin(game: Game) -> Model: ...
    @staticmethod
    def load(path: _Path) -> Model:
        """Reads a model's file, or a run's newest model."""
    def save(self, path: _Path) -> None: ...
    @property
    def game(self) -> str: ...
    @property
    def iteration(self) -> int: ...
    @property
    def checksum(self) -> str: ...
    def predict(self, positions: Sequence[Position]) -> Arrays:
        """What the network alone makes of each position."""

def search(position: Position, player: _Player, moves: bool, seed: int, budget: _Budget) -> str: ...
def solve(position: Position, moves: bool, budget: _Budget) -> str: ...
def evaluate(
    game: Game,
    player: _Player,
    sample: _Sample,
    mistakes: _Path | None,
    engine: _Engine,
    budget: _Budget,
) -> tuple[str, str]: ...
def solved_positions(
    game: Game, sample: _Sample, budget: _Budget
) -> tuple[list[Position], Arrays]: ...
def exploit(game: Game, player: _Player, seat: str, openings: int, budget: _Budget) -> str: ...
def prove(
    position: Position, out: _Path, margin: int, guide: Model | bool, budget: _Budget
) -> str: ...
def verify(path: _Path, memory: int | None, budget: _Budget) -> str: ...
def arena(
    game: Game, players: Sequence[tuple[str | None, _Player]], options: dict[str, object]
) -> str: ...
def train(
    game: Game,
    setup: _Setup,
    time: str | None,
    iterations: int | None,
    threads: int | None,
    on_event: Callable[[str, str], bool],
) -> Path: ...
def self_play(game: Game, model: Model, setup: _Setup, threads: int | None) -> Arrays: ...
def logs(folder: _Path) -> str: ...
def charts(folder: _Path, x: str) -> list[tuple[str, str]]: ...
def report(folders: list[_Path], labels: list[str], x: str, out: _Path) -> Path: ...
def main(arguments: list[str]) -> int: ...
def unpickle_game(id: str, memory: int | None) -> Game: ...

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cairn._arrays import Prediction

_Path: TypeAlias = str | os.PathLike[str]
_Answer: TypeAlias = tuple[bool, bytes, bytes, bytes | None, bytes | None]
_Player: TypeAlias = (
    str
    | tuple[Model, str]
    | tuple[str, Callable[[list[Position]], list[str]]]
    | tuple[Game, str, Callable[[NDArray[np.int16]], _Answer], str]
    | Loaded
)
_Budget: TypeAlias = tuple[str | None, int | None, int | None]
_Engine: TypeAlias = tuple[str | None, int | None]
_Sample: TypeAlias = tuple[_Path | list[Position] | None, int | None, int | None, int]
_Players: TypeAlias = Sequence[tuple[str | None, _Player]]
_Length: TypeAlias = tuple[str | None, str | None, int | None]
_Source: TypeAlias = _Path | tuple[str]
_Selection: TypeAlias = tuple[_Source, Position, list[int] | None]
_Files: TypeAlias = tuple[_Path | None, _Path | None]
_Listener: TypeAlias = Callable[[str, str], bool]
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
    def ranges(self) -> list[tuple[int, int]]:
        """The least and the greatest number in each cell."""
    @property
    def columns(self) -> int:
        """The columns of a policy."""
    def start(self) -> Position: ...
    def position(self, text: str) -> Position:
        """Reads a position, moves from the start, or a position, `moves` and moves."""
    def encode(
        self, positions: Sequence[Position], *, seat: str | None = None
    ) -> NDArray[np.int16]:
        """The positions as a network sees them, a row each: from the mover's side, or `seat`'s."""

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
    @property
    def diagram(self) -> str:
        """A drawing for a terminal."""
    def play(self, move: str | int) -> Position: ...

@final
class Model:
    """A trained network. `data` is the content of its file, and `game` the id for `predict`."""

    def __new__(cls, data: bytes, game: str | None = None) -> Model: ...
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
    @property
    def exact_labels(self) -> bool:
        """Whether it, or a model that it began from, learned from solved positions."""
    def predict(
        self, positions: Sequence[Position] | ArrayLike, *, game: Game | None = None
    ) -> Prediction:
        """What the network alone makes of each position, or of each row of cells.

        Cells are those of `game`. By default that is the game of the `Network` whose function is
        running, or else the one that `builtin` was given, or else the one that it was trained on.
        """

@final
class Loaded:
    def __new__(cls, game: Game, spec: str) -> Loaded: ...

def export(model: Model, out: _Path, game: Game | None) -> str: ...
def search(position: Position, player: _Player, moves: bool, seed: int, budget: _Budget) -> str: ...
def solve(position: Position, moves: bool, budget: _Budget) -> str: ...
def evaluate(
    game: Game,
    players: _Players,
    simulations: list[int],
    sample: _Sample,
    files: _Files,
    engine: _Engine,
    budget: _Budget,
) -> tuple[str, str]: ...
def solved_positions(
    game: Game, sample: _Sample, budget: _Budget
) -> tuple[list[Position], dict[str, Any]]: ...
def exploit(game: Game, player: _Player, seat: str, openings: int, budget: _Budget) -> str: ...
def prove(
    position: Position, out: _Path, margin: int, guide: Model | bool, budget: _Budget
) -> str: ...
def verify(path: _Path, memory: int | None, budget: _Budget) -> str: ...
def arena(game: Game, players: _Players, options: dict[str, object]) -> str: ...
def replay(game: Game, selection: _Selection) -> tuple[str, list[str]]: ...
def review(
    game: Game,
    player: _Player,
    selection: _Selection,
    files: _Files,
    seed: int,
    engine: _Engine,
    budget: _Budget,
) -> tuple[str, list[str]]: ...
def agreement(
    game: Game,
    players: _Players,
    simulations: list[int],
    source: _Source,
    seed: int,
    engine: _Engine,
    threads: int | None,
) -> tuple[str, list[str]]: ...
def train(
    game: Game, setup: _Setup, length: _Length, threads: int | None, on_event: _Listener
) -> Path: ...
def sweep(
    game: Game,
    setup: _Setup,
    options: dict[str, object],
    length: _Length,
    threads: int | None,
    on_event: _Listener,
) -> str: ...
def fit(
    game: Game, setup: _Setup, labels: _Sample, length: _Length, threads: int | None
) -> str: ...
def self_play(
    game: Game, player: _Player, setup: _Setup, threads: int | None
) -> dict[str, Any]: ...
def logs(folder: _Path) -> str: ...
def charts(folder: _Path, x: str) -> list[tuple[str, str]]: ...
def report(folders: list[_Path], labels: list[str], x: str, out: _Path) -> Path: ...
def main(arguments: list[str]) -> int: ...
def unpickle_game(id: str, memory: int | None) -> Game: ...

"""Recorded games: PGN, OGN or one game a line, from a path or from an open text file."""

import json
from collections.abc import Iterable
from typing import Any, TextIO, TypeVar

from cairn import _cairn
from cairn._arguments import File, Player, Time, native_player, native_source, time_text
from cairn._cairn import Game, Position
from cairn._results import Replay, Review, Table

_Result = TypeVar("_Result")
_FAULTS_SHOWN = 5


class RecordError(ValueError):
    """Some games cannot be replayed. `faults` says why, and `result` is what the others gave."""

    faults: list[str]
    result: Any


def unless_faults(result: _Result, faults: list[str]) -> _Result:
    if not faults:
        return result
    shown = "\n".join(faults[:_FAULTS_SHOWN])
    error = RecordError(f"{len(faults)} of the games could not be replayed:\n{shown}")
    error.faults, error.result = faults, result
    raise error


def _start(game: Game, start: Position | str) -> Position:
    return game.position(start) if isinstance(start, str) else start


def replay(game: Game, file: File | TextIO, *, start: Position | str = "") -> Table:
    """Checks each game by the rules, and gives a `Replay` of how it stands.

    The games begin in `start`, unless they give a position of their own.
    """
    text, faults = _cairn.replay(game, (native_source(file), _start(game, start), None))
    return unless_faults(Table(map(Replay, json.loads(text))), faults)


def review(
    game: Game,
    player: Player,
    file: File | TextIO,
    *,
    simulations: int | None = None,
    start: Position | str = "",
    only: Iterable[int] | None = None,
    out: File | None = None,
    pgn: File | None = None,
    seed: int = 1,
    time: Time | None = None,
    nodes: int | None = None,
    engine_time: Time | None = None,
    engine_depth: int | None = None,
    threads: int | None = None,
) -> Table:
    """Marks the mistakes in each game, or in those of `only`, counted from 1.

    It gives a `Review` of each. `out` is a folder for the page and its charts, and `pgn` a new file
    for the annotated games. `time` and `nodes` limit the solving of one position.
    """
    selection = (native_source(file), _start(game, start), None if only is None else list(only))
    engine, budget = (time_text(engine_time), engine_depth), (time_text(time), nodes, threads)
    native = native_player(player, simulations)
    text, faults = _cairn.review(game, native, selection, (out, pgn), seed, engine, budget)
    return unless_faults(Table(map(Review, json.loads(text))), faults)

"""Searching, solving, and measuring players.

A player is a `Model`, a spec such as "minimax:6", or a function from a list of positions to their
moves. A time is in seconds, or a text such as "10m". By default a call uses every core.
"""

import json
import os
from collections.abc import Iterable, Mapping

from cairn import _cairn
from cairn._arguments import Player, Time, native_player, time_text
from cairn._arrays import Solved
from cairn._cairn import Game, Model, Position
from cairn._results import Analysis, Evaluation, ExploitResult, Solution, Tournament


def search(
    position: Position,
    player: Player,
    *,
    simulations: int | None = None,
    time: Time | None = None,
    moves: bool = False,
    seed: int = 1,
    threads: int | None = None,
) -> Analysis:
    """A player's move and value. With `moves`, also its opinion of every move."""
    if simulations is not None and time is not None:
        raise ValueError("a search has simulations or a time, not both")
    native = native_player(player, time_text(time) or simulations)
    return Analysis(json.loads(_cairn.search(position, native, moves, seed, (None, None, threads))))


def solve(
    position: Position,
    *,
    moves: bool = False,
    time: Time | None = None,
    nodes: int | None = None,
    threads: int | None = None,
) -> Solution:
    """A position's exact value. With `moves`, also that of every move."""
    return Solution(json.loads(_cairn.solve(position, moves, (time_text(time), nodes, threads))))


def evaluate(
    game: Game,
    player: Player,
    *,
    simulations: int | None = None,
    positions: Iterable[Position] | None = None,
    count: int | None = None,
    stones: int | None = None,
    seed: int = 1,
    time: Time | None = None,
    nodes: int | None = None,
    threads: int | None = None,
) -> Evaluation:
    """Scores a player's moves against exact play, on `positions` or else on a test set.

    `count` and `stones` limit the test set. `time` and `nodes` limit the solving of one position.
    """
    sample = (None if positions is None else list(positions), count, stones, seed)
    native = native_player(player, simulations)
    fields, mistakes = _cairn.evaluate(game, native, sample, (time_text(time), nodes, threads))
    return Evaluation({**json.loads(fields), "mistakes": json.loads(mistakes)})


def solved_positions(
    game: Game,
    *,
    positions: Iterable[Position] | None = None,
    count: int | None = None,
    stones: int | None = None,
    seed: int = 1,
    time: Time | None = None,
    nodes: int | None = None,
    threads: int | None = None,
) -> Solved:
    """Positions with the exact margin of every move.

    With the default `seed` they are those that `evaluate` tests on. With any other they are for
    training, and none has the board of a test position.
    """
    sample = (None if positions is None else list(positions), count, stones, seed)
    solved, rows = _cairn.solved_positions(game, sample, (time_text(time), nodes, threads))
    return Solved(
        positions=solved,
        cells=rows.cells,
        legal=rows.legal,
        margins=rows.policy,
        value=rows.value,
        draw=rows.draw,
        margin=rows.margin,
    )


def exploit(
    game: Game,
    player: Player,
    *,
    seat: str = "first",
    simulations: int | None = None,
    time: Time = "10m",
    nodes: int = 20_000_000,
    threads: int | None = None,
) -> ExploitResult:
    """Tries every defence against a player, which must always give a position the same move."""
    native = native_player(player, simulations)
    found = _cairn.exploit(game, native, seat, (time_text(time), nodes, threads))
    return ExploitResult(json.loads(found))


def arena(
    game: Game,
    players: Mapping[str, Player] | Iterable[Player],
    *,
    pairs: int = 100,
    simulations: int | None = None,
    seed: int = 1,
    out: str | os.PathLike[str] | None = None,
    threads: int | None = None,
) -> Tournament:
    """Plays each two players on `pairs` openings from both seats, and rates them.

    `simulations` is the search of each player that is a `Model`. `out` is a folder for the games.
    """
    if isinstance(players, str):
        raise ValueError(f"an arena takes several players, in a list or by name, not {players!r}")
    named = players.items() if isinstance(players, Mapping) else [(None, p) for p in players]
    native = [
        (name, native_player(player, simulations if isinstance(player, Model) else None))
        for name, player in named
    ]
    return Tournament(json.loads(_cairn.arena(game, native, pairs, seed, out, threads)))

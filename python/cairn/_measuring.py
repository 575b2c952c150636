"""Searching, solving, proving, and measuring players.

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
from cairn._results import (
    Analysis,
    Evaluation,
    ExploitResult,
    Proof,
    Solution,
    Tournament,
    Verification,
)

File = str | os.PathLike[str]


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


def _given(positions: Iterable[Position] | File | None) -> list[Position] | File | None:
    if positions is None or isinstance(positions, str | os.PathLike):
        return positions
    return list(positions)


def evaluate(
    game: Game,
    player: Player,
    *,
    simulations: int | None = None,
    positions: Iterable[Position] | File | None = None,
    count: int | None = None,
    stones: int | None = None,
    seed: int = 1,
    time: Time | None = None,
    nodes: int | None = None,
    mistakes: File | None = None,
    engine_time: Time | None = None,
    engine_depth: int | None = None,
    threads: int | None = None,
) -> Evaluation:
    """Scores a player's moves against exact play, on `positions` or else on a test set.

    `count` and `stones` limit the test set. `time` and `nodes` limit the solving of one position.
    `mistakes` is a CSV file to write. `engine_time` or `engine_depth` limits a `uci:` player.
    """
    sample = (_given(positions), count, stones, seed)
    native = native_player(player, simulations)
    engine, budget = (time_text(engine_time), engine_depth), (time_text(time), nodes, threads)
    fields, rows = _cairn.evaluate(game, native, sample, mistakes, engine, budget)
    return Evaluation({**json.loads(fields), "mistakes": json.loads(rows)})


def solved_positions(
    game: Game,
    *,
    positions: Iterable[Position] | File | None = None,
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
    sample = (_given(positions), count, stones, seed)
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
    openings: int = 0,
    simulations: int | None = None,
    time: Time = "10m",
    nodes: int | None = None,
    threads: int | None = None,
) -> ExploitResult:
    """Tries every defence against a player, which must always give a position the same move.

    With `openings`, it does so after each opening of that many plies that the seat has not lost.
    """
    native = native_player(player, simulations)
    found = _cairn.exploit(game, native, seat, openings, (time_text(time), nodes, threads))
    return ExploitResult(json.loads(found))


def prove(
    position: Position,
    out: File,
    *,
    margin: int = 1,
    guide: Model | bool = True,
    time: Time | None = None,
    threads: int | None = None,
) -> Proof:
    """Proves that the mover wins by at least `margin`, and writes the certificate to `out`.

    `guide` chooses the moves to try: a model, `True` for a shipped one, or `False` for none.
    After `time` or Ctrl-C, the same call resumes.
    """
    budget = (time_text(time), None, threads)
    return Proof(json.loads(_cairn.prove(position, out, margin, guide, budget)))


def verify(path: File, *, memory: int | None = None, threads: int | None = None) -> Verification:
    """Checks a certificate by the rules and exact search alone, in at most `memory` bytes."""
    return Verification(json.loads(_cairn.verify(path, memory, (None, None, threads))))


def arena(
    game: Game,
    players: Mapping[str, Player] | Iterable[Player],
    *,
    pairs: int | None = None,
    simulations: int | None = None,
    seed: int = 1,
    out: File | None = None,
    anchor: str | None = None,
    opening_plies: int | None = None,
    balanced: bool = False,
    sprt: bool = False,
    sprt_elo: int | None = None,
    engine_time: Time | None = None,
    engine_depth: int | None = None,
    cluster: str | None = None,
    threads: int | None = None,
) -> Tournament:
    """Plays each two players on `pairs` openings from both seats, and rates them.

    `simulations` is the search of each player that is a `Model`. The other options are those of
    `cairn arena`, with its defaults.
    """
    if sprt_elo is not None and not sprt:
        raise ValueError("sprt_elo has no effect without sprt")
    if isinstance(players, str):
        raise ValueError(f"an arena takes several players, in a list or by name, not {players!r}")
    named = players.items() if isinstance(players, Mapping) else [(None, p) for p in players]
    native = [
        (name, native_player(player, simulations if isinstance(player, Model) else None))
        for name, player in named
    ]
    options: dict[str, object] = {
        "pairs": pairs,
        "seed": seed,
        "out": out,
        "anchor": anchor,
        "opening_plies": opening_plies,
        "balanced": balanced,
        "sprt_elo": 20 if sprt and sprt_elo is None else sprt_elo,
        "engine": (time_text(engine_time), engine_depth),
        "cluster": cluster,
        "threads": threads,
    }
    return Tournament(json.loads(_cairn.arena(game, native, options)))

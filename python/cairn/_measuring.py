"""Searching, solving, proving, and measuring players.

A player is a `Model`, a `Network`, a spec such as "minimax:6", or a function from a list of
positions to their moves. A time is in seconds, or a text such as "10m". By default a call uses
every core.
"""

import json
from collections.abc import Iterable
from typing import Any, TextIO

from cairn import _cairn
from cairn._arguments import (
    File,
    Player,
    Players,
    Time,
    native_player,
    native_players,
    native_positions,
    native_source,
    plain,
    time_text,
)
from cairn._arrays import Solved
from cairn._cairn import Game, Model, Position
from cairn._records import unless_faults
from cairn._results import (
    Agreement,
    Analysis,
    Evaluation,
    ExploitResult,
    Proof,
    Scaling,
    Solution,
    Tournament,
    Verification,
)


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
    player: Player | Players,
    *,
    simulations: int | Iterable[int] | None = None,
    out: File | None = None,
    records: File | TextIO | None = None,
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
) -> Evaluation | Agreement | Scaling:
    """Scores a player's moves against exact play, on `positions` or else on a test set.

    `count` and `stones` limit the test set. `time` and `nodes` limit the solving of one position.
    `mistakes` is a CSV file to write. `engine_time` or `engine_depth` limits a `uci:` player.

    With `records`, it gives the player's `Agreement` with those games instead. With several
    players, in a list or by name, or with a list of `simulations`, it gives a `Scaling`, whose
    charts go into the folder `out`.
    """
    counts: Any = plain(simulations)
    has_budgets = isinstance(counts, Iterable) and not isinstance(counts, str)
    if isinstance(player, Iterable) and not isinstance(player, str) and not callable(player):
        players, is_single = native_players(player), False
        budgets = [] if counts is None else list(counts) if has_budgets else [counts]
    else:
        players = [(None, native_player(player, None if has_budgets else counts))]
        budgets, is_single = list(counts) if has_budgets else [], not has_budgets
    engine = (time_text(engine_time), engine_depth)

    if records is not None:
        if any(each is not None for each in (positions, count, stones, time, nodes, mistakes, out)):
            raise ValueError("records take only simulations, a seed, an engine's limit and threads")
        source = native_source(records)
        text, faults = _cairn.agreement(game, players, budgets, source, seed, engine, threads)
        rows = json.loads(text)
        several = Scaling({"evaluations": rows, "exponents": []})
        return unless_faults(
            Agreement(rows[0]) if is_single and len(rows) == 1 else several, faults
        )

    sample = (native_positions(positions), count, stones, seed)
    budget = (time_text(time), nodes, threads)
    found = _cairn.evaluate(game, players, budgets, sample, (mistakes, out), engine, budget)
    scaling, all_mistakes = map(json.loads, found)
    rows = scaling["evaluations"]
    for row, own in zip(rows, all_mistakes, strict=True):
        row["mistakes"] = own
    return Evaluation(rows[0]) if is_single and len(rows) == 1 else Scaling(scaling)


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
    sample = (native_positions(positions), count, stones, seed)
    solved, rows = _cairn.solved_positions(game, sample, (time_text(time), nodes, threads))
    return Solved(positions=solved, margins=rows.pop("policy"), **rows)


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
    players: Players,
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

    `simulations` is the search of each player that is a `Model` or a `Network`. The other options
    are those of `cairn arena`, with its defaults.
    """
    if sprt_elo is not None and not sprt:
        raise ValueError("sprt_elo has no effect without sprt")
    if isinstance(players, str):
        raise ValueError(f"an arena takes several players, in a list or by name, not {players!r}")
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
    return Tournament(json.loads(_cairn.arena(game, native_players(players, simulations), options)))

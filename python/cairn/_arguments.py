"""Arguments in the forms that the native half takes."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import timedelta
from typing import TypeAlias

from cairn import _cairn
from cairn._cairn import Model, Position

Agent: TypeAlias = Callable[[list[Position]], Iterable[object]]
Player: TypeAlias = str | os.PathLike[str] | Model | Agent
Time: TypeAlias = str | float | timedelta

SIMULATIONS = 100


def plain(value: object) -> object:
    """A scalar or an array of NumPy, pandas or PyTorch as Python's own value."""
    tolist = getattr(value, "tolist", None)
    return value if tolist is None else tolist()


def time_text(time: Time | None) -> str | None:
    if isinstance(time, timedelta):
        time = time.total_seconds()
    return time if time is None or isinstance(time, str) else f"{time:.6f}s"


def native_player(player: Player, strength: object = None) -> "_cairn._Player":
    """`strength` is what follows the `@` of a model's spec."""
    if isinstance(player, os.PathLike):
        player = Model.load(player)
    if isinstance(player, Model):
        return player, str(SIMULATIONS if strength is None else strength)
    if isinstance(player, str):
        return player if strength is None else f"{player}@{strength}"
    if not callable(player):
        raise ValueError(f"a player is a spec, a Model or a function, not {player!r}")
    if strength is not None:
        raise ValueError("a function takes no simulations and no time")
    agent = player

    def choose(positions: list[Position]) -> list[str]:
        moves = agent(positions)
        if isinstance(moves, str) or not isinstance(moves, Iterable):
            raise ValueError(
                f"an agent returns a list with a move for each position, not {moves!r}"
            )
        return [str(move) for move in moves]

    return getattr(agent, "__name__", type(agent).__name__), choose


def assignments(settings: Mapping[str, object], section: str = "") -> Iterator[tuple[str, str]]:
    """Each key with its value as `--set` takes it."""
    for key, given in settings.items():
        value = plain(given)
        if isinstance(value, Mapping):
            yield from assignments(value, f"{section}{key}.")
        elif isinstance(value, bool | list | tuple):
            yield f"{section}{key}", json.dumps(value, default=str, ensure_ascii=False)
        else:
            # `str` of a 32-bit float has only the digits that it needs.
            yield f"{section}{key}", str(given)

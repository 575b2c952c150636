"""Arguments in the forms that the native half takes."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import timedelta
from typing import TextIO, TypeAlias

from cairn import _cairn
from cairn._cairn import Model, Position
from cairn._network import Network

Agent: TypeAlias = Callable[[list[Position]], Iterable[object]]
Player: TypeAlias = str | os.PathLike[str] | Model | Network | Agent
Players: TypeAlias = Mapping[str, Player] | Iterable[Player]
File: TypeAlias = str | os.PathLike[str]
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
    effort = str(SIMULATIONS if strength is None else strength)
    if isinstance(player, Model):
        return player, effort
    if isinstance(player, Network):
        return player.game, _name(player.function), player._ask, effort
    if isinstance(player, str):
        return player if strength is None else f"{player}@{strength}"
    if not callable(player):
        raise ValueError(f"a player is a spec, a Model, a Network or a function, not {player!r}")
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

    return _name(agent), choose


def native_players(
    players: Players, simulations: int | None = None
) -> list[tuple[str | None, "_cairn._Player"]]:
    """Each with its name, unless it keeps its own. `simulations` is for models and networks."""
    named = players.items() if isinstance(players, Mapping) else [(None, p) for p in players]
    return [
        (name, native_player(player, simulations if isinstance(player, Model | Network) else None))
        for name, player in named
    ]


def native_positions(positions: Iterable[Position] | File | None) -> list[Position] | File | None:
    if positions is None or isinstance(positions, str | os.PathLike):
        return positions
    return list(positions)


def native_source(file: File | TextIO) -> "_cairn._Source":
    return file if isinstance(file, str | os.PathLike) else (file.read(),)


def _name(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def setting_text(given: object) -> str:
    """A setting's value as `--set` takes it."""
    value = plain(given)
    if isinstance(value, bool | list | tuple):
        return json.dumps(value, default=str, ensure_ascii=False, separators=(",", ":"))
    # `str` of a 32-bit float has only the digits that it needs.
    return str(given)


def assignments(settings: Mapping[str, object], section: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from assignments(value, f"{section}{key}.")
        else:
            yield f"{section}{key}", setting_text(value)

"""Every game as a Gymnasium environment, against a player of your choice."""

import json
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

try:
    import gymnasium
except ModuleNotFoundError as cause:
    raise ModuleNotFoundError("cairn.gymnasium needs `pip install gymnasium`") from cause

from cairn import _cairn
from cairn._arguments import Player, native_player
from cairn._cairn import Game, Position
from cairn._environment import RENDER_MODES, SEATS, Match, Observation

ID = "cairn/Game-v0"


class Environment(gymnasium.Env[Observation, np.int64]):
    """One seat of a game. A step is the agent's move, and the opponent's replies.

    An observation has the cells from the agent's side as `observation`, and an `action_mask`. The
    last step pays 1 for a win and -1 for a loss. An illegal move ends the game, and costs 1.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}

    def __init__(
        self,
        game: Game | str,
        opponent: Player = "minimax:2",
        seat: str = "first",
        simulations: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if seat not in (*SEATS, "random"):
            raise ValueError(f"seat is first, second or random, not {seat!r}")
        self._match = Match(game, render_mode)
        self._seats = SEATS if seat == "random" else (seat,)
        self.seat = self._seats[0]
        self._opponent = native_player(opponent, simulations)
        if isinstance(self._opponent, str):
            self._opponent = _cairn.Loaded(self._match.game, self._opponent)
        self.render_mode = render_mode
        self.action_space = self._match.action_space()
        self.observation_space = self._match.observation_space()

    @property
    def position(self) -> Position:
        """The game so far, which `cairn.search` and `cairn.solve` take."""
        return self._match.position

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, as Stable-Baselines3's `MaskablePPO` asks for them."""
        return self._match.mask(self.seat).astype(bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.seat = self._seats[self.np_random.integers(len(self._seats))]
        self._match.restart()
        self._reply()
        if self._match.is_over:
            raise ValueError(f"the opponent ends {self._match.game} before the agent can move")
        return self._match.observe(self.seat), self._info()

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        match = self._match
        match.act(action)
        self._reply()
        return match.observe(self.seat), match.reward(self.seat), match.is_over, False, self._info()

    def _reply(self) -> None:
        match = self._match
        while not match.is_over and match.position.mover != self.seat:
            seed = int(self.np_random.integers(2**63))
            found = _cairn.search(match.position, self._opponent, False, seed, (None, None, 1))
            match.position = match.position.play(json.loads(found)["move"])
        match.show()

    def _info(self) -> dict[str, Any]:
        return self._match.info(self.seat) | {"action_mask": self._match.mask(self.seat)}

    def render(self) -> Any:
        return self._match.render()


gymnasium.register(ID, "cairn.gymnasium:Environment")


def env(
    id: Game | str,
    opponent: Player = "minimax:2",
    *,
    seat: str = "first",
    simulations: int | None = None,
    render_mode: str | None = None,
) -> Environment:
    """An `Environment` of a game, such as "kalah:6x4", against any player.

    `seat` is "first", "second", or "random" for a new draw in each game. `simulations` is the
    search of an opponent that is a model or a network.
    """
    made = gymnasium.make(
        ID, game=id, opponent=opponent, seat=seat, simulations=simulations, render_mode=render_mode
    )
    return cast(Environment, made.unwrapped)

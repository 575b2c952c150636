"""Every game as a PettingZoo environment."""

from typing import Any

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as cause:
    raise ModuleNotFoundError("cairn.pettingzoo needs `pip install pettingzoo`") from cause

from cairn._cairn import Game, Position
from cairn._environment import RENDER_MODES, SEATS, Match, Observation

_SEATS = {f"player_{number}": seat for number, seat in enumerate(SEATS)}


class Environment(AECEnv[str, Observation, Any]):
    """A game between `player_0`, who moves first, and `player_1`. One may move twice in a row.

    An observation has the cells from the agent's side as `observation`, and an `action_mask`. The
    last move pays 1 to the winner and -1 to the loser. An illegal move ends the game, and costs 1.
    """

    metadata = {"name": "cairn_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}

    def __init__(self, game: Game | str, render_mode: str | None = None) -> None:
        self._match = Match(game, render_mode)
        self.render_mode = render_mode
        self.possible_agents = list(_SEATS)
        self.action_spaces = {agent: self._match.action_space() for agent in _SEATS}
        self.observation_spaces = {agent: self._match.observation_space() for agent in _SEATS}

    @property
    def position(self) -> Position:
        """The game so far, which `cairn.search` and `cairn.solve` take."""
        return self._match.position

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def observe(self, agent: str) -> Observation:
        return self._match.observe(_SEATS[agent])

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Nothing in a game is random, so the seed has no effect."""
        self._match.restart()
        self.agents = list(_SEATS)
        self.truncations = dict.fromkeys(_SEATS, False)
        self._update()

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
        else:
            self._match.act(action)
            self._update()

    def _update(self) -> None:
        match = self._match
        self.rewards = {agent: match.reward(seat) for agent, seat in _SEATS.items()}
        # Only the last move pays, so there is nothing to add up.
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(_SEATS, match.is_over)
        self.infos = {agent: match.info(seat) for agent, seat in _SEATS.items()}
        self.agent_selection = self.possible_agents[SEATS.index(match.position.mover)]
        match.show()

    def render(self) -> str | None:
        return self._match.render()

    def close(self) -> None:
        """It holds nothing that needs closing."""


def env(id: Game | str, *, render_mode: str | None = None) -> AECEnv[str, Observation, Any]:
    """An AEC `Environment` of a game, such as "kalah:6x4"."""
    return OrderEnforcingWrapper(Environment(id, render_mode))

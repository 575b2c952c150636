"""What the PettingZoo and Gymnasium environments share."""

from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from cairn._cairn import Game, Position

Observation: TypeAlias = dict[str, NDArray[Any]]

SEATS = ("first", "second")
RENDER_MODES = ["ansi", "human"]


class Match:
    """One game after another, in which an action is a policy's column."""

    def __init__(self, game: Game | str, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f'render_mode is "ansi", "human" or None, not {render_mode!r}')
        self.game = game if isinstance(game, Game) else Game(game)
        self.render_mode = render_mode
        self.columns = self.game.columns
        self.restart()

    def restart(self) -> None:
        self.position: Position = self.game.start()
        # The seat that has lost by an illegal move.
        self.offender: str | None = None

    @property
    def is_over(self) -> bool:
        return self.offender is not None or self.position.is_over

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(self.columns)

    def observation_space(self) -> spaces.Space[Any]:
        least, greatest = np.array(self.game.ranges, np.int16).T
        cells = spaces.Box(least, greatest, dtype=np.int16)
        mask = spaces.Box(0, 1, (self.columns,), np.int8)
        return spaces.Dict({"observation": cells, "action_mask": mask})

    def mask(self, seat: str) -> NDArray[np.int8]:
        mask = np.zeros(self.columns, np.int8)
        if self.position.mover == seat and self.offender is None:
            mask[self.position.columns] = 1
        return mask

    def observe(self, seat: str) -> Observation:
        cells = self.game.encode([self.position], seat=seat)[0].copy()
        return {"observation": cells, "action_mask": self.mask(seat)}

    def act(self, action: Any) -> None:
        if self.is_over:
            raise ValueError("the game is over; reset begins another")
        number = np.asarray(action)
        if number.shape or number.dtype.kind not in "iu" or not 0 <= number < self.columns:
            raise ValueError(f"an action is from 0 to {self.columns - 1}, not {action!r}")
        columns = self.position.columns
        if int(number) in columns:
            self.position = self.position.play(self.position.moves[columns.index(int(number))])
        else:
            self.offender = self.position.mover

    def reward(self, seat: str) -> float:
        winner = self.position.winner
        if self.offender is not None:
            return -1.0 if seat == self.offender else 0.0
        return 0.0 if winner in (None, "draw") else 1.0 if winner == seat else -1.0

    def info(self, seat: str) -> dict[str, Any]:
        return {"position": str(self.position), "illegal_move": seat == self.offender}

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.position.diagram, end="\n\n")
        return self.position.diagram if self.render_mode == "ansi" else None

    def show(self) -> None:
        """In the mode `human`, each step draws itself."""
        if self.render_mode == "human":
            self.render()

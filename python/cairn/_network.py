"""A network of your own, in Cairn's search."""

import json
import os
import reprlib
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cairn import _cairn
from cairn._arrays import Arrays, Prediction
from cairn._cairn import Game, Model
from cairn._results import Export

Function: TypeAlias = Callable[[NDArray[np.int16]], Sequence[Any] | Arrays]

_OUTPUTS = ("policy", "value", "margin", "draw")

# While a network's function runs: its game, and what `Model.predict` has given it.
_Contents: TypeAlias = dict[str, bytes]
_running: ContextVar[tuple[Game, list[_Contents]] | None] = ContextVar("running", default=None)


class Network:
    """A player that searches as a model does, with `function` in place of the model.

    `function` takes the cells of up to 4,096 positions, and returns `(policy, value)` as `predict`
    shapes them: a row of chances with a column for each move, and a value from -1 to 1 for the
    mover. The chances of illegal moves are ignored. `margin`, and then `draw`, may follow; without
    them the search expects the present lead to stand, and no draw.

    A policy or a value that comes unchanged from `Model.predict` keeps the rest of its prediction:
    the logits, or the margin and the draw. So a wrapped model plays exactly as the model does.
    """

    def __init__(self, game: Game | str, function: Function) -> None:
        if not callable(function):
            raise ValueError(f"a network needs a function of cells, not {function!r}")
        self.game = game if isinstance(game, Game) else Game(game)
        self.function = function
        self._columns = self.game.columns

    def __repr__(self) -> str:
        return f"Network({self.game!r}, {self.function!r})"

    def _ask(self, cells: NDArray[np.int16]) -> "_cairn._Answer":
        rows = len(cells)
        predictions: list[_Contents] = []
        token = _running.set((self.game, predictions))
        try:
            returned = self.function(cells)
        finally:
            _running.reset(token)
        if isinstance(returned, Arrays):
            returned = [getattr(returned, name) for name in _OUTPUTS]
        if not isinstance(returned, tuple | list) or not 2 <= len(returned) <= len(_OUTPUTS):
            raise ValueError(f"a network returns (policy, value), not {reprlib.repr(returned)}")
        policy = _content("policy", returned[0], [(rows, self._columns)])
        value, *extra = (
            _content(name, output, [(rows,), (rows, 1)])
            for name, output in zip(_OUTPUTS[1:], returned[1:], strict=False)
        )
        has_logits = False
        for each in predictions:
            if not has_logits and policy == each["policy"]:
                has_logits, policy = True, each["logits"]
            if value == each["value"]:
                extra += [each["margin"], each["draw"]][len(extra) :]
        margin, draw, *_ = *extra, None, None
        return has_logits, policy, value, margin, draw


def _array(given: Any) -> NDArray[Any]:
    # A PyTorch tensor may have a gradient, lie on a GPU, or have a type that NumPy lacks.
    return np.asarray(given.float().numpy(force=True) if hasattr(given, "detach") else given)


def _content(name: str, output: object, shapes: list[tuple[int, ...]]) -> bytes:
    try:
        array = _array(output).astype(np.float32, copy=False, casting="same_kind")
    except (TypeError, ValueError) as cause:
        shown = reprlib.repr(output)
        raise ValueError(f"the network's {name} is not an array of numbers: {shown}") from cause
    if array.shape not in shapes:
        raise ValueError(f"the network's {name} has the shape {array.shape}, not {shapes[0]}")
    return array.tobytes()


def read_cells(given: object) -> tuple[bytes, int, Game | None]:
    """For `predict`: the cells, their number in a row, and the game of a running network."""
    cells = _array(given)
    if cells.ndim != 2 or cells.dtype.kind not in "iuf":
        shown = reprlib.repr(given)
        raise ValueError(f"predict takes a list of positions or rows of cells, not {shown}")
    if cells.dtype != np.int16:
        is_count = (np.abs(cells) < 2**15) & (cells == np.round(cells))
        if not is_count.all():
            raise ValueError(f"a cell is a count of stones, not {cells[~is_count][0]}")
        cells = cells.astype(np.int16)
    running = _running.get()
    return cells.tobytes(), cells.shape[1], None if running is None else running[0]


def predicted(arrays: dict[str, Any]) -> Prediction:
    """For `predict`: its result."""
    if running := _running.get():
        # Copies, since the function may change the arrays in place.
        running[1].append({name: arrays[name].tobytes() for name in (*_OUTPUTS, "logits")})
    return Prediction(**arrays)


def export(model: Model, out: str | os.PathLike[str], *, game: Game | None = None) -> Export:
    """Writes a model as an ONNX file, for `game` or else for the one that `predict` assumes."""
    return Export(json.loads(_cairn.export(model, out, game)))

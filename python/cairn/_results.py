"""Results. Their fields are those that the command prints with `--json`."""

from collections.abc import Iterable
from html import escape
from importlib import import_module
from typing import Any

_ROWS_SHOWN = 30


class Record(dict[str, Any]):
    """A dictionary whose keys are also attributes."""

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__({key: _wrapped(value) for key, value in fields.items()})
        self.__dict__ = self

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no field {name!r}, only {', '.join(self)}")

    def __reduce__(self) -> tuple[type["Record"], tuple[dict[str, Any]]]:
        return type(self), (dict(self),)

    def _repr_html_(self) -> str:
        shown = {key: value for key, value in self.items() if value not in (None, [])}
        return _table(f"<th>{escape(key)}</th>{_cell(value)}" for key, value in shown.items())


class Table(list[Record]):
    """Rows with the same fields."""

    def to_pandas(self) -> Any:
        """The rows as a `DataFrame`. Only this needs pandas."""
        return import_module("pandas").json_normalize(self)

    def _repr_html_(self) -> str:
        columns = list(dict.fromkeys(key for row in self for key in row))
        rows = ["".join(f"<th>{escape(key)}</th>" for key in columns)]
        rows += ["".join(_cell(row.get(key)) for key in columns) for row in self[:_ROWS_SHOWN]]
        more = f"<p>{_ROWS_SHOWN} of {len(self):,} rows</p>" if len(self) > _ROWS_SHOWN else ""
        return _table(rows) + more


def _wrapped(value: Any) -> Any:
    if type(value) is dict:
        return Record(value)
    if type(value) is list and all(isinstance(row, dict) for row in value):
        return Table(map(Record, value))
    return value


def _table(rows: Iterable[str]) -> str:
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _cell(value: object) -> str:
    if isinstance(value, Record | Table):
        return f"<td>{value._repr_html_()}</td>"
    text = f"{value:.5g}" if isinstance(value, float) else "" if value is None else str(value)
    return f"<td>{escape(text)}</td>"


class Analysis(Record):
    """A player's move, and its opinion from the mover's side."""

    position: str
    move: str
    value: float
    draw: float | None
    margin: float | None
    line: str
    moves: Table | None = None


class Solution(Record):
    """A position's exact value for its mover. `result` is `unknown` if the limits came first."""

    position: str
    result: str
    margin: int | None
    line: str
    nodes: int
    grundy: int | None = None
    moves: Table | None = None


class Evaluation(Record):
    """How often a player keeps the result. `mistakes` has every one, the worst first."""

    positions: int
    decisive: int
    unsolved: int
    accuracy: float | None
    accuracy_low: float | None
    accuracy_high: float | None
    stages: Table
    seats: Table
    worst: Table
    mistakes: Table


class Agreement(Record):
    """How often a player moves as the records do, and how often its value names their winner."""

    positions: int
    move_agreement: float | None
    winner_accuracy: float | None
    stages: Table


class Scaling(Record):
    """A row for each player at each budget, and how each model's errors fall with its search."""

    evaluations: Table
    exponents: Table


class Replay(Record):
    """How a recorded game stands. `winner` is `first`, `second`, `draw`, or None if it goes on."""

    line: int
    plies: int
    position: str
    winner: str | None
    score: list[float] | None
    recorded_result: str | None


class Review(Record):
    """A recorded game's `moves`, each with its `mark` and the `stones_lost`."""

    number: int
    line: int
    moves: Table


class Fit(Record):
    """A network's accuracy on boards that it has not seen. `Model.load` takes the `folder`."""

    folder: str
    accuracy: float


class ExploitResult(Record):
    """`verdict` is `optimal`, `unknown`, or `exploitable` by the moves of `line`."""

    verdict: str
    line: str
    marked_line: str
    openings: int
    held: int
    theory: str | None
    result: str | None
    positions: int


class Proof(Record):
    """`verdict` is `proved`, `refuted`, or `unknown` if the time ran out."""

    verdict: str
    margin: int
    positions: int


class Verification(Record):
    """Whether a certificate holds. If it does not, `fault` says why."""

    valid: bool
    margin: int
    positions: int
    searched: int
    fault: str | None


class Export(Record):
    """Unless `legal_only`, the file's policy may give an illegal move a chance."""

    game: str
    cells: int
    columns: int
    legal_only: bool


class Tournament(Record):
    """The players' ratings, and the matches that they rest on."""

    players: Table
    matches: Table


class Iteration(Record):
    """A row of `metrics.csv`, with the iteration's rows of the other logs if it was evaluated."""

    iteration: int
    seconds: float
    loss: float | None
    arena: Table
    accuracy: Table

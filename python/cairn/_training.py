"""Training, and what it leaves in a folder."""

import json
import logging
import os
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from html import escape
from pathlib import Path

from cairn import _cairn
from cairn._arguments import Time, assignments, plain, time_text
from cairn._arrays import Arrays
from cairn._cairn import Game, Model
from cairn._results import Iteration, Record, Table


class Run:
    """A run's folder, with its settings and logs as they were when it was opened."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        settings, metrics, arena, accuracy, adversary = json.loads(_cairn.logs(folder))
        self.folder = Path(folder)
        self.settings: dict[str, object] = settings
        self.metrics = Table(map(Record, metrics))
        self.arena = Table(map(Record, arena))
        self.accuracy = Table(map(Record, accuracy))
        self.adversary = Table(map(Record, adversary))

    @property
    def iteration(self) -> int:
        """The last that is complete."""
        return int(self.metrics[-1].iteration) if self.metrics else 0

    @property
    def unbeatable(self) -> bool:
        """Whether the adversary found no defence that beats the newest model."""
        last = [(row.iteration, row.verdict) for row in self.adversary[-1:]]
        return last == [(self.iteration, "unbeatable")]

    @property
    def model(self) -> Model:
        """The newest model."""
        return Model.load(self.folder)

    def charts(self, *, x: str = "seconds") -> dict[str, str]:
        """The SVG of each chart by name, against seconds, cpu, iterations, games or simulations."""
        return dict(_cairn.charts(self.folder, x))

    def __fspath__(self) -> str:
        return os.fspath(self.folder)

    def __repr__(self) -> str:
        return f"Run({os.fspath(self)!r})"

    def _repr_html_(self) -> str:
        images = (
            f'<img alt="{escape(name)}" width="480" '
            f'src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'
            for name, svg in self.charts().items()
        )
        return f"<p>{escape(os.fspath(self))}, at iteration {self.iteration}</p>{''.join(images)}"


def _setup(settings: Mapping[str, object], preset: str | None) -> dict[str, object]:
    assigned = list(assignments(settings))
    return {"settings": assigned, "preset": preset, "out": None, "device": "cpu", "cluster": None}


def train(
    game: Game,
    *,
    out: str | os.PathLike[str] | None = None,
    iterations: int | None = None,
    time: Time | None = None,
    until: str | None = None,
    openings: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    preset: str | None = None,
    start_from: str | os.PathLike[str] | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    callback: Callable[[Iteration], object] | None = None,
    threads: int | None = None,
) -> Run:
    """Trains in the folder `out`, or resumes the run there, as `cairn train` does.

    It ends at iteration `iterations`, after `time`, at Ctrl-C, or when `callback` returns `False`.
    With `until="unbeatable"` it also ends once no defence beats the network alone, from the start
    and after every opening of up to `openings` plies. Notices go to the logger `cairn`.
    """
    chosen = dict(settings or {})
    if until not in (None, "unbeatable"):
        raise ValueError(f'until is "unbeatable" or None, not {until!r}')
    if until is not None:
        chosen["adversary.enabled"] = True
    if openings is not None:
        if until is None:
            raise ValueError("openings has no effect without until")
        chosen["adversary.openings"] = openings
    if seed is not None:
        chosen["seed"] = seed
    if start_from is not None:
        chosen["initial_model"] = json.dumps(os.fspath(start_from), ensure_ascii=False)

    def on_event(kind: str, text: str) -> bool:
        if kind == "notice":
            logging.getLogger("cairn").warning(text)
            return True
        fields = json.loads(text)
        iteration = Iteration(fields.pop("metrics") | fields)
        # Iteration 0 is the untrained model, which has no losses to log.
        if callback is None or iteration.iteration == 0:
            return True
        return plain(callback(iteration)) is not False

    setup = _setup(chosen, preset) | {"out": out, "device": device, "cluster": cluster}
    return Run(_cairn.train(game, setup, time_text(time), iterations, threads, on_event))


def self_play(
    game: Game,
    model: Model,
    *,
    games: int | None = None,
    seed: int = 1,
    settings: Mapping[str, object] | None = None,
    preset: str | None = None,
    threads: int | None = None,
) -> Arrays:
    """Samples of a model's games against itself, with the targets that Cairn would train on."""
    chosen = {**(settings or {}), "seed": seed}
    if games is not None:
        chosen["selfplay.games"] = games
    return _cairn.self_play(game, model, _setup(chosen, preset), threads)


def report(
    folders: Iterable[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    labels: Iterable[str] = (),
    x: str = "seconds",
) -> Path:
    """Writes charts and a page on runs, sweeps or tournaments into `out`, and returns the page."""
    if isinstance(folders, str | os.PathLike):
        folders = [folders]
    return _cairn.report(list(folders), list(labels), x, out)

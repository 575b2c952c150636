"""Training, and what it leaves in a folder."""

import json
import logging
import os
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from html import escape
from pathlib import Path

from cairn import _cairn
from cairn._arguments import (
    File,
    Time,
    assignments,
    native_player,
    native_positions,
    plain,
    setting_text,
    time_text,
)
from cairn._arrays import Samples
from cairn._cairn import Game, Model, Position
from cairn._network import Network
from cairn._results import Fit, Iteration, Record, Table


class Run:
    """A run's folder, with its settings and logs as they were when it was opened."""

    def __init__(self, folder: File) -> None:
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


def _setup(
    settings: Mapping[str, object] | None,
    preset: str | None,
    seed: int | None,
    start_from: File | None = None,
) -> dict[str, object]:
    chosen = dict(settings or {})
    if seed is not None:
        chosen["seed"] = seed
    if start_from is not None:
        chosen["initial_model"] = json.dumps(os.fspath(start_from), ensure_ascii=False)
    assigned = list(assignments(chosen))
    unset = {"out": None, "device": "cpu", "cluster": None, "then_unbeatable": False}
    return {"settings": assigned, "preset": preset, **unset}


def _listener(callback: Callable[[Iteration], object] | None) -> Callable[[str, str], bool]:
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

    return on_event


def train(
    game: Game,
    *,
    out: File | None = None,
    iterations: int | None = None,
    time: Time | None = None,
    cpu: Time | None = None,
    until: str | None = None,
    then: str | None = None,
    openings: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    preset: str | None = None,
    start_from: File | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    callback: Callable[[Iteration], object] | None = None,
    threads: int | None = None,
) -> Run:
    """Trains in the folder `out`, or resumes the run there, as `cairn train` does.

    It ends at iteration `iterations`, after `time` or that much `cpu` time, at Ctrl-C, or when
    `callback` returns `False`. With `until="unbeatable"` it also ends once no defence beats the
    network alone, from the start and after every opening of up to `openings` plies. With
    `then="unbeatable"` it goes on to that goal once its limit is reached. Notices go to the logger
    `cairn`.
    """
    chosen = dict(settings or {})
    for name, goal in [("until", until), ("then", then)]:
        if goal not in (None, "unbeatable"):
            raise ValueError(f'{name} is "unbeatable" or None, not {goal!r}')
    if then and until:
        raise ValueError("give until or then, not both")
    if until:
        chosen["adversary.enabled"] = True
    if openings is not None:
        if until is None:
            raise ValueError("openings has no effect without until")
        chosen["adversary.openings"] = openings
    setup = _setup(chosen, preset, seed, start_from)
    setup |= {"out": out, "device": device, "cluster": cluster, "then_unbeatable": bool(then)}
    length = (time_text(time), time_text(cpu), iterations)
    return Run(_cairn.train(game, setup, length, threads, _listener(callback)))


def sweep(
    game: Game,
    *,
    vary: Mapping[str, Iterable[object]] | None = None,
    methods: Iterable[File] = (),
    one_at_a_time: bool = False,
    seeds: int = 2,
    jobs: int = 1,
    out: File | None = None,
    iterations: int | None = None,
    time: Time | None = None,
    cpu: Time | None = None,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    preset: str | None = None,
    start_from: File | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    threads: int | None = None,
) -> Table:
    """Trains over seeds and settings into one report, as `cairn sweep` does. The same call resumes.

    `vary` has the values to try for each setting, and `methods` names presets or settings files.
    It gives a row for each run, whose `folder` is what `Run` takes.
    """
    names = [methods] if isinstance(methods, str | os.PathLike) else list(methods)
    if iterations is None and time is None and cpu is None:
        raise ValueError("a sweep needs a limit for each run: iterations, time or cpu")
    if names and preset is not None:
        raise ValueError("give methods or a preset, not both")
    if one_at_a_time and not vary:
        raise ValueError("one_at_a_time has no effect without vary")
    if jobs != 1 and cluster is not None:
        raise ValueError("a cluster works for one run at a time, so jobs must be 1")
    axes = []
    for key, values in (vary or {}).items():
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise ValueError(f"vary takes a list of values for {key}, not {values!r}")
        axes.append(f"{key}={','.join(map(setting_text, values))}")
    options: dict[str, object] = {
        "methods": [os.fspath(name) for name in names],
        "vary": axes,
        "one_at_a_time": one_at_a_time,
        "seeds": seeds,
        "jobs": jobs,
        "out": out,
    }
    setup = _setup(settings, preset, seed, start_from) | {"device": device, "cluster": cluster}
    length = (time_text(time), time_text(cpu), iterations)
    runs = _cairn.sweep(game, setup, options, length, threads, _listener(None))
    return Table(map(Record, json.loads(runs)))


def fit(
    game: Game,
    *,
    labels: Iterable[Position] | File,
    out: File | None = None,
    time: Time | None = None,
    cpu: Time | None = None,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    threads: int | None = None,
) -> Fit:
    """Trains a network on the exact values of `labels`, as a ceiling for self-play.

    Without `time` or `cpu`, it ends when it stops improving.
    """
    sample = (native_positions(labels), None, None, 1)
    setup = _setup(settings, None, seed) | {"out": out}
    length = (time_text(time), time_text(cpu), None)
    return Fit(json.loads(_cairn.fit(game, setup, sample, length, threads)))


def self_play(
    game: Game,
    model: Model | Network,
    *,
    games: int | None = None,
    simulations: int | None = None,
    seed: int = 1,
    settings: Mapping[str, object] | None = None,
    preset: str | None = None,
    threads: int | None = None,
) -> Samples:
    """A model's or a network's games against itself, with the targets that Cairn would train on.

    The same `seed` gives the same openings and noise, so give each round of training its own.
    """
    if not isinstance(model, Model | Network):
        raise ValueError(f"self_play takes a Model or a Network, not {model!r}")
    chosen = dict(settings or {})
    if games is not None:
        chosen["selfplay.games"] = games
    if simulations is not None:
        chosen["search.simulations"] = simulations
    setup = _setup(chosen, preset, seed)
    return Samples(**_cairn.self_play(game, native_player(model), setup, threads))


def report(
    folders: Iterable[File],
    out: File,
    *,
    labels: Iterable[str] = (),
    x: str = "seconds",
) -> Path:
    """Writes charts and a page on runs, sweeps or tournaments into `out`, and returns the page."""
    if isinstance(folders, str | os.PathLike):
        folders = [folders]
    return _cairn.report(list(folders), list(labels), x, out)

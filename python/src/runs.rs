//! Training, and what it leaves in a folder.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use cairn::games::AnyGame;
use cairn::{Device, Event, Limits, Report, Trainer};
use cairn_experiment::{Sweep, Variant};
use cairn_run::Overrides;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::{Player, Sample, cluster, parse_time};
use crate::arrays::Rows;
use crate::classes::Game;
use crate::numbers::{ANY, whole};
use crate::work::{Caller, json, raised, run};

/// The options of `cairn train` that make a trainer.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Setup {
    out: Option<PathBuf>,
    preset: Option<String>,
    /// Each key with its value as `--set` takes it.
    settings: Vec<(String, String)>,
    device: String,
    cluster: Option<String>,
    then_unbeatable: bool,
}

impl Setup {
    fn trainer(self, game: &Game) -> cairn::Result<Trainer<AnyGame>> {
        let device: Device = self.device.parse()?;
        device.check()?;
        let mut trainer = Trainer::beside(&game.solver, game.memory).device(device);
        for (key, value) in self.settings {
            trainer = trainer.set(&key, value);
        }
        if let Some(folder) = self.out {
            trainer = trainer.dir(folder);
        }
        if let Some(url) = &self.cluster {
            trainer = trainer.executor(cluster(url)?);
        }
        if self.then_unbeatable {
            trainer = trainer.then_unbeatable();
        }
        match &self.preset {
            Some(name) => trainer.preset(name),
            None => Ok(trainer),
        }
    }
}

/// A time, a CPU time, and a number of iterations.
#[derive(FromPyObject)]
pub struct Length(Option<String>, Option<String>, Option<i128>);

impl Length {
    fn limits(self) -> PyResult<Limits> {
        let mut limits = Limits::NONE;
        limits.time = parse_time("time", self.0.as_deref())?;
        limits.cpu = parse_time("cpu", self.1.as_deref())?;
        limits.iterations = self.2.map(|count| whole("iterations", count, ANY)).transpose()?;
        Ok(limits)
    }
}

/// `on_event` takes a kind and a text, and returns whether to go on.
fn tell(on_event: &Arc<Py<PyAny>>, caller: &Caller, event: Event<'_>) -> ControlFlow<()> {
    let (kind, text) = match event {
        Event::Notice(notice) => ("notice", Ok(notice.to_owned())),
        Event::Iteration(iteration) => ("iteration", json(iteration)),
        _ => return ControlFlow::Continue(()),
    };
    let on_event = Arc::clone(on_event);
    match caller.call(move |py| on_event.call1(py, (kind, text?))?.is_truthy(py)) {
        Ok(true) => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    }
}

#[pyfunction]
pub fn train(
    py: Python<'_>,
    game: &Game,
    setup: Setup,
    length: Length,
    threads: Option<i128>,
    on_event: Py<PyAny>,
) -> PyResult<PathBuf> {
    let (limits, on_event) = (length.limits()?, Arc::new(on_event));
    run(py, threads, |caller| {
        let limits = limits.until(&caller.stop);
        Ok(setup.trainer(game)?.run(&limits, |event| tell(&on_event, caller, event))?.folder)
    })
}

/// The options of `cairn sweep` that say which runs it makes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SweepOptions {
    methods: Vec<String>,
    /// Each as `KEY=A,B`.
    vary: Vec<String>,
    one_at_a_time: bool,
    seeds: i128,
    jobs: i128,
    out: Option<PathBuf>,
}

#[pyfunction]
pub fn sweep(
    py: Python<'_>,
    game: &Game,
    setup: Setup,
    options: SweepOptions,
    length: Length,
    threads: Option<i128>,
    on_event: Py<PyAny>,
) -> PyResult<String> {
    let SweepOptions { methods, vary, one_at_a_time, seeds, jobs, out } = options;
    let (seeds, jobs) = (whole("seeds", seeds, 1..=1000)?, whole("jobs", jobs, 1..=256)?);
    let (limits, on_event) = (length.limits()?, Arc::new(on_event));
    json(&run(py, threads, |caller| {
        let folder = &Sweep::folder(game.rules(), out)?;
        let variants = &Variant::all(&methods, &Overrides::from_file, &vary, one_at_a_time)?;
        let (trainer, limits) = (&setup.trainer(game)?, limits.until(&caller.stop));
        let sweep = Sweep { trainer, variants, seeds, jobs, folder, limits };
        let entries = sweep.plan()?;
        sweep.run(&entries, &|trainer, index, limits| {
            let on_event = &mut |event: Event<'_>| tell(&on_event, caller, event);
            trainer.train(&entries[index].setup, limits, on_event).map(drop)
        })?;
        let standings = sweep.standings(&entries)?;
        sweep.report(&standings)?;
        Ok(standings)
    })?)
}

#[pyfunction]
pub fn fit(
    py: Python<'_>,
    game: &Game,
    setup: Setup,
    labels: Sample,
    length: Length,
    threads: Option<i128>,
) -> PyResult<String> {
    let (labels, limits) = (labels.test(game)?, length.limits()?);
    json(&run(py, threads, |caller| {
        let limits = limits.until(&caller.stop);
        setup.trainer(game)?.fit(&labels.limits(limits.stops()), &limits)
    })?)
}

#[pyfunction]
pub fn self_play<'py>(
    py: Python<'py>,
    game: &Game,
    player: Player,
    setup: Setup,
    threads: Option<i128>,
) -> PyResult<Bound<'py, PyDict>> {
    let played = run(py, threads, |caller| {
        let player = player.load(game, None, caller)?;
        setup.trainer(game)?.self_play(&player, &Limits::NONE.until(&caller.stop))
    })?;
    Rows::new(game.rules(), played).samples(py)
}

/// The settings and the logs.
#[pyfunction]
pub fn logs(py: Python<'_>, folder: PathBuf) -> PyResult<String> {
    let run = py.detach(|| cairn_report::Run::read(&folder, String::new())).map_err(raised)?;
    json(&(run.config.flat(), &run.metrics, &run.arena, &run.accuracy, &run.adversary))
}

fn report_on(folders: Vec<PathBuf>, labels: Vec<String>, x: &str) -> PyResult<Report> {
    let x = x.parse().map_err(|cause| PyValueError::new_err(format!("x: {cause}")))?;
    Ok(Report::new(folders).labels(labels).x(x))
}

#[pyfunction]
pub fn charts(py: Python<'_>, folder: PathBuf, x: &str) -> PyResult<Vec<(String, String)>> {
    let report = report_on(vec![folder], Vec::new(), x)?;
    run(py, None, |_| report.charts())
}

#[pyfunction]
pub fn report(
    py: Python<'_>,
    folders: Vec<PathBuf>,
    labels: Vec<String>,
    x: &str,
    out: PathBuf,
) -> PyResult<PathBuf> {
    let report = report_on(folders, labels, x)?;
    run(py, None, |_| report.write(out))
}

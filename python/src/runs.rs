//! Training, and what it leaves in a folder.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use cairn::games::AnyGame;
use cairn::{Device, Error, ErrorKind, Event, Limits, Report, Trainer};
use cairn_train::{Round, SelfPlay};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::{cluster, limits};
use crate::arrays::Arrays;
use crate::classes::{Game, Model};
use crate::numbers::{ANY, whole};
use crate::work::{json, raised, run};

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
        match &self.preset {
            Some(name) => trainer.preset(name),
            None => Ok(trainer),
        }
    }
}

/// `on_event` takes a kind and a text, and returns whether to go on.
#[pyfunction]
pub fn train(
    py: Python<'_>,
    game: &Game,
    setup: Setup,
    time: Option<&str>,
    iterations: Option<i128>,
    threads: Option<i128>,
    on_event: Py<PyAny>,
) -> PyResult<PathBuf> {
    let mut limits = limits(time, None)?;
    limits.iterations = iterations.map(|count| whole("iterations", count, ANY)).transpose()?;
    let on_event = Arc::new(on_event);
    run(py, threads, |caller| {
        let tell = |event: Event<'_>| {
            let (kind, text) = match event {
                Event::Notice(notice) => ("notice", Ok(notice.to_owned())),
                Event::Iteration(iteration) => ("iteration", json(iteration)),
                _ => return ControlFlow::Continue(()),
            };
            let on_event = Arc::clone(&on_event);
            match caller.call(move |py| on_event.call1(py, (kind, text?))?.is_truthy(py)) {
                Ok(true) => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            }
        };
        let limits = limits.until(&caller.stop);
        Ok(setup.trainer(game)?.run(&limits, tell)?.folder)
    })
}

#[pyfunction]
pub fn self_play<'py>(
    py: Python<'py>,
    game: &Game,
    model: &Model,
    setup: Setup,
    threads: Option<i128>,
) -> PyResult<Bound<'py, PyAny>> {
    let games = run(py, threads, |caller| {
        let config = setup.trainer(game)?.config()?;
        config.check_size(game.rules())?;
        let round = Round { model: &model.0, config: &config, iteration: 1 };
        let games = SelfPlay::new(game.rules(), round)?.run(&Limits::NONE.until(&caller.stop));
        games.ok_or_else(|| Error::new(ErrorKind::Stopped, "self-play was stopped"))
    })?;
    let mut arrays = Arrays::new(game.rules());
    arrays.push_samples(&games.samples);
    arrays.to_numpy(py)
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

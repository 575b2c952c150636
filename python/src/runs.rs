//! Training, and what it leaves in a folder.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use cairn::erased::{RunLogs, Training};
use cairn::{Event, Limits, Report};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::limits;
use crate::classes::{Game, Model};
use crate::numbers::{ANY, whole};
use crate::work::{json, raised, run};

/// The folder, the preset and the settings.
#[derive(FromPyObject)]
pub struct Setup(Option<PathBuf>, Option<String>, Vec<(String, String)>);

impl From<Setup> for Training {
    fn from(Setup(folder, preset, settings): Setup) -> Self {
        Self { folder, preset, settings }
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
        let mut tell = |event: Event<'_>| {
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
        Ok(game.rules.learning().train(&setup.into(), &limits, &mut tell)?.folder)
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
    let arrays = run(py, threads, |caller| {
        game.rules.learning().self_play(&model.0, &setup.into(), &Limits::NONE.until(&caller.stop))
    })?;
    game.to_numpy(py, &[arrays])
}

/// The settings and the three logs.
#[pyfunction]
pub fn logs(py: Python<'_>, folder: PathBuf) -> PyResult<String> {
    let run = py.detach(|| RunLogs::read(&folder, String::new())).map_err(raised)?;
    json(&(run.config.flat(), &run.metrics, &run.arena, &run.accuracy))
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

//! How far each run of a sweep has come.

use std::path::PathBuf;

use cairn_core::Result;
use cairn_run::{AccuracyRow, ArenaRow, Log, MetricsRow};
use serde::Serialize;

/// How one run stands.
#[derive(Serialize)]
pub struct RunStanding {
    pub settings: String,
    pub seed: u64,
    pub folder: PathBuf,
    pub iteration: u64,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub accuracy: Option<f64>,
    pub search_accuracy: Option<f64>,
    /// The share of the points from all the baselines.
    pub score: Option<f64>,
}

impl RunStanding {
    pub fn read(settings: String, seed: u64, folder: PathBuf) -> Result<Option<Self>> {
        let metrics = MetricsRow::read(&folder)?;
        let arena = ArenaRow::read(&folder)?;
        let accuracy = AccuracyRow::read(&folder)?;
        let accuracy = |search: bool| -> Option<f64> {
            accuracy
                .iter()
                .rfind(|row| row.group == AccuracyRow::ALL && (row.simulations > 0) == search)?
                .accuracy
        };
        let latest = arena.iter().filter(|row| {
            Some(row.iteration) == arena.last().map(Log::iteration)
                && row.earlier_iteration().is_none()
        });
        Ok(metrics.last().map(|last| Self {
            settings,
            seed,
            folder,
            iteration: last.iteration,
            seconds: last.seconds,
            cpu_seconds: metrics.iter().filter_map(|row| row.cpu_seconds).sum(),
            accuracy: accuracy(false),
            search_accuracy: accuracy(true),
            score: mean(&latest.map(ArenaRow::score).collect::<Vec<f64>>()),
        }))
    }
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

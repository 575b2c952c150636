//! How far each run of a sweep has come.

use std::path::PathBuf;

use cairn_core::Result;
use cairn_run::{ArenaRow, Log, MetricsRow};
use cairn_train::Status;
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
        if MetricsRow::read(&folder)?.is_empty() {
            return Ok(None);
        }
        let Status { iteration, seconds, cpu_seconds, accuracy, search_accuracy, .. } =
            Status::read(&folder)?;
        let mut baselines = ArenaRow::read(&folder)?;
        baselines.retain(|row| row.earlier_iteration().is_none());
        let last = baselines.last().map(Log::iteration);
        baselines.retain(|row| Some(row.iteration) == last);
        let score = mean(&baselines.iter().map(ArenaRow::score).collect::<Vec<f64>>());
        Ok(Some(Self {
            settings,
            seed,
            folder,
            iteration,
            seconds,
            cpu_seconds,
            accuracy,
            search_accuracy,
            score,
        }))
    }
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

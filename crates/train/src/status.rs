//! Where a run stands, as any process can see from its folder.

use std::path::Path;

use cairn_core::{Error, Result};
use cairn_io::files;
use cairn_run::{AccuracyRow, FAILURE, Log, MetricsRow};
use serde::Serialize;

use crate::folder::RunFolder;

/// Where a run stands, live or stopped. `status --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// As it was given.
    pub folder: String,
    /// The game's id.
    pub game: String,
    /// The last iteration in its logs.
    pub iteration: u64,
    /// Its training time, over all calls.
    pub seconds: f64,
    /// The same, summed over the threads.
    pub cpu_seconds: f64,
    /// Whether a trainer is at work on it.
    pub running: bool,
    /// The latest accuracy of the network alone, if the game has an oracle.
    pub accuracy: Option<f64>,
    /// The latest with search.
    pub search_accuracy: Option<f64>,
    /// A random player's, on the same positions.
    pub chance: Option<f64>,
    /// Why its last call failed, if it did.
    pub failure: Option<String>,
}

impl Status {
    /// Reads a run's folder, without disturbing its trainer.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let config = if RunFolder::is_run(folder) { RunFolder::config_in(folder)? } else { None };
        let config = config
            .ok_or_else(|| Error::input(format!("{} is not a run folder", folder.display())))?;
        let metrics = MetricsRow::read(folder)?;
        let accuracy = AccuracyRow::read(folder)?;
        let latest = |with_search: bool| {
            accuracy
                .iter()
                .rfind(|row| row.group == AccuracyRow::ALL && (row.simulations > 0) == with_search)
        };
        Ok(Self {
            folder: folder.display().to_string(),
            game: config.game,
            iteration: metrics.last().map_or(0, |row| row.iteration),
            seconds: metrics.last().map_or(0.0, |row| row.seconds),
            cpu_seconds: metrics
                .iter()
                .filter_map(|row| row.cpu_seconds)
                .fold(0.0, |sum, seconds| sum + seconds),
            running: RunFolder::is_locked(folder),
            accuracy: latest(false).and_then(|row| row.accuracy),
            search_accuracy: latest(true).and_then(|row| row.accuracy),
            chance: latest(false).and_then(|row| row.chance),
            failure: files::read_text(&folder.join(FAILURE))
                .ok()
                .map(|text| text.trim().to_owned()),
        })
    }
}

//! Where a run stands, as any process can see from its folder.

use std::path::Path;

use cairn_core::{Error, Result};
use cairn_io::files;
use cairn_run::{AccuracyRow, AdversaryRow, FAILURE, Log, MetricsRow};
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
    /// Whether it began from a model that saw exact labels.
    pub exact_labels: bool,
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
    /// Set if those leave out the stages with more stones in play than this.
    pub max_stones: Option<u32>,
    /// Then, the share of a game's moves that are made in the stages that they cover.
    pub move_share: Option<f64>,
    /// The adversary's last round, if it has had one.
    pub adversary: Option<AdversaryRow>,
    /// Why its last call failed, if it did.
    pub failure: Option<String>,
}

impl Status {
    /// Reads a run's folder, without disturbing its trainer.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let config = if RunFolder::is_run(folder) { RunFolder::config_in(folder)? } else { None };
        let Some(config) = config else {
            return Err(Error::input(format!("{} is not a run folder", folder.display())));
        };
        let mut status = Self {
            folder: folder.display().to_string(),
            game: config.game,
            exact_labels: config.exact_labels,
            iteration: 0,
            seconds: 0.0,
            cpu_seconds: 0.0,
            running: RunFolder::is_locked(folder),
            accuracy: None,
            search_accuracy: None,
            chance: None,
            max_stones: None,
            move_share: None,
            adversary: AdversaryRow::read(folder)?.pop(),
            failure: None,
        };
        for row in MetricsRow::read(folder)? {
            (status.iteration, status.seconds) = (row.iteration, row.seconds);
            status.cpu_seconds += row.cpu_seconds.unwrap_or(0.0);
        }
        for row in AccuracyRow::read(folder)? {
            if row.group != AccuracyRow::ALL {
                continue;
            }
            if row.simulations == 0 {
                (status.accuracy, status.chance) = (row.accuracy, row.chance);
                (status.max_stones, status.move_share) = (row.max_stones, row.move_share);
            } else {
                status.search_accuracy = row.accuracy;
            }
        }
        if let Ok(reason) = files::read_text(&folder.join(FAILURE)) {
            status.failure = Some(reason.trim().to_owned());
        }
        Ok(status)
    }
}

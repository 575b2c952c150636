//! A run as its folder has it, perhaps while it is still being written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cairn_core::Result;
use cairn_net::Model;
use cairn_run::{AccuracyRow, AdversaryRow, ArenaRow, CONFIG, Config, Log, MetricsRow, Overrides};

use crate::work::Work;

pub struct Run {
    pub name: String,
    pub folder: PathBuf,
    pub config: Config,
    /// Each log in order of iteration.
    pub metrics: Vec<MetricsRow>,
    pub arena: Vec<ArenaRow>,
    pub accuracy: Vec<AccuracyRow>,
    pub adversary: Vec<AdversaryRow>,
    work: BTreeMap<u64, Work>,
}

impl Run {
    pub fn read(folder: &Path, mut name: String) -> Result<Self> {
        let config = Config::from_stored(&Overrides::from_file(&folder.join(CONFIG))?)?;
        if config.exact_labels {
            name += Model::MARK;
        }
        let metrics = MetricsRow::read(folder)?;
        let mut total = Work::default();
        let mut work = BTreeMap::new();
        for row in &metrics {
            total = total.after(row);
            work.insert(row.iteration, total);
        }
        let arena = timed_rows(folder, &work)?;
        let accuracy = timed_rows(folder, &work)?;
        let (adversary, folder) = (timed_rows(folder, &work)?, folder.to_owned());
        Ok(Self { name, folder, config, metrics, arena, accuracy, adversary, work })
    }

    /// The work up to an iteration.
    pub fn work(&self, iteration: u64) -> Work {
        self.work.range(..=iteration).next_back().map_or_else(Work::default, |(_, work)| *work)
    }

    /// The baselines, in the order in which they were first played.
    pub fn opponents(&self) -> Vec<&str> {
        distinct(
            self.arena
                .iter()
                .filter(|row| row.earlier_iteration().is_none())
                .map(|row| row.opponent.as_str()),
        )
    }

    /// The last evaluation's matches.
    pub fn last_matches(&self) -> impl Iterator<Item = &ArenaRow> {
        let last = self.arena.last().map(Log::iteration);
        self.arena.iter().filter(move |row| Some(row.iteration) == last)
    }
}

/// A log's rows, but for those that were written after the metrics were read.
fn timed_rows<T: Log>(folder: &Path, work: &BTreeMap<u64, Work>) -> Result<Vec<T>> {
    let mut rows = T::read(folder)?;
    rows.retain(|row| work.contains_key(&row.iteration()));
    Ok(rows)
}

/// The first of each of a few different items.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}

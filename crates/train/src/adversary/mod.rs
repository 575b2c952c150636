//! The adversary: it walks every defence against the network, finds the moves that give the result
//! away and better ones, and has the learner take them in.
//!
//! It knows the rules and the network, and no solver. The best result needs none: if one seat wins
//! every line, or both seats draw every line, then that is the value of the game.

mod correct;
mod lessons;
mod schedule;
mod search;

use std::path::PathBuf;

use cairn_core::{Game, Limits, Progress, Result, Stopwatch};
use cairn_net::{Kernel, Matrix, Model};
use cairn_run::{AdversaryRow, AdversaryVerdict, Config};
use cairn_walk::{Walk, every_opening};

use self::lessons::Lessons;
pub use self::schedule::Schedule;

pub struct Adversary<'a, G: Game> {
    pub game: &'a G,
    pub config: &'a Config,
    pub memory_bytes: u64,
    pub progress: &'a Progress,
    /// Where an unfinished search is kept.
    pub folder: PathBuf,
}

impl<G: Game> Adversary<'_, G> {
    /// One round: its row of the log, and the corrected weights if it made any. `None` if it is
    /// stopped.
    pub fn round(
        &self,
        model: &Model,
        most_positions: u64,
        limits: &Limits,
    ) -> Result<Option<(AdversaryRow, Option<Vec<Matrix>>)>> {
        let began = Stopwatch::start();
        // What is certified is the file.
        let kernel = Kernel::new(&Model::from_bytes(&model.to_bytes())?, self.game)?;
        let plies = self.config.adversary.openings;
        let mut openings = Vec::new();
        for plies in 0..=plies {
            openings.extend(every_opening(self.game, plies)?);
        }

        let mut walk = Walk::new("trying defences", self.memory_bytes, limits, self.progress);
        walk.keep_among(&self.folder, Walk::subject(self.game, &(model.checksum(), plies)))?;
        walk.limit = most_positions;
        let goals = search::best_results(&mut walk, &kernel, &openings)?;
        let stops = walk.stops().clone();
        let mut row = AdversaryRow::default();
        row.examined = walk.examined();
        if stops.is_stopped() || row.examined >= SAVED_POSITIONS {
            walk.save()?;
        }
        let book = walk.into_book();

        let mut weights = None;
        if let Some(goals) = goals {
            let mut lessons = Lessons::new(self.game, &kernel, book, self.memory_bytes / 2);
            let walk =
                Walk::new("listing the strategy", self.memory_bytes / 2, &stops, self.progress);
            lessons.collect(walk, &goals)?;
            row.positions = Some(lessons.positions);
            row.corrections = Some(lessons.corrections);
            if lessons.corrections == 0 {
                row.verdict = AdversaryVerdict::Unbeatable;
            } else {
                row.verdict = AdversaryVerdict::Corrected;
                let samples = lessons.into_samples();
                weights = correct::take_in(self.game, model, self.config, &samples, &stops)?;
            }
        }
        if stops.is_stopped() {
            return Ok(None);
        }
        // A folder that will not go costs only space.
        let _ = std::fs::remove_dir_all(&self.folder);
        row.seconds = began.elapsed().as_secs_f64();
        Ok(Some((row, weights)))
    }
}

/// A search of this many positions is saved when it ends, in case the rest of the round is cut
/// short.
const SAVED_POSITIONS: u64 = 20_000_000;

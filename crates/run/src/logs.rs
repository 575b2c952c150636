//! A run's CSV logs. `docs/formats.md` describes the columns.

use std::path::Path;

use cairn_core::Result;
use cairn_io::{CsvTable, files, read_as_written, to_csv};
use cairn_stats::Pairs;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

/// The rows of one CSV file in a run folder.
pub trait Log: Serialize + DeserializeOwned + Default {
    const FILE: &str;
    /// The columns without which the rows would say something false.
    const REQUIRED: &[&str];

    fn iteration(&self) -> u64;

    fn parse(text: &str) -> Result<Vec<Self>> {
        CsvTable::parse(text, Self::REQUIRED)
    }

    /// An absent file has no rows.
    fn read(folder: &Path) -> Result<Vec<Self>> {
        let path = folder.join(Self::FILE);
        if !path.exists() {
            return Ok(Vec::new());
        }
        let mut rows = match read_as_written(&path, &Self::header()) {
            Some(rows) => rows,
            None => Self::parse(&files::read_text(&path)?)
                .map_err(|error| error.within(path.display()))?,
        };
        // A spreadsheet may have sorted them by something else.
        rows.sort_by_key(Self::iteration);
        Ok(rows)
    }

    fn header() -> Vec<u8> {
        let sample = to_csv([Self::default()], true);
        sample.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default().to_vec()
    }
}

macro_rules! logs {
    ($($row:ty => $file:literal, $required:expr;)*) => {$(
        impl Log for $row {
            const FILE: &str = $file;
            const REQUIRED: &[&str] = &$required;

            fn iteration(&self) -> u64 {
                self.iteration
            }
        }
    )*};
}
logs! {
    MetricsRow => "metrics.csv", ["iteration", "seconds"];
    ArenaRow => "arena.csv", ["iteration", "opponent", "wins", "draws", "losses"];
    AccuracyRow => "accuracy.csv", ["iteration", "simulations", "group", "accuracy"];
    ChangeRow => "changes.csv", ["iteration"];
    AdversaryRow => "adversary.csv", ["iteration", "verdict"];
}

fn lower_case<'de, D: Deserializer<'de>>(cell: D) -> Result<String, D::Error> {
    String::deserialize(cell).map(|text| text.to_lowercase())
}

/// A player's spec. Only a path keeps its letter case.
fn player<'de, D: Deserializer<'de>>(cell: D) -> Result<String, D::Error> {
    let text = String::deserialize(cell)?;
    let lower = text.to_lowercase();
    let is_built_in = ["random", "perfect", "minimax", "mcts", "iteration"]
        .contains(&lower.split([':', ' ']).next().unwrap_or_default());
    Ok(if is_built_in { lower } else { text })
}

/// A row of `metrics.csv`: one iteration. The formats page describes the columns.
///
/// Iteration 0 is the untrained model, which has no losses or speeds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MetricsRow {
    pub iteration: u64,
    pub seconds: f64,
    pub games: u64,
    pub draws: u64,
    pub capped_games: u64,
    pub plies: u64,
    pub samples: u64,
    pub buffer: u64,
    pub steps: u64,
    pub learning_rate: Option<f32>,
    pub loss: Option<f32>,
    pub policy_loss: Option<f32>,
    pub value_loss: Option<f32>,
    pub margin_loss: Option<f32>,
    pub simulations: u64,
    pub simulations_per_second: Option<f64>,
    pub samples_per_second: Option<f64>,
    pub selfplay_seconds: f64,
    pub training_seconds: f64,
    pub evaluation_seconds: f64,
    pub memory_mb: Option<f64>,
    pub cpu_seconds: Option<f64>,
    pub parameters: Option<u64>,
    pub simulations_per_move: Option<u32>,
    pub batch: Option<u64>,
    pub settled_heap: Option<u64>,
    pub disagreements: Option<u64>,
}

/// A row of `arena.csv`: one match of a checkpoint, counted for the checkpoint.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ArenaRow {
    pub iteration: u64,
    #[serde(deserialize_with = "player")]
    pub opponent: String,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub distinct_games: u64,
    pub simulations: u32,
    pub pairs: Pairs,
    pub won_starts: Option<u64>,
    pub converted: Option<u64>,
}

impl ArenaRow {
    /// How `opponent` names the run's own model of an earlier iteration: this, and its number.
    #[doc(hidden)]
    pub const EARLIER: &str = "iteration ";

    /// The iteration of the opponent, if that is an earlier model of the same run.
    pub fn earlier_iteration(&self) -> Option<u64> {
        self.opponent.strip_prefix(Self::EARLIER)?.split(' ').next()?.parse().ok()
    }

    /// The share of the points.
    pub fn score(&self) -> f64 {
        let [wins, draws, losses] = [self.wins, self.draws, self.losses].map(|count| count as f64);
        (wins + draws / 2.0) / (wins + draws + losses).max(1.0)
    }
}

/// A row of `accuracy.csv`: a checkpoint against the optimum, at one number of simulations and on
/// one group of positions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AccuracyRow {
    pub iteration: u64,
    pub simulations: u32,
    /// `all`, a stage or a seat.
    #[serde(deserialize_with = "lower_case")]
    pub group: String,
    pub positions: usize,
    pub decisive: usize,
    pub unsolved: usize,
    /// Set if the positions leave out the stages with more stones in play than this.
    pub max_stones: Option<u32>,
    pub accuracy: Option<f64>,
    pub accuracy_low: Option<f64>,
    pub accuracy_high: Option<f64>,
    pub chance: Option<f64>,
    pub won_accuracy: Option<f64>,
    pub stones_lost: Option<f64>,
    pub value_error: Option<f64>,
    pub calibration_error: Option<f64>,
    /// Positions that are left out, since a move's result turns on repetition and is only bounded.
    pub undecided: usize,
    /// With `max_stones`, the share of a game's moves that are made in the stages of `all`, or in
    /// this stage.
    pub move_share: Option<f64>,
}

impl AccuracyRow {
    pub const ALL: &str = "all";
}

/// The part of a game that a figure covers, in words, unless it covers the whole.
pub fn coverage(max_stones: Option<u32>, move_share: Option<f64>) -> Option<String> {
    let mut text = format!("at most {} stones in play", max_stones?);
    if let Some(share) = move_share {
        text += &format!(", where {:.0}% of a game's moves are made", 100.0 * share);
    }
    Some(text)
}

/// How a round of the adversary ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AdversaryVerdict {
    /// The walk used up its positions, so self-play goes on.
    #[default]
    TooLarge,
    /// The walk found a strategy, and the network took in the moves that it lacked.
    Corrected,
    /// No defence beats the network.
    Unbeatable,
}

/// A row of `adversary.csv`: an iteration in which the adversary walked the defences.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AdversaryRow {
    pub iteration: u64,
    pub verdict: AdversaryVerdict,
    /// The positions of both seats that the search examined.
    pub examined: u64,
    /// The network's positions in the strategy that it found.
    pub positions: Option<u64>,
    /// Those in which the network's own move did not hold.
    pub corrections: Option<u64>,
    pub seconds: f64,
}

/// A setting that was changed when the run resumed after this iteration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangeRow {
    pub iteration: u64,
    pub setting: String,
    pub from: String,
    pub to: String,
}

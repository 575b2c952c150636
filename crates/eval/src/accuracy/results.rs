//! What comparing a player with the optimum gives.

use cairn_core::Outcome;
use serde::Serialize;

/// A player against the optimum. `eval --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The game's id.
    pub game: String,
    /// The player's name.
    pub player: String,
    /// The same without its number of simulations, if it is a model that has one.
    pub model: Option<String>,
    /// That number.
    pub simulations: Option<u32>,
    /// Whether its model was fitted to solved positions, or began from one that was.
    pub exact_labels: bool,
    /// On all the positions.
    #[serde(flatten)]
    pub overall: Summary,
    /// Positions that the solver did not settle. Their stages are left out whole.
    pub unsolved: usize,
    /// Positions that are left out, since a move's result turns on repetition and is only bounded.
    pub undecided: usize,
    /// Set if the positions leave out the stages with more stones in play than this.
    pub max_stones: Option<u32>,
    /// Then, the share of a close game's moves that are made in the stages that they do cover.
    pub move_share: Option<f64>,
    /// Whether the positions are all that the game has.
    pub complete: bool,
    /// By the stones in play, the opening first.
    pub stages: Vec<Group>,
    /// By the mover, where positions have one.
    pub seats: Vec<Group>,
    /// The decisive positions of a game with a score, by the best move's margin, the closest first.
    pub closeness: Vec<Group>,
    /// The decisive positions, by the number of moves that keep the best result.
    pub good_moves: Vec<Group>,
    /// In a game of heaps: by their number, by the largest, and by the position's Grundy number.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub heaps: Vec<Group>,
    /// Where heaps split, on positions from games, which have more heaps than the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_games: Option<Summary>,
    /// Of a run that keeps positions out of its samples: on those, and on the rest.
    #[serde(skip)]
    pub(crate) held_out: Vec<Group>,
    /// Predicted against exact scores, for a player whose value is a probability.
    pub calibration: Vec<Bin>,
    /// A few mistakes, the worst first.
    pub worst: Vec<Mistake>,
    /// Every mistake, in the same order. It is not serialised.
    #[serde(skip)]
    pub mistakes: Vec<Mistake>,
    /// Whether it gave the result away, in each decisive position.
    #[serde(skip)]
    pub(crate) failed: Vec<bool>,
}

/// The figures for some positions. Shares run from 0 to 1, and are absent where nothing counts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many there are.
    pub positions: usize,
    /// Those whose moves do not all lead to the same result.
    pub decisive: usize,
    /// Those of them in which the move gives the best result away.
    pub errors: usize,
    /// The share of decisive positions in which the move keeps the best result.
    pub accuracy: Option<f64>,
    /// The lower end of its 95% interval.
    pub accuracy_low: Option<f64>,
    /// The upper end.
    pub accuracy_high: Option<f64>,
    /// The accuracy of a uniformly random move.
    pub chance: Option<f64>,
    /// Positions that the mover wins with perfect play.
    pub won_positions: usize,
    /// The share of them in which the move wins.
    pub won_accuracy: Option<f64>,
    /// The share of lost positions in which the value is below 0, if it is a probability.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_accuracy: Option<f64>,
    /// The mean margin given away by a move.
    pub stones_lost: Option<f64>,
    /// The mean distance from the value to the exact -1, 0 or 1, with each result weighted equally.
    pub value_error: Option<f64>,
    /// The mean gap between predicted and exact score over the calibration bins.
    pub calibration_error: Option<f64>,
}

/// Some of the positions, such as a stage or a seat.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// Such as `9 to 16 stones`.
    pub name: String,
    /// Of a stage, where some are left out: the share of a close game's moves that are made in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub move_share: Option<f64>,
    /// On its positions.
    #[serde(flatten)]
    pub summary: Summary,
}

/// Positions with about the same predicted score, with each exact result weighted equally.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Bin {
    /// Their mean score by the player, from 0 to 1.
    pub predicted: f64,
    /// Their mean score under perfect play.
    pub exact: f64,
    /// Their share of all the positions.
    pub weight: f64,
}

/// A move that gives something away.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// In the game's notation.
    pub position: String,
    /// The player's move.
    #[serde(rename = "move")]
    pub played: String,
    /// What perfect play makes of that.
    pub result: Outcome,
    /// A move that takes the best margin.
    pub best_move: String,
    /// What perfect play makes of that one.
    pub best_result: Outcome,
    /// The difference of their margins, in a game with a score.
    pub stones_lost: Option<i32>,
    /// The position's stage, such as `9 to 16 stones`.
    pub stage: String,
    /// The exact final margin after the player's move, in a game with a score.
    pub margin: Option<i32>,
    /// That after the best move.
    pub best_margin: Option<i32>,
    /// That after every legal move, as in `1:-2 3:4`.
    pub margins: Option<String>,
    /// The chance that the player's network gives its move before any search.
    pub prior: Option<f32>,
    /// The chance that it gives the best move.
    pub best_prior: Option<f32>,
}

//! What the solver proved, as plain values.

use std::fmt;

use cairn_core::{Game, GameExt, Outcome, Result, signed};
use serde::{Serialize, Serializer};

use crate::oracle::Bounds;

/// What is proved about a position or a move, for the mover under perfect play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ExactValue {
    /// The result, which is often known before the margin is. `None` is serialised as `unknown`.
    #[serde(serialize_with = "or_unknown")]
    pub result: Option<Outcome>,
    /// The final margin in stones, in a game with a score.
    pub margin: Option<i32>,
    /// The least that the margin can be.
    pub margin_low: Option<i32>,
    /// The most that the margin can be.
    pub margin_high: Option<i32>,
}

fn result_name(result: Option<Outcome>) -> &'static str {
    result.map_or("unknown", Outcome::name)
}

fn or_unknown<S: Serializer>(result: &Option<Outcome>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(result_name(*result))
}

impl ExactValue {
    #[doc(hidden)]
    pub fn new<G: Game>(game: &G, bounds: Bounds) -> Self {
        let keeps_score = game.keeps_score();
        Self {
            result: bounds.outcome(),
            margin: bounds.margin().filter(|_| keeps_score),
            margin_low: keeps_score.then_some(bounds.lower),
            margin_high: keeps_score.then_some(bounds.upper),
        }
    }

    /// Whether nothing is left to prove.
    pub fn is_settled(&self) -> bool {
        self.result.is_some() && self.margin_low == self.margin_high
    }
}

/// `win, margin +8`.
impl fmt::Display for ExactValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(result_name(self.result))?;
        let Some((low, high)) = self.margin_low.zip(self.margin_high) else { return Ok(()) };
        let [low, high] = [low, high].map(|margin| signed(margin.into()));
        match low == high {
            true => write!(f, ", margin {low}"),
            false => write!(f, ", margin from {low} to {high}"),
        }
    }
}

/// What the solver found in a position. `solve --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// The game's id.
    pub game: String,
    /// In the game's notation.
    pub position: String,
    /// The position's value.
    #[serde(flatten)]
    pub value: ExactValue,
    /// The position's Grundy number, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grundy: Option<u32>,
    /// A best line, to the end of the game unless a limit was reached.
    pub line: String,
    /// The value of every legal move, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<MoveValue>>,
    /// The nodes that it took.
    pub nodes: u64,
}

/// The value of one move, for the player who makes it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MoveValue {
    /// In the game's notation.
    #[serde(rename = "move")]
    pub name: String,
    /// What it leads to.
    #[serde(flatten)]
    pub value: ExactValue,
}

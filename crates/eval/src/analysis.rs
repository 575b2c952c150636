//! A player's move and opinion, as plain values.

use cairn_core::{Game, Position};
use cairn_search::{Choice, Estimate};
use serde::Serialize;

/// What a player makes of a position, for its mover. `analyse --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// In the game's notation.
    pub position: String,
    /// The player's move, in the game's notation.
    #[serde(rename = "move")]
    pub best_move: String,
    /// From -1, a certain loss, to 1. A player with no opinion says 0.
    pub value: f32,
    /// The chance of a draw, from players whose value is a probability.
    pub draw: Option<f32>,
    /// The final margin in stones that it expects.
    pub margin: Option<f32>,
    /// Plies or simulations done.
    pub steps: u32,
    /// Whether a limit on nodes or memory ended the search early.
    pub cut_short: bool,
    /// The moves that it expects, its own first.
    pub line: String,
}

impl Analysis {
    #[doc(hidden)]
    pub fn new<G: Game>(position: &Position<G>, choice: &Choice) -> Self {
        let Choice { mv, value, draw, margin, steps, cut_short, .. } = *choice;
        Self {
            position: position.to_string(),
            best_move: position.game().format_move(position.state(), mv),
            value,
            draw,
            margin,
            steps,
            cut_short,
            line: position.name_line(&choice.line),
        }
    }

    /// The chances of a win, a draw and a loss, if the player has them.
    pub fn chances(&self) -> Option<[f32; 3]> {
        Some(Estimate { value: self.value, draw: self.draw?, margin: 0.0 }.chances())
    }
}

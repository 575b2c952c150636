//! A player's move and opinion, as plain values.

use cairn_core::{Game, Position};
use cairn_search::{Candidate, Choice, Estimate};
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
    /// Every legal move, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<MoveAnalysis>>,
}

/// What a player makes of one move, for the player who makes it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MoveAnalysis {
    /// In the game's notation.
    #[serde(rename = "move")]
    pub name: String,
    /// Its chance by the network's policy, for a player that searches a tree.
    pub prior: Option<f32>,
    /// The simulations that began with it.
    pub visits: Option<u32>,
    /// From -1 to 1. With no visits, it is the network's opinion of the position after the move.
    pub value: f32,
    /// The final margin in stones that it expects.
    pub margin: Option<f32>,
    /// The moves that it expects, this one first.
    pub line: String,
}

impl MoveAnalysis {
    pub(crate) fn new<G: Game>(
        position: &Position<G>,
        Candidate { choice, prior, visits }: &Candidate,
    ) -> Self {
        let Analysis { best_move, value, margin, line, .. } = Analysis::new(position, choice);
        Self { name: best_move, prior: *prior, visits: *visits, value, margin, line }
    }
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
            moves: None,
        }
    }

    /// The chances of a win, a draw and a loss, if the player has them.
    pub fn chances(&self) -> Option<[f32; 3]> {
        Some(Estimate { value: self.value, draw: self.draw?, margin: 0.0 }.chances())
    }
}

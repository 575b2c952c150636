//! How a recorded game stands after its last move.

use cairn_core::Game;
use serde::{Serialize, Serializer};

use super::read::Record;

/// `replay --json` prints it.
#[derive(Serialize)]
pub struct Standing {
    /// Where the record begins in its file.
    pub line: u64,
    pub plies: usize,
    pub position: String,
    /// `first`, `second` or `draw`, if the game is over.
    pub winner: Option<&'static str>,
    pub score: Option<[Points; 2]>,
    pub recorded_result: Option<String>,
}

/// Stones, which are a whole number unless a cycle has split one.
#[derive(Clone, Copy)]
pub struct Points(pub f32);

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.fract() == 0.0 {
            true => serializer.serialize_u32(self.0 as u32),
            false => serializer.serialize_f32(self.0),
        }
    }
}

impl<G: Game> Record<G> {
    pub fn standing(&self) -> Standing {
        Standing {
            line: self.line,
            plies: self.position.plies(),
            position: self.position.to_string(),
            winner: self.position.ending().map(|ending| ending.winner_name()),
            score: self.position.score().map(|score| score.map(Points)),
            recorded_result: self.result.clone(),
        }
    }
}

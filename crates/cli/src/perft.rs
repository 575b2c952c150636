//! `cairn perft`.

use cairn_core::{Game, Result, perft};
use serde_json::json;

use crate::console::{self, say};
use crate::options::{Global, position_or_start};

/// Count the move sequences of a given length
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn perft kalah:6x4 8")]
pub struct Args {
    /// A game id
    pub game: String,
    /// Plies; one sowing is one ply
    #[arg(value_parser = clap::value_parser!(u16).range(..=1000))]
    depth: u16,
    /// Count from this position instead of the start
    #[arg(long, value_name = "POSITION")]
    from: Option<String>,
}

impl Args {
    pub fn run<G: Game>(&self, game: &G, global: &Global) -> Result<()> {
        let start = position_or_start(game, self.from.as_deref())?;
        let count = perft(&start, self.depth.into());
        match global.json {
            true => {
                console::json(&json!({ "game": game.id(), "depth": self.depth, "count": count }))
            }
            false => say!("{count}"),
        }
    }
}

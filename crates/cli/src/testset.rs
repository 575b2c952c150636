//! `cairn testset`.

use std::path::PathBuf;

use cairn_core::{Game, Result};
use cairn_eval::AccuracyTest;
use cairn_io::files::OutputKind;
use cairn_solve::Solver;
use serde_json::json;

use crate::console::{self, say};
use crate::options::{Global, SolverArgs};

/// Draw decisive positions, and write them with the exact margin or result of every move
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn testset kalah:6x3 --count 5000 --out positions.csv")]
pub struct Args {
    /// A game id
    pub game: String,
    /// A new CSV file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The positions to write, if the game has so many
    #[arg(long, value_name = "N", default_value_t = 2000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// The most stones in play [default: what the solver reaches in bulk]
    #[arg(long, value_name = "N")]
    stones: Option<u32>,
    #[command(flatten)]
    solver: SolverArgs,
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let output = OutputKind::new_file().open(&self.out)?;
        let mut test = AccuracyTest::new(solver)
            .count(self.count as usize)
            .seed(global.seed())
            .limits(self.solver.limits());
        if let Some(stones) = self.stones {
            test = test.stones(stones);
        }
        let set = test.decisive()?;
        output.write(&set.to_csv(solver.game()))?;
        let (file, positions) = (self.out.to_string_lossy(), set.cases.len());
        if global.json {
            console::json(&json!({ "file": file, "positions": positions }))
        } else {
            say!("Wrote {positions} positions to {file}.")
        }
    }
}

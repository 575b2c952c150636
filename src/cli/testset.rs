//! `cairn testset`.

use std::path::PathBuf;

use cairn_core::{Game, Result, require};
use cairn_eval::AccuracyTest;
use cairn_io::files;
use cairn_solve::Solver;
use serde_json::json;

use super::console::{self, say};
use super::options::{Global, GuideArgs, SolverArgs};

/// Draw decisive positions, and write them with the exact margin of every move
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn testset kalah:6x3 --count 5000 --out positions.csv")]
pub struct Args {
    /// A game id
    pub game: String,
    /// A new CSV file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The positions to write, if the game has so many
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// The most stones in play [default: what the solver reaches in bulk]
    #[arg(long, value_name = "N")]
    stones: Option<u32>,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    guide: GuideArgs,
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        require!(!self.out.exists(), FolderTaken: "{} exists, and Cairn will not overwrite it", self.out.display());
        self.out.parent().map_or(Ok(()), files::create_folder)?;
        let mut test = AccuracyTest::new(&self.guide.solver(solver)?)
            .count(self.count as usize)
            .seed(global.seed())
            .limits(self.solver.limits());
        if let Some(stones) = self.stones {
            test = test.stones(stones);
        }
        let csv = test.decisive_csv()?;
        files::write_durably(&self.out, &csv)?;
        let positions = csv.iter().filter(|&&byte| byte == b'\n').count().saturating_sub(2);
        match global.json {
            true => console::json(
                &json!({ "file": self.out.to_string_lossy(), "positions": positions }),
            ),
            false => say!("Wrote {positions} positions to {}.", self.out.display()),
        }
    }
}

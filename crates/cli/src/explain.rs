//! `cairn explain`.

use std::path::PathBuf;

use cairn_core::{Game, Result};
use cairn_models::load_model;
use cairn_report::Explanation;
use cairn_solve::Solver;

use crate::console::{self, say};
use crate::options::Global;

/// Show which heap sizes a network treats alike, beside their Grundy numbers
#[derive(clap::Args)]
#[command(after_help = "Example:
  cairn explain kayles:100,100,100 runs/kayles-100-100-100 --out runs/explained")]
pub struct Args {
    /// The id of a game of heaps
    pub game: String,
    /// A model file, a run folder, or `builtin`
    model: String,
    /// Also write a page with a chart into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let model = load_model(solver.game(), &self.model)?;
        if model.saw_exact_labels() {
            console::note!("{} saw exact labels.", self.model);
        }
        let explanation = Explanation::new(solver, &model)?;
        let page = self.out.as_ref().map(|out| explanation.write(out)).transpose()?;
        if global.json {
            return console::json(&explanation);
        }
        for line in explanation.lines() {
            say!("{line}")?;
        }
        page.map_or(Ok(()), |page| say!("\n{}", page.display()))
    }
}

//! `cairn solve`.

use cairn_core::{Game, Outcome, Position, Result, thousands};
use cairn_solve::{MoveValue, Solution, Solver};
use rayon::prelude::*;

use crate::console::{self, say};
use crate::options::{Global, PositionArgs, SolverArgs, with_stores};

/// Positions that are solved in parallel before their lines are printed.
const BATCH: usize = 256;

/// Find exact values under perfect play
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn solve nim:1,3,5,7 1,2,5,7
  cairn solve kalah:6x4 --moves
  cairn solve kalah:6x6 --time 30s --memory 2GB")]
pub struct Args {
    /// A game id
    pub game: String,
    #[command(flatten)]
    positions: PositionArgs,
    /// Solve every move too
    #[arg(long)]
    moves: bool,
    #[command(flatten)]
    solver: SolverArgs,
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let limits = self.solver.limits();
        let explain = |position: &Position<G>| {
            solver.oracle().explain(position.state()).filter(|_| !global.json)
        };
        let solve = |position: &Position<G>| match self.moves || explain(position).is_some() {
            true => solver.solve_moves(position, &limits),
            false => solver.solve(position, &limits),
        };
        for batch in self.positions.read(solver.game(), global)?.chunks(BATCH) {
            let solutions: Result<Vec<Solution>> =
                batch.par_iter().with_max_len(1).map(solve).collect();
            for (position, solution) in batch.iter().zip(solutions?) {
                if global.json {
                    console::json(&solution)?
                } else {
                    self.show(position, &solution, explain(position))?
                }
            }
        }
        Ok(())
    }

    fn show<G: Game>(
        &self,
        position: &Position<G>,
        solution: &Solution,
        explanation: Option<String>,
    ) -> Result<()> {
        let Solution { value, line, moves, nodes, .. } = solution;
        say!("{}: for the mover, {value}", with_stores(position))?;
        if !value.is_settled() {
            say!(
                "  No more was proved in {} nodes; raise --time, --nodes or --memory.",
                thousands(*nodes)
            )?;
        }
        let moves = moves.as_deref().unwrap_or_default();
        if let Some(explanation) = explanation {
            let winning = moves.iter().filter(|mv| mv.value.result == Some(Outcome::Win));
            let winning: Vec<&str> = winning.map(|mv| mv.name.as_str()).collect();
            say!("{explanation}")?;
            say!(
                "  Winning moves: {}",
                if winning.is_empty() { String::from("none") } else { winning.join(" ") }
            )?;
        }
        for MoveValue { name, value, .. } in moves.iter().filter(|_| self.moves) {
            say!("  move {name}: {value}")?;
        }
        if line.is_empty() { Ok(()) } else { say!("  Best line: {line}") }
    }
}

//! `cairn analyse`.

use cairn_core::{Ending, Game, Position, Result, thousands};
use cairn_eval::{Analysis, MoveAnalysis};
use cairn_solve::Solver;
use serde_json::json;

use crate::console::{self, row, say};
use crate::options::{EngineArgs, Global, PositionArgs, with_stores};

/// Positions that are analysed in parallel before their lines are printed.
const BATCH: usize = 4096;

/// Show a player's move and value in positions
#[derive(clap::Args)]
#[command(
    alias = "analyze",
    after_help = "Examples:
  cairn analyse nim:1,3,5,7 perfect 1,2,5,7
  cairn analyse kalah:6x4 builtin@800 '3 6' --moves
  cairn analyse kalah:6x4 runs/kalah-6x4@800 --positions positions.csv --json"
)]
pub struct Args {
    /// A game id
    pub game: String,
    /// A player, such as minimax:6 or runs/kalah-6x4@100
    player: String,
    #[command(flatten)]
    positions: PositionArgs,
    /// Show the board, and the player's opinion of every move
    #[arg(long)]
    moves: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let player = self.engine.load(solver, &self.player)?;
        let positions: Vec<(u64, Position<G>)> =
            (0..).zip(self.positions.read(solver.game(), global)?).collect();
        for batch in positions.chunks(BATCH) {
            for ((_, position), analysis) in
                batch.iter().zip(player.search_all(batch, global.seed(), self.moves))
            {
                match position.ending() {
                    Some(ending) => show_ending(position, ending, global)?,
                    None => show(position, &analysis?, global)?,
                }
            }
        }
        Ok(())
    }
}

/// What a player thinks of a position, in words.
pub fn opinion(analysis: &Analysis) -> String {
    let mut parts = vec![format!("value {:+.2}", analysis.value)];
    parts.extend(analysis.chances().map(|chances| {
        let [win, draw, loss] = chances.map(|chance| (100.0 * chance).abs());
        format!("win {win:.0}% draw {draw:.0}% loss {loss:.0}%")
    }));
    parts.extend(analysis.margin.map(|margin| format!("margin {margin:+.1}")));
    parts.extend(
        analysis.cut_short.then(|| format!("the budget ended the search at {}", analysis.steps)),
    );
    parts.join(", ")
}

fn show<G: Game>(position: &Position<G>, analysis: &Analysis, global: &Global) -> Result<()> {
    if global.json {
        return console::json(&json!(analysis));
    }
    say!("{}  move {}, {}", with_stores(position), analysis.best_move, opinion(analysis))?;
    let Some(moves) = &analysis.moves else { return Ok(()) };
    say!("\n{}\n", position.game().diagram(position.state()))?;
    let mut rows = vec![row(["move", "prior", "visits", "value", "margin"])];
    let mut lines = vec![String::from("line")];
    for MoveAnalysis { name, prior, visits, value, margin, line, .. } in moves {
        let cells = [
            Some(name.clone()),
            prior.map(|prior| format!("{:.1}%", 100.0 * prior)),
            visits.map(|visits| thousands(visits.into())),
            Some(format!("{value:+.2}")),
            margin.map(|margin| format!("{margin:+.1}")),
        ];
        rows.push(cells.map(|cell| cell.unwrap_or_else(|| String::from("-"))).into());
        lines.push(line.clone());
    }
    console::aligned(&rows).iter().zip(lines).try_for_each(|(row, line)| say!("{row}  {line}"))?;
    say!("")
}

fn show_ending<G: Game>(position: &Position<G>, ending: Ending, global: &Global) -> Result<()> {
    if !global.json {
        return say!("{position}  the game is over");
    }
    let value = ending.outcome(position.mover()).sign();
    console::json(&json!({ "position": position.to_string(), "move": null, "value": value }))
}

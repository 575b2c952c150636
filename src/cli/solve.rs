//! `cairn solve`.

use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

use super::console::{self, say};
use super::options::{GameCommand, Global, PositionArgs, SolverArgs};
use crate::budget::Budget;
use crate::error::Result;
use crate::game::{Game, GameExt, History, Outcome};
use crate::games::Kit;
use crate::oracle::{Bounds, OracleExt, Question};
use crate::wording::{signed, thousands};

const USUAL_TIME: Duration = Duration::from_secs(3600);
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

/// What is proved, as it is printed.
#[derive(Serialize)]
pub struct Proved {
    result: &'static str,
    margin: Option<i32>,
    margin_low: Option<i32>,
    margin_high: Option<i32>,
}

impl Proved {
    pub fn new<G: Game>(game: &G, bounds: Bounds) -> Self {
        let stones = |margin: Option<i32>| -> Option<i32> { margin.filter(|_| game.keeps_score()) };
        Self {
            result: bounds.outcome().map_or("unknown", Outcome::name),
            margin: stones(bounds.margin()),
            margin_low: stones(Some(bounds.lower)),
            margin_high: stones(Some(bounds.upper)),
        }
    }
}

impl std::fmt::Display for Proved {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.result)?;
        match [self.margin_low, self.margin_high]
            .map(|margin| margin.map(|margin| signed(margin.into())))
        {
            [Some(low), Some(high)] if low == high => write!(f, ", margin {low}"),
            [Some(low), Some(high)] => write!(f, ", margin from {low} to {high}"),
            _ => Ok(()),
        }
    }
}

#[derive(Serialize)]
struct Solution {
    game: String,
    position: String,
    #[serde(flatten)]
    proved: Proved,
    #[serde(skip_serializing_if = "Option::is_none")]
    grundy: Option<u32>,
    /// A best line, to the end of the game unless the budget ran out.
    line: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<MoveValue>>,
    nodes: u64,
}

#[derive(Serialize)]
struct MoveValue {
    #[serde(rename = "move")]
    name: String,
    #[serde(flatten)]
    proved: Proved,
}

impl GameCommand for Args {
    fn run<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<()> {
        let states = self.positions.read(&kit.game)?;
        let budget = self.solver.budget(USUAL_TIME, kit.oracle.usual_nodes());
        for batch in states.chunks(BATCH) {
            let explanation = |state: &G::State| kit.oracle.explain(state).filter(|_| !global.json);
            let solve = |state: &G::State| {
                solve(kit, state, self.moves || explanation(state).is_some(), budget)
            };
            let solutions: Vec<Solution> = batch.par_iter().with_max_len(1).map(solve).collect();
            for (state, solution) in batch.iter().zip(solutions) {
                if global.json {
                    console::json(&solution)?
                } else {
                    self.show(&solution, explanation(state))?
                }
            }
        }
        Ok(())
    }
}

fn solve<G: Game>(
    Kit { game, oracle, .. }: &Kit<G>,
    state: &G::State,
    with_moves: bool,
    budget: Budget,
) -> Solution {
    let (mut history, mut meter) = (History::new(game, *state), budget.start());
    let bounds = oracle.solve(&history, Question::Margin, &mut meter);
    let legal =
        if with_moves && history.ending().is_none() { history.legal_moves() } else { Vec::new() };
    // A margin that eludes the search leaves nothing of the budget, yet moves may have results.
    let (share, mut extra_nodes) = (budget.nodes / legal.len().max(1) as u64, 0);
    let moves = legal.into_iter().map(|mv| {
        let mut own = meter.share(share);
        let meter = if bounds.margin().is_some() { &mut meter } else { &mut own };
        let proved = Proved::new(game, oracle.after(&mut history, mv, Question::Margin, meter));
        extra_nodes += own.spent();
        MoveValue { name: game.format_move(state, mv), proved }
    });
    let moves = with_moves.then_some(moves.collect());
    oracle.play_best_line(&mut history, &mut meter);
    Solution {
        game: game.id(),
        position: game.format_position(state),
        proved: Proved::new(game, bounds),
        grundy: oracle.grundy(state),
        line: history.line(),
        moves,
        nodes: meter.spent() + extra_nodes,
    }
}

impl Args {
    fn show(&self, solution: &Solution, explanation: Option<String>) -> Result<()> {
        let Solution { position, proved, line, moves, nodes, .. } = solution;
        say!("{position}: for the mover, {proved}")?;
        if proved.result == "unknown" || proved.margin_low != proved.margin_high {
            say!(
                "  No more was proved in {} nodes; raise --time, --nodes or --memory.",
                thousands(*nodes)
            )?;
        }
        let moves = moves.as_deref().unwrap_or_default();
        if let Some(explanation) = explanation {
            let winning = moves.iter().filter(|mv| mv.proved.result == Outcome::Win.name());
            let winning: Vec<&str> = winning.map(|mv| mv.name.as_str()).collect();
            say!("{explanation}")?;
            say!(
                "  Winning moves: {}",
                if winning.is_empty() { String::from("none") } else { winning.join(" ") }
            )?;
        }
        for MoveValue { name, proved } in moves.iter().filter(|_| self.moves) {
            say!("  move {name}: {proved}")?;
        }
        if line.is_empty() { Ok(()) } else { say!("  Best line: {line}") }
    }
}

//! `cairn eval`.

use std::path::{Path, PathBuf};

use cairn_core::{ErrorKind, Game, GameExt, Outcome, Result, percent, thousands};
use cairn_eval::{AccuracyTest, Bin, Companion, Evaluation, Mistake, Summary};
use cairn_io::{as_text, files, to_csv};
use cairn_solve::Solver;

use super::advice::advised;
use super::console::{self, row, say};
use super::options::{EngineArgs, Global, SolverArgs};

/// Compare a player with the optimum
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn eval nim:1,3,5,7,9,11,13 runs/nim-1-3-5-7-9-11-13@0
  cairn eval kalah:6x4 minimax:6 --positions positions.csv")]
pub struct Args {
    /// A game id
    pub game: String,
    /// A player, such as minimax:6 or runs/kalah-6x4@100
    player: String,
    /// A file with one position a line, or a CSV file with a `position` column; - is standard input
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Draw this many positions [default: all of a small game's, the shipped set of kalah:6x4, or else 2000]
    #[arg(long, value_name = "N", conflicts_with = "positions", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// Draw positions with at most this many stones in play [default: what the solver reaches]
    #[arg(long, value_name = "N", conflicts_with = "positions")]
    stones: Option<u32>,
    /// Write every mistake to this CSV file, the worst first
    #[arg(long, value_name = "FILE")]
    mistakes: Option<PathBuf>,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let player = self.engine.load(solver, &self.player)?;
        let mut test = AccuracyTest::new(solver).seed(global.seed()).limits(self.solver.limits());
        if let Some(path) = &self.positions {
            test = test.positions(global.read_positions(solver.game(), path)?);
        }
        if let Some(count) = self.count {
            test = test.count(count as usize);
        }
        if let Some(stones) = self.stones {
            test = test.stones(stones);
        }
        let evaluation = test.run(&player).map_err(|error| match error.kind() {
            ErrorKind::Unsolved => advised(&error, "; raise --time or --nodes"),
            _ => error,
        })?;
        if let Some(path) = &self.mistakes {
            write_mistakes(path, &evaluation.mistakes)?;
        }
        if global.json {
            console::json(&evaluation)
        } else {
            show(&evaluation, solver.game().keeps_score())
        }
    }
}

fn write_mistakes(path: &Path, mistakes: &[Mistake]) -> Result<()> {
    const HEADER: &[u8] = b"position,move,result,best_move,best_result,stones_lost\n";
    let inert = |mistake: &Mistake| {
        let mut row = mistake.clone();
        for text in [&mut row.position, &mut row.played, &mut row.best_move] {
            *text = as_text(text);
        }
        row
    };
    files::write_durably(path, &[HEADER, &to_csv(mistakes.iter().map(inert), false)].concat())
}

fn show(evaluation: &Evaluation, keeps_score: bool) -> Result<()> {
    let Evaluation { game, player, overall, unsolved, stages, seats, .. } = evaluation;
    let all = if evaluation.complete { "all " } else { "" };
    let positions = thousands(overall.positions as u64);
    say!("{player} on {all}{positions} positions of {game}; {unsolved} could not be solved.\n")?;

    let mut rows = vec![row([
        "",
        "decisive",
        "accuracy",
        "95% interval",
        "random",
        "value error",
        "stones lost",
    ])];
    rows.push(summary_row("all", overall));
    if let Some(Companion { simulations, summary, .. }) = &evaluation.companion {
        rows.push(match simulations {
            0 => summary_row("  the network alone", summary),
            _ => summary_row(&format!("  with {simulations} simulations"), summary),
        });
    }
    rows.extend(
        evaluation.from_games.iter().map(|summary| summary_row("positions from games", summary)),
    );
    rows.extend(
        stages
            .iter()
            .chain(seats)
            .chain(&evaluation.heaps)
            .map(|group| summary_row(&group.name, &group.summary)),
    );
    rows.iter_mut().for_each(|row| row.truncate(6 + usize::from(keeps_score)));
    console::table(&rows)?;

    if let Some(share) = overall.won_accuracy {
        say!(
            "\nThe move wins in {} of the {} won positions.",
            percent(share),
            thousands(overall.won_positions as u64)
        )?;
    }
    if let Some(gap) = overall.calibration_error {
        show_calibration(gap, &evaluation.calibration)?;
    }
    if !evaluation.worst.is_empty() {
        say!("\nWorst mistakes:")?;
    }
    evaluation.worst.iter().try_for_each(show_mistake)
}

fn show_calibration(gap: f64, bins: &[Bin]) -> Result<()> {
    say!(
        "\nCalibration, with wins, draws and losses weighted equally (mean gap {}):",
        percent(gap)
    )?;
    let share = |share: f64| format!("{:.1}%", 100.0 * share);
    let mut rows = vec![row(["", "predicted score", "exact score", "weight"])];
    for bin in bins {
        rows.push(vec![String::new(), share(bin.predicted), share(bin.exact), share(bin.weight)]);
    }
    console::table(&rows)
}

fn show_mistake(mistake: &Mistake) -> Result<()> {
    let Mistake { position, played, best_move, .. } = mistake;
    let [result, best_result] = [mistake.result, mistake.best_result].map(Outcome::name);
    let cost =
        mistake.stones_lost.map(|stones| format!(", {stones} stones lost")).unwrap_or_default();
    say!("  {position}  played {played} ({result}), best {best_move} ({best_result}){cost}")
}

fn summary_row(name: &str, summary: &Summary) -> Vec<String> {
    let interval =
        summary.accuracy_low.zip(summary.accuracy_high).map(|(low, high)| match low == high {
            true => String::from("exact"),
            false => format!("{} to {}", percent(low), percent(high)),
        });
    let decimal = |number: f64| -> String { format!("{number:.3}") };
    let cells = [
        Some(name.to_owned()),
        Some(thousands(summary.decisive as u64)),
        summary.accuracy.map(percent),
        interval,
        summary.chance.map(percent),
        summary.value_error.map(decimal),
        summary.stones_lost.map(decimal),
    ];
    cells.map(|cell| cell.unwrap_or_else(|| String::from("-"))).into()
}

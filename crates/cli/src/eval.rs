//! `cairn eval`.

use std::path::PathBuf;

use cairn_core::{Error, ErrorKind, Game, GameExt, Outcome, Result, percent, require, thousands};
use cairn_eval::{AccuracyTest, Bin, Companion, Evaluation, Mistake, MistakesFile, Summary};
use cairn_solve::Solver;

use crate::advice::advised;
use crate::console::{self, row, say};
use crate::options::{EngineArgs, Global, SolverArgs};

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
    /// A file from `testset`, one with a position a line, or a CSV file with a `position`
    /// column; - is standard input
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Use a sample of this many positions [default: all of a small game's, the shipped set of
    /// kalah:6x4, or else 2000]
    #[arg(long, value_name = "N", conflicts_with = "positions")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// Use positions with at most this many stones in play [default: what the solver reaches]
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
        let test = self.test(solver, global)?;
        let output = match &self.mistakes {
            Some(path) => Some(MistakesFile::open(path, self.positions.as_deref())?),
            None => None,
        };
        let evaluation = test.run(&player).map_err(|error| self.advised(error))?;
        if let Some(output) = output {
            output.write(&evaluation.mistakes)?;
        }
        if global.json {
            console::json(&evaluation)
        } else {
            show(&evaluation, solver.game().keeps_score())
        }
    }

    fn test<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<AccuracyTest<G>> {
        let limits = self.solver.limits();
        let has_limits = limits.time.is_some() || limits.nodes.is_some();
        let mut test = AccuracyTest::new(solver).seed(global.seed()).limits(limits);
        if let Some(path) = &self.positions {
            test = test
                .file(&global.read_text(path)?)
                .map_err(|error| error.within(path.display()))?;
        }
        if let Some(count) = self.count {
            test = test.count(count as usize);
        }
        if let Some(stones) = self.stones {
            test = test.stones(stones);
        }
        require!(
            !(has_limits && test.is_solved_already()),
            "--time and --nodes have no effect, since these positions come with their margins"
        );
        Ok(test)
    }

    fn advised(&self, error: Error) -> Error {
        match (error.kind(), &self.positions) {
            (ErrorKind::Unsolved, Some(_)) => advised(&error, "; raise --time or --nodes"),
            (ErrorKind::Unsolved, None) => advised(
                &error,
                "; raise --time or --nodes, lower --stones, or compare players with `arena`",
            ),
            _ => error,
        }
    }
}

fn show(evaluation: &Evaluation, keeps_score: bool) -> Result<()> {
    let Evaluation { overall, stages, seats, heaps, .. } = evaluation;
    show_positions(evaluation)?;

    let columns = ["", "decisive", "accuracy", "95% interval", "random", "value error"];
    let mut rows = vec![row(columns), summary_row("all", overall)];
    rows[0].push(String::from("stones lost"));
    if let Some(Companion { simulations, summary, .. }) = &evaluation.companion {
        rows.push(match simulations {
            0 => summary_row("  the network alone", summary),
            _ => summary_row(&format!("  with {simulations} simulations"), summary),
        });
    }
    if let Some(summary) = &evaluation.from_games {
        rows.push(summary_row("positions from games", summary));
    }
    for group in stages.iter().chain(seats).chain(heaps) {
        rows.push(summary_row(&group.name, &group.summary));
    }
    if !keeps_score {
        for row in &mut rows {
            row.pop();
        }
    }
    console::table(&rows)?;

    if !heaps.is_empty() && overall.lost_accuracy.is_some() {
        show_won_and_lost(evaluation)?;
    }
    if let Some(share) = overall.won_accuracy {
        let won = thousands(overall.won_positions as u64);
        say!("\nThe move wins in {} of the {won} won positions.", percent(share))?;
    }
    if let Some(gap) = overall.calibration_error {
        show_calibration(gap, &evaluation.calibration)?;
    }
    if !evaluation.worst.is_empty() {
        say!("\nWorst mistakes:")?;
    }
    evaluation.worst.iter().try_for_each(show_mistake)
}

/// Accuracy counts no lost position, since every move there is as good as another.
fn show_won_and_lost(Evaluation { overall, heaps, .. }: &Evaluation) -> Result<()> {
    let mut rows = vec![row(["", "won", "move wins", "lost", "rated lost"])];
    let by_size = heaps.iter().filter(|group| group.name.starts_with("largest heap"));
    let by_size = by_size.map(|group| (group.name.as_str(), &group.summary));
    let share = |share: Option<f64>| share.map_or(String::from("-"), percent);
    for (name, summary) in [("all", overall)].into_iter().chain(by_size) {
        rows.push(vec![
            name.to_owned(),
            thousands(summary.won_positions as u64),
            share(summary.won_accuracy),
            thousands((summary.positions - summary.won_positions) as u64),
            share(summary.lost_accuracy),
        ]);
    }
    say!("")?;
    console::table(&rows)
}

/// Says what the figures were measured on.
fn show_positions(evaluation: &Evaluation) -> Result<()> {
    let Evaluation { game, player, overall, .. } = evaluation;
    let which = if evaluation.complete { "all " } else { "" };
    let count = thousands(overall.positions as u64);
    let mut line = format!("{player} on {which}{count} positions of {game}");
    if let Some(stones) = evaluation.max_stones {
        line += &format!(", with at most {stones} stones in play");
    }
    if evaluation.unsolved > 0 {
        let count = thousands(evaluation.unsolved as u64);
        line += &format!(". Earlier stages are left out, since {count} there were not solved");
    }
    say!("{line}.\n")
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
    let cost = match mistake.stones_lost {
        Some(stones) => format!(", {stones} stones lost"),
        None => String::new(),
    };
    say!("  {position}  played {played} ({result}), best {best_move} ({best_result}){cost}")
}

fn summary_row(name: &str, summary: &Summary) -> Vec<String> {
    let interval = match (summary.accuracy_low, summary.accuracy_high) {
        (Some(low), Some(high)) if low == high => Some(String::from("exact")),
        (Some(low), Some(high)) => Some(format!("{} to {}", percent(low), percent(high))),
        _ => None,
    };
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

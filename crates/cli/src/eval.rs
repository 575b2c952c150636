//! `cairn eval`.

use std::path::PathBuf;

use cairn_core::{Error, ErrorKind, Game, Outcome, Result, percent, require, thousands};
use cairn_eval::{
    AccuracyTest, Bin, Evaluation, Mistake, MistakesFile, Summary, at_each_budget,
    expand_checkpoints,
};
use cairn_run::coverage;
use cairn_solve::Solver;

use crate::advice::advised;
use crate::console::{self, row, say};
use crate::options::{EngineArgs, Global, SolverArgs};
use crate::{eval_records, eval_several};

/// Compare players with the optimum, or with recorded games
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn eval nim:1,3,5,7,9,11,13 runs/nim-1-3-5-7-9-11-13@0
  cairn eval kalah:6x4 minimax:6 --positions positions.csv
  cairn eval kalah:6x4 builtin runs/kalah-6x4 --simulations 0,2,8,32,128,800
  cairn eval togyzkumalak builtin@100 --records playok.pgn")]
pub struct Args {
    /// A game id
    pub game: String,
    /// Players, such as minimax:6 or runs/kalah-6x4@100, or a run's checkpoints folder
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// Measure each model with each of these numbers of simulations, and fit an exponent
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    simulations: Vec<u32>,
    /// Where the CSV file and the chart go [default, for several results: runs/eval- and the
    /// game's id]
    #[cfg(feature = "report")]
    #[arg(long, value_name = "DIR", conflicts_with = "records")]
    out: Option<PathBuf>,
    /// Compare with the moves and the winners of the games in this file, in place of the optimum
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["positions", "count", "stones", "mistakes", "time", "nodes"])]
    records: Option<PathBuf>,
    /// A file from `testset`, one with a position a line, or a CSV file with a `position`
    /// column; - is standard input
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Use a sample of this many positions [default: all of a small game's, the game's shipped
    /// set, or else 2000]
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
        let specs: Vec<String> =
            self.players.iter().flat_map(|spec| expand_checkpoints(spec)).collect();
        let players = at_each_budget(&self.engine.load_all(solver, &specs)?, &self.simulations)?;
        if let Some(path) = &self.records {
            return eval_records::run(solver.game(), &players, path, global);
        }
        let test = self.test(solver, global)?;
        let output = match &self.mistakes {
            Some(path) => Some(MistakesFile::open(path, self.positions.as_deref())?),
            None => None,
        };
        #[cfg(feature = "report")]
        let report = self.report(&solver.game().id(), players.len())?;
        let scaling = test.compare(&players, &[]).map_err(|error| self.advised(error))?;
        if let Some(output) = output {
            output.write(&scaling.evaluations)?;
        }
        #[cfg(feature = "report")]
        let page = report.map(|report| report.write(&scaling)).transpose();
        if global.json {
            scaling.evaluations.iter().try_for_each(console::json)?;
            scaling.exponents.iter().try_for_each(console::json)?;
        } else if let [only] = &scaling.evaluations[..] {
            show(only)?;
        } else {
            eval_several::show(&scaling)?;
        }
        #[cfg(feature = "report")]
        if let Some(page) = page? {
            console::note!("Report: {}", page.display());
        }
        Ok(())
    }

    #[cfg(feature = "report")]
    fn report(&self, game: &str, results: usize) -> Result<Option<cairn_report::ScalingReport>> {
        let usual = PathBuf::from("runs").join(cairn_io::files::slug(&format!("eval-{game}")));
        let folder = self.out.clone().or((results > 1).then_some(usual));
        folder.map(cairn_report::ScalingReport::open).transpose()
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

fn show(evaluation: &Evaluation) -> Result<()> {
    let Evaluation { overall, stages, seats, heaps, .. } = evaluation;
    show_positions(&evaluation.player, evaluation)?;

    let columns = ["", "decisive", "accuracy", "95% interval", "random", "value error"];
    let mut rows = vec![row(columns), summary_row("all", overall)];
    rows[0].push(String::from("stones lost"));
    if let Some(summary) = &evaluation.from_games {
        rows.push(summary_row("positions from games", summary));
    }
    for group in stages.iter().chain(seats).chain(heaps) {
        let share = group.move_share.map(|share| format!(" ({:.0}% of moves)", 100.0 * share));
        let name = format!("{}{}", group.name, share.unwrap_or_default());
        rows.push(summary_row(&name, &group.summary));
    }
    if overall.stones_lost.is_none() {
        for row in &mut rows {
            row.pop();
        }
    }
    console::table(&rows)?;

    show_errors(evaluation)?;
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

/// Where the errors lie, by how close the position is and by its number of good moves.
fn show_errors(Evaluation { overall, closeness, good_moves, .. }: &Evaluation) -> Result<()> {
    if overall.errors == 0 {
        return Ok(());
    }
    let mut rows = vec![row(["", "decisive", "errors", "error rate", "random", "of all errors"])];
    for group in closeness.iter().chain(good_moves) {
        let Summary { decisive, errors, chance, .. } = group.summary;
        rows.push(vec![
            group.name.clone(),
            thousands(decisive as u64),
            thousands(errors as u64),
            rate(errors as f64 / decisive as f64),
            rate(1.0 - chance.unwrap_or(1.0)),
            percent(errors as f64 / overall.errors as f64),
        ]);
    }
    say!("")?;
    console::table(&rows)
}

/// A share that has the digits that it takes not to round down to 0%.
fn rate(share: f64) -> String {
    let digits = if share > 0.0 { (-share.log10().floor() - 1.0).clamp(1.0, 5.0) } else { 1.0 };
    format!("{:.*}%", digits as usize, 100.0 * share)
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
pub fn show_positions(player: &str, evaluation: &Evaluation) -> Result<()> {
    let Evaluation { game, overall, .. } = evaluation;
    let which = if evaluation.complete { "all " } else { "" };
    let count = thousands(overall.positions as u64);
    let mut line = format!("{player} on {which}{count} positions of {game}");
    if let Some(stages) = coverage(evaluation.max_stones, evaluation.move_share) {
        line += &format!(", with {stages}");
    }
    if evaluation.unsolved > 0 {
        let count = thousands(evaluation.unsolved as u64);
        line += &format!(". Earlier stages are left out, since {count} there were not solved");
    }
    if evaluation.undecided > 0 {
        let count = thousands(evaluation.undecided as u64);
        line += &format!(". Another {count} are left out, since repetition leaves a result open");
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

pub fn summary_row(name: &str, summary: &Summary) -> Vec<String> {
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

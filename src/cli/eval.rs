//! `cairn eval`.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::console::{self, row, say};
use super::options::{EngineArgs, GameCommand, Global, SolverArgs, read_positions};
use super::progress;
use crate::error::{Error, Result};
use crate::game::{Game, GameExt};
use crate::games::Kit;
use crate::optimum::{Sampling, Scorecard, Solving, Summary, TestSet, every_position};
use crate::player::{Caps, USUAL_SIMULATIONS};
use crate::wording::{percent, thousands};

const USUAL_TIME: Duration = Duration::from_secs(60);
/// The size of a seeded set, and of the part of a larger set that a search is added for.
const USUAL_COUNT: usize = 2000;
const DOUBTFUL_BUDGETS: u64 = 2;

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
    /// Draw this many positions [default: all of a small game's, or else 2000]
    #[arg(long, value_name = "N", conflicts_with = "positions", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// Draw positions with at most this many stones in play [default: what the solver reaches]
    #[arg(long, value_name = "N", conflicts_with = "positions")]
    stones: Option<u32>,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Serialize)]
struct Evaluation {
    game: String,
    player: String,
    #[serde(flatten)]
    scorecard: Scorecard,
    /// A model is shown both alone and with search; this is whichever was not asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    companion: Option<Companion>,
}

#[derive(Serialize)]
struct Companion {
    simulations: u32,
    #[serde(flatten)]
    summary: Summary,
}

impl GameCommand for Args {
    fn run<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<()> {
        let (game, seed, caps) = (&kit.game, global.seed(), Caps::default());
        let player = self.engine.load(kit, &self.player)?;
        let set = self.test_set(kit, global)?;
        if set.cases.is_empty() {
            return Err(match set.unsolved {
                0 => Error::input("there is no unfinished position to measure on"),
                count => Error::failure(format!(
                    "none of the {count} positions was solved; raise --time or --nodes"
                )),
            });
        }
        let scorecard = Scorecard::measure(game, &set, &player, seed, &caps)?;
        let (simulations, count) = if player.is_network_alone() {
            (USUAL_SIMULATIONS, 5 * USUAL_COUNT)
        } else {
            (0, usize::MAX)
        };
        let companion = player.with_simulations(simulations).map(|other| -> Result<Companion> {
            Ok(Companion {
                simulations,
                summary: Scorecard::measure(game, &set.thinned(count), &other, seed, &caps)?
                    .overall,
            })
        });
        let evaluation = Evaluation {
            game: game.id(),
            player: player.name,
            scorecard,
            companion: companion.transpose()?,
        };
        if global.json { console::json(&evaluation) } else { evaluation.show(game.keeps_score()) }
    }
}

impl Args {
    fn test_set<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<TestSet<G>> {
        let solving = |count: usize| -> Solving {
            // A search that may never settle shares a few positions' budgets among them all.
            let nodes = kit.oracle.usual_nodes().map(|nodes| match kit.oracle.is_dependable() {
                true => nodes,
                false => {
                    (DOUBTFUL_BUDGETS * nodes / count.max(1) as u64).clamp(nodes / 1000, nodes)
                }
            });
            Solving {
                budget: self.solver.budget(USUAL_TIME, nodes),
                stop: None,
                on_progress: progress::task,
            }
        };
        if let Some(path) = &self.positions {
            let mut states = read_positions(&kit.game, path)?;
            states.retain(|state| kit.game.ending(state).is_none());
            return Ok(TestSet::solve(kit, &states, &solving(states.len())));
        }
        if let Some(mut states) = (self.count.is_none() && kit.oracle.is_dependable())
            .then(|| every_position(kit))
            .flatten()
        {
            let Some(stones) = self.stones else {
                return Ok(TestSet::complete(kit, &states, &solving(states.len())));
            };
            states.retain(|state| kit.game.stones_in_play(state) <= stones);
            return Ok(TestSet::solve(kit, &states, &solving(states.len())));
        }
        let count = self.count.map_or(USUAL_COUNT, |count| count as usize);
        let sampling = Sampling {
            count,
            stones: self.stones.unwrap_or(kit.oracle.reach()),
            seed: global.seed(),
        };
        Ok(TestSet::sampled(kit, sampling, &solving(count), global.cache().as_deref()))
    }
}

impl Evaluation {
    fn show(&self, keeps_score: bool) -> Result<()> {
        let Self { game, player, scorecard, companion } = self;
        let Scorecard { overall, unsolved, complete, stages, seats, calibration, worst } =
            scorecard;
        let (all, positions) =
            (if *complete { "all " } else { "" }, thousands(overall.positions as u64));
        say!(
            "{player} on {all}{positions} positions of {game}; {unsolved} could not be solved.\n"
        )?;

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
        rows.extend(companion.iter().map(|Companion { simulations, summary }| match simulations {
            0 => summary_row("  the network alone", summary),
            _ => summary_row(&format!("  with {simulations} simulations"), summary),
        }));
        rows.extend(
            stages.iter().chain(seats).map(|group| summary_row(&group.name, &group.summary)),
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

        if let Some(error) = overall.calibration_error {
            say!(
                "\nCalibration, with wins, draws and losses weighted equally (mean gap {}):",
                percent(error)
            )?;
            let mut rows = vec![row(["", "predicted score", "exact score", "weight"])];
            let share = |share: f64| -> String { format!("{:.1}%", 100.0 * share) };
            rows.extend(calibration.iter().map(|bin| {
                vec![String::new(), share(bin.predicted), share(bin.exact), share(bin.weight)]
            }));
            console::table(&rows)?;
        }
        if !worst.is_empty() {
            say!("\nWorst mistakes:")?;
        }
        worst.iter().try_for_each(|m| {
            let cost =
                m.stones_lost.map(|stones| format!(", {stones} stones lost")).unwrap_or_default();
            say!(
                "  {}  played {} ({}), best {} ({}){cost}",
                m.position,
                m.played,
                m.result.name(),
                m.best_move,
                m.best_result.name()
            )
        })
    }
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

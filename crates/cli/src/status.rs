//! `cairn status`.

use std::path::PathBuf;

use cairn_core::{Result, percent, require, thousands};
use cairn_experiment::Overview;
use cairn_io::duration;
use cairn_net::Model;
use cairn_report::Forecast;
use cairn_run::{AdversaryRow, AdversaryVerdict, coverage};
use cairn_train::Status;

use crate::console::{self, row, say};
use crate::options::Global;

/// Show where runs stand, and what more training would bring
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn status runs/kalah-6x4 runs/oware-6x4")]
pub struct Args {
    /// Run folders
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Openings to play against the shipped model; with 0, the rating is the one in the logs
    /// [default: the run's evaluation.pairs, up to 50]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100_000))]
    pairs: Option<u32>,
}

impl Args {
    /// A folder that is no run does not hide the others.
    pub fn run(&self, global: &Global) -> Result<()> {
        let (mut runs, mut errors) = (Vec::new(), Vec::new());
        for folder in &self.folders {
            match Overview::read(folder, self.pairs.map(|pairs| pairs as usize)) {
                Ok(run) => runs.push(run),
                Err(error) => errors.push(error.to_string()),
            }
        }
        if global.json {
            runs.iter().try_for_each(console::json)?;
        } else if !runs.is_empty() {
            show(&runs)?;
        }
        require!(errors.is_empty(), "{}", errors.join("; "));
        Ok(())
    }
}

fn show(runs: &[Overview]) -> Result<()> {
    let columns =
        ["run", "game", "state", "iteration", "time", "accuracy alone", "with search", "random"];
    let mut rows = vec![[row(columns), row(["Elo (95% interval)", "against"])].concat()];
    for Overview { status: run, rating, .. } in runs {
        let state = if run.running {
            "running"
        } else if run.failure.is_some() {
            "failed"
        } else {
            "stopped"
        };
        let mut cells = row([
            &name(run),
            &run.game,
            state,
            &thousands(run.iteration),
            &duration::format(run.seconds),
        ]);
        for share in [run.accuracy, run.search_accuracy, run.chance] {
            cells.push(share.map_or(String::from("-"), percent));
        }
        cells.extend(match rating {
            Some(rating) => row([&rating.interval().text(), &rating.against]),
            None => row(["-", "-"]),
        });
        rows.push(cells);
    }
    console::table(&rows)?;
    for Overview { status, forecast, rating_failure, .. } in runs {
        let (folder, Status { adversary, failure, .. }) = (name(status), status);
        say!("")?;
        if let Some(stages) = coverage(status.max_stones, status.move_share) {
            say!("{folder}: accuracy is measured with {stages}.")?;
        }
        if let Some(round) = adversary {
            let iteration = thousands(round.iteration);
            say!("{folder}: at iteration {iteration}, {}.", outcome(round))?;
        }
        if let Some(reason) = failure {
            say!("{folder}: {reason}")?;
        }
        if let Some(reason) = rating_failure {
            say!("{folder} could not play the shipped model: {reason}")?;
        }
        let Some(forecast) = forecast else {
            say!("{folder} is {}.", Forecast::TOO_SHORT)?;
            continue;
        };
        say!("{folder}. {}:", forecast.title())?;
        console::table(&[vec![row(Forecast::COLUMNS)], forecast.rows()].concat())?;
    }
    Ok(())
}

fn name(run: &Status) -> String {
    format!("{}{}", run.folder, if run.exact_labels { Model::MARK } else { "" })
}

fn outcome(round: &AdversaryRow) -> String {
    let (Some(corrections), Some(positions)) = (round.corrections, round.positions) else {
        let examined = thousands(round.examined);
        return format!("the adversary found no strategy within {examined} positions");
    };
    let [corrections, positions] = [corrections, positions].map(thousands);
    if round.verdict == AdversaryVerdict::Unbeatable {
        format!("no defence beat the network, whose strategy has {positions} positions")
    } else {
        format!(
            "the adversary corrected {corrections} moves in a strategy of {positions} positions"
        )
    }
}

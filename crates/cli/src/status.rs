//! `cairn status`.

use std::path::PathBuf;

use cairn_core::{Result, percent, require, thousands};
use cairn_io::duration;
use cairn_run::{AdversaryRow, AdversaryVerdict};
use cairn_train::Status;

use crate::console::{self, row, say};
use crate::options::Global;

/// Show where runs stand, live or stopped
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn status runs/kalah-6x4 runs/oware-6x4")]
pub struct Args {
    /// Run folders
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl Args {
    /// A folder that is no run does not hide the others.
    pub fn run(&self, global: &Global) -> Result<()> {
        let (mut runs, mut errors) = (Vec::new(), Vec::new());
        for folder in &self.folders {
            match Status::read(folder) {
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

fn show(runs: &[Status]) -> Result<()> {
    let columns =
        ["run", "game", "state", "iteration", "time", "accuracy alone", "with search", "random"];
    let mut rows = vec![row(columns)];
    for run in runs {
        let state = if run.running {
            "running"
        } else if run.failure.is_some() {
            "failed"
        } else {
            "stopped"
        };
        let mut cells = row([
            &run.folder,
            &run.game,
            state,
            &thousands(run.iteration),
            &duration::format(run.seconds),
        ]);
        for share in [run.accuracy, run.search_accuracy, run.chance] {
            cells.push(share.map_or(String::from("-"), percent));
        }
        rows.push(cells);
    }
    console::table(&rows)?;
    for Status { folder, adversary, failure, .. } in runs {
        if let Some(round) = adversary {
            let iteration = thousands(round.iteration);
            say!("{folder}: at iteration {iteration}, {}.", outcome(round))?;
        }
        if let Some(reason) = failure {
            say!("{folder}: {reason}")?;
        }
    }
    Ok(())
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

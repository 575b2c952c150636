//! `cairn status`.

use std::path::PathBuf;

use cairn_core::{Error, Result, percent, thousands};
use cairn_io::duration;
use cairn_train::Status;

use super::console::{self, row, say};
use super::options::Global;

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
        let read: Vec<Result<Status>> = self.folders.iter().map(Status::read).collect();
        let runs: Vec<&Status> = read.iter().flatten().collect();
        if global.json {
            runs.iter().try_for_each(console::json)?;
        } else if !runs.is_empty() {
            show(&runs)?;
        }
        let errors = read.into_iter().filter_map(Result::err);
        errors.reduce(|first, next| Error::input(format!("{first}; {next}"))).map_or(Ok(()), Err)
    }
}

fn show(runs: &[&Status]) -> Result<()> {
    let mut rows = vec![row([
        "run",
        "game",
        "state",
        "iteration",
        "time",
        "accuracy alone",
        "with search",
        "random",
    ])];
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
        cells.extend(
            [run.accuracy, run.search_accuracy, run.chance]
                .map(|share| share.map_or(String::from("-"), percent)),
        );
        rows.push(cells);
    }
    console::table(&rows)?;
    for Status { folder, failure, .. } in runs {
        failure.iter().try_for_each(|reason| say!("{folder}: {reason}"))?;
    }
    Ok(())
}

//! Bringing a run folder back to its last whole checkpoint.

use cairn_core::{Layout, Result, require};
use cairn_net::NEWEST_MODEL;
use cairn_run::{ChangeRow, Config, Log, MetricsRow};

use crate::buffer::ReplayBuffer;
use crate::checkpoint::{Checkpoint, Checkpoints};
use crate::folder::RunFolder;
use crate::journal::Journals;

pub struct Restored {
    /// `None` for a new run.
    pub checkpoint: Option<Checkpoint>,
    pub buffer: ReplayBuffer,
    pub logs: Journals,
}

pub fn restore(
    folder: &RunFolder,
    config: &Config,
    layout: &Layout,
    notify: &mut dyn FnMut(String),
) -> Result<Restored> {
    let path = folder.path();

    let checkpoints = Checkpoints::open(path);
    let checkpoint = checkpoints.newest(layout, &mut *notify)?;
    let committed = checkpoint.as_ref().map(|checkpoint| checkpoint.iteration);
    let changes = match &checkpoint {
        Some(checkpoint) => {
            changes(checkpoint, config).map_err(|error| error.within(path.display()))?
        }
        None => {
            // A crash can leave iteration 0 logged but not committed; anything more is a real run.
            require!(
                !path.join(NEWEST_MODEL).exists()
                    && MetricsRow::read(path)?.iter().all(|row| row.iteration == 0),
                FolderTaken: "{} has a model or logs but no checkpoint to resume from, and Cairn \
                    will not overwrite it",
                path.display()
            );
            Vec::new()
        }
    };

    folder.write_config(config)?;
    checkpoints.prepare_after(committed)?;
    let mut logs = Journals::open(
        path,
        checkpoint.as_ref().map(|last| (last.iteration, last.logs)),
        &mut *notify,
    )?;
    logs.changes.append(&changes)?;
    for ChangeRow { setting, from, to, .. } in changes {
        notify(format!("{setting} changes from {from} to {to}"));
    }

    let (mut buffer, mut lost) = (ReplayBuffer::default(), None);
    for iteration in
        checkpoint.iter().flat_map(|checkpoint| checkpoint.buffer_from..=checkpoint.iteration)
    {
        match checkpoints.read_samples(iteration, layout) {
            Ok(samples) => buffer.push(samples, usize::MAX),
            Err(error) => (buffer, lost) = (ReplayBuffer::default(), Some(error)),
        }
    }
    lost.inspect(|error| notify(format!("{error}; going on with the samples after it")));
    Ok(Restored { checkpoint, buffer, logs })
}

/// How `config` differs from the checkpoint's. Refuses to change what a run is stuck with.
fn changes(checkpoint: &Checkpoint, config: &Config) -> Result<Vec<ChangeRow>> {
    let before = checkpoint.stored_config()?;
    before.check_can_become(config)?;
    let row = |(setting, from, to): (String, toml::Value, toml::Value)| -> ChangeRow {
        ChangeRow {
            iteration: checkpoint.iteration,
            setting,
            from: from.to_string(),
            to: to.to_string(),
        }
    };
    Ok(before.differences(config).into_iter().map(row).collect())
}

//! Bringing a run folder back to its last whole checkpoint.

use super::Event;
use crate::error::{Result, require};
use crate::game::Layout;
use crate::player::NEWEST_MODEL;
use crate::replay::ReplayBuffer;
use crate::run::{
    ChangeRow, Checkpoint, Checkpoints, Journals, Log, MetricsRow, RunFolder, Settings,
};

pub struct Restored {
    pub checkpoints: Checkpoints,
    /// `None` for a new run.
    pub checkpoint: Option<Checkpoint>,
    pub buffer: ReplayBuffer,
    pub logs: Journals,
}

pub fn restore(
    folder: &RunFolder,
    settings: &Settings,
    layout: &Layout,
    on_event: &mut dyn FnMut(Event<'_>),
) -> Result<Restored> {
    let path = folder.path();
    let mut notify = |message: String| on_event(Event::Notice(message));
    let checkpoints = Checkpoints::open(path);
    let checkpoint = checkpoints.newest(layout, &mut notify)?;
    let committed = checkpoint.as_ref().map(|checkpoint| checkpoint.iteration);
    let changes = match &checkpoint {
        Some(checkpoint) => {
            changes(checkpoint, settings).map_err(|error| error.within(path.display()))?
        }
        None => {
            // A crash can leave iteration 0 logged but not committed; anything more is a real run.
            require!(
                !path.join(NEWEST_MODEL).exists()
                    && MetricsRow::read(path)?.iter().all(|row| row.iteration == 0),
                "{} has a model or logs but no checkpoint to resume from, and Cairn will not overwrite it; choose another --out",
                path.display()
            );
            Vec::new()
        }
    };

    folder.write_settings(settings)?;
    checkpoints.prepare_after(committed)?;
    let mut logs = Journals::open(
        path,
        checkpoint.as_ref().map(|last| (last.iteration, last.logs)),
        &mut notify,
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
    Ok(Restored { checkpoints, checkpoint, buffer, logs })
}

/// How `settings` differ from the checkpoint's. Refuses to change what a run is stuck with.
fn changes(checkpoint: &Checkpoint, settings: &Settings) -> Result<Vec<ChangeRow>> {
    let before = checkpoint.stored_settings()?;
    before.check_can_become(settings)?;
    let row = |(setting, from, to): (String, toml::Value, toml::Value)| -> ChangeRow {
        ChangeRow {
            iteration: checkpoint.iteration,
            setting,
            from: from.to_string(),
            to: to.to_string(),
        }
    };
    Ok(before.differences(settings).into_iter().map(row).collect())
}

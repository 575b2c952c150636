//! Saving a run: log rows at every iteration, and a checkpoint by the minute.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use cairn_core::{Result, Stopwatch};
use cairn_net::{Model, NEWEST_MODEL};

use crate::checkpoint::{Checkpoint, Checkpoints};
use crate::event::Iteration;
use crate::folder::RunFolder;
use crate::journal::{Extents, Journals};
use crate::samples::Samples;

/// The seconds between checkpoints. Within these, states take `BYTES_PER_SECOND`.
const INTERVAL: [f64; 2] = [60.0, 240.0];
const BYTES_PER_SECOND: f64 = 100_000.0;
/// A parameter's weight, average and two moments, and its place in the model.
const PARAMETER_BYTES: usize = 20;
/// A young run commits sooner: once this share of its time would be lost.
const SHARE_AT_RISK: f64 = 0.25;

pub struct Archive<'a> {
    folder: &'a RunFolder,
    checkpoints: Checkpoints,
    logs: Journals,
    /// The evaluated models to keep.
    models: usize,
    /// The last committed iteration, and the first iteration in its buffer.
    committed: Option<(u64, u64)>,
    since_commit: Stopwatch,
    /// The run after its last whole iteration, unless that is committed.
    pending: Option<(Checkpoint, Model)>,
    unsaved: VecDeque<(u64, Arc<Samples>)>,
}

impl<'a> Archive<'a> {
    pub fn new(
        folder: &'a RunFolder,
        logs: Journals,
        last: Option<&Checkpoint>,
        models: usize,
    ) -> Self {
        Self {
            folder,
            checkpoints: Checkpoints::open(folder.path()),
            logs,
            models,
            committed: last.map(|last| (last.iteration, last.buffer_from)),
            since_commit: Stopwatch::start(),
            pending: None,
            unsaved: VecDeque::new(),
        }
    }

    pub fn committed(&self) -> Option<u64> {
        self.committed.map(|(iteration, _)| iteration)
    }

    /// Adds an iteration's rows, and keeps any model that they rate. A resumed run drops what no
    /// checkpoint vouches for.
    pub fn log(&mut self, log: &Iteration, evaluated: Option<&Model>) -> Result<Extents> {
        self.folder.check_held()?;
        self.logs.metrics.append(std::slice::from_ref(&log.metrics))?;
        self.logs.arena.append(&log.arena)?;
        self.logs.accuracy.append(&log.accuracy)?;
        self.logs.adversary.append(log.adversary.as_slice())?;
        if let Some(model) = evaluated {
            self.checkpoints.write_model(model.iteration, &model.to_bytes())?;
        }
        Ok(self.logs.extents())
    }

    /// Takes the run as it stands after an iteration, and commits it if that is due.
    pub fn offer(
        &mut self,
        checkpoint: Checkpoint,
        model: Model,
        samples: Option<Arc<Samples>>,
    ) -> Result<()> {
        self.unsaved.extend(samples.map(|samples| (checkpoint.iteration, samples)));
        self.unsaved.retain(|(iteration, _)| *iteration >= checkpoint.buffer_from);
        let bytes = PARAMETER_BYTES * model.architecture.parameter_count();
        let interval = (bytes as f64 / BYTES_PER_SECOND).clamp(INTERVAL[0], INTERVAL[1]);
        let interval = Duration::from_secs_f64(interval.min(SHARE_AT_RISK * checkpoint.seconds));
        self.pending = Some((checkpoint, model));
        if self.committed.is_none() || self.since_commit.elapsed() >= interval {
            self.commit()
        } else {
            Ok(())
        }
    }

    /// Saves the last whole iteration, with the state after all that it vouches for.
    pub fn commit(&mut self) -> Result<()> {
        let Some((checkpoint, model)) = self.pending.take() else { return Ok(()) };
        for (iteration, samples) in self.unsaved.drain(..) {
            self.folder.check_held()?;
            self.checkpoints.write_samples(iteration, &samples)?;
        }
        self.folder.check_held()?;
        self.logs.sync()?;
        self.checkpoints.commit(&checkpoint)?;
        self.since_commit = Stopwatch::start();
        let previous = self.committed.replace((checkpoint.iteration, checkpoint.buffer_from));
        self.folder.check_held()?;
        if let Some((iteration, buffer_from)) = previous {
            self.checkpoints.tidy(iteration, buffer_from, self.models);
        }
        model.save(self.folder.path().join(NEWEST_MODEL))
    }
}

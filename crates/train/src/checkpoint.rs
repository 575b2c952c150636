//! Checkpoints. Each iteration's samples are written once, and a state file commits them.

use std::fs;
use std::path::{Path, PathBuf};

use cairn_core::{Error, Layout, Result, argmax, require};
use cairn_io::{Format, files};
use cairn_net::NetConfig;
use cairn_run::{Config, Numbered, Overrides, is_milestone};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::{Deserialize, Serialize};

use crate::adversary::Schedule;
use crate::induction::Induction;
use crate::journal::Extents;
use crate::learner::LearnerState;
use crate::migration;
use crate::samples::Samples;

pub const SAMPLES_FORMAT: Format = Format { magic: b"cairnsmp", version: 2 };
/// The fastest. Higher levels save little, since samples seldom repeat.
const DEFLATE_LEVEL: u8 = 1;
/// No iteration's samples are larger.
const MAX_SAMPLE_BYTES: usize = u32::MAX as usize;

/// A run after one iteration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub iteration: u64,
    pub seconds: f64,
    /// All the samples made so far.
    pub samples: u64,
    /// The first iteration whose samples are still in the buffer.
    pub buffer_from: u64,
    /// The settings in force, as TOML.
    pub config: String,
    pub logs: Extents,
    pub learner: LearnerState,
    /// The network's size, once it may have grown from the settings'.
    pub net: Option<NetConfig>,
    pub schedule: Schedule,
    pub induction: Induction,
}

impl Checkpoint {
    pub const FORMAT: Format = Format { magic: b"cairnrun", version: 3 };

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        migration::checkpoint(bytes).unwrap_or_else(|| Self::FORMAT.open(bytes))
    }

    pub fn stored_config(&self) -> Result<Config> {
        Config::from_stored(&Overrides::from_toml(&self.config, "the checkpoint")?)
    }

    /// Refuses counters that no run has.
    pub fn check(&self) -> Result<()> {
        const MOST: u64 = 1 << 60;
        require!(
            self.iteration.max(self.samples) < MOST
                && self.buffer_from <= self.iteration + 1
                && (0.0..1e12).contains(&self.seconds),
            "its counters are impossible"
        );
        Ok(())
    }
}

/// A run's `checkpoints/` folder.
pub struct Checkpoints {
    folder: PathBuf,
}

impl Checkpoints {
    pub fn open(run: &Path) -> Self {
        Self { folder: run.join("checkpoints") }
    }

    fn read<T>(
        &self,
        kind: Numbered,
        iteration: u64,
        decode: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let path = kind.path(&self.folder, iteration);
        let bytes = fs::read(&path).map_err(|cause| Error::reading(&path, &cause))?;
        decode(&bytes).map_err(|error| error.within(format_args!("{} is unusable", path.display())))
    }

    pub fn write_samples(&self, iteration: u64, samples: &Samples) -> Result<()> {
        let deflated = compress_to_vec(&SAMPLES_FORMAT.seal(samples), DEFLATE_LEVEL);
        let path = Numbered::SAMPLES.path(&self.folder, iteration);
        files::write_durably(&path, &SAMPLES_FORMAT.envelop(&deflated))
    }

    pub fn read_samples(&self, iteration: u64, layout: &Layout) -> Result<Samples> {
        self.read(Numbered::SAMPLES, iteration, |bytes| {
            let samples = decode_samples(bytes)?;
            samples.check(layout).map(|()| samples)
        })
    }

    fn read_state(&self, iteration: u64) -> Result<Checkpoint> {
        self.read(Numbered::STATE, iteration, |bytes| {
            let state = Checkpoint::from_bytes(bytes)?;
            require!(state.iteration == iteration, "it holds iteration {}", state.iteration);
            state.check().map(|()| state)
        })
    }

    /// The last iteration that was committed, whole or not.
    pub fn last(&self) -> Option<u64> {
        Numbered::STATE.iterations(&self.folder).pop()
    }

    /// The settings of the newest state that is whole.
    pub fn config(&self) -> Option<Config> {
        let mut states = Numbered::STATE.iterations(&self.folder).into_iter().rev();
        states.find_map(|iteration| self.read_state(iteration).ok()?.stored_config().ok())
    }

    pub fn write_model(&self, iteration: u64, bytes: &[u8]) -> Result<()> {
        files::write_durably(&Numbered::MODEL.path(&self.folder, iteration), bytes)
    }

    /// The iteration counts from the moment that this returns.
    pub fn commit(&self, checkpoint: &Checkpoint) -> Result<()> {
        files::write_durably(
            &Numbered::STATE.path(&self.folder, checkpoint.iteration),
            &Checkpoint::FORMAT.seal(checkpoint),
        )
    }

    /// The newest checkpoint that is whole, if any was ever committed. `warn` hears of the others.
    pub fn newest(
        &self,
        layout: &Layout,
        mut warn: impl FnMut(String),
    ) -> Result<Option<Checkpoint>> {
        let (mut failure, mut without_samples) = (None, None);
        for iteration in Numbered::STATE.iterations(&self.folder).into_iter().rev() {
            let state = self.read_state(iteration);
            let samples =
                if iteration > 0 { self.read_samples(iteration, layout).map(drop) } else { Ok(()) };
            match (state, samples) {
                (Ok(checkpoint), Ok(())) => {
                    if let Some(error) = failure {
                        warn(format!("{error}; falling back to iteration {iteration}"));
                    }
                    return Ok(Some(checkpoint));
                }
                (Ok(checkpoint), Err(error)) => {
                    without_samples.get_or_insert(checkpoint);
                    failure.get_or_insert(error);
                }
                (Err(error), _) => _ = failure.get_or_insert(error),
            }
        }
        match (failure, without_samples) {
            (Some(error), None) => Err(error.within("no checkpoint is whole")),
            (Some(error), Some(checkpoint)) => {
                warn(format!(
                    "{error}; falling back to the weights of iteration {}",
                    checkpoint.iteration
                ));
                Ok(Some(checkpoint))
            }
            (None, _) => Ok(None),
        }
    }

    /// Makes the folder, or clears it of what an iteration after `committed` left behind.
    pub fn prepare_after(&self, committed: Option<u64>) -> Result<()> {
        [Numbered::STATE, Numbered::SAMPLES, Numbered::MODEL]
            .into_iter()
            .for_each(|kind| self.remove(kind, |it| Some(it) > committed));
        files::create_folder(&self.folder)
    }

    /// Keeps what `previous` and later checkpoints need, and `models` models spread over the run.
    pub fn tidy(&self, previous: u64, previous_buffer_from: u64, models: usize) {
        self.remove(Numbered::STATE, |iteration| iteration < previous);
        self.remove(Numbered::SAMPLES, |iteration| iteration < previous_buffer_from);
        let saved = Numbered::MODEL.iterations(&self.folder);
        let milestones = saved.iter().copied().filter(|&iteration| is_milestone(iteration));
        let rivals: Vec<u64> = milestones.filter(|&iteration| iteration > previous / 4).collect();
        let kept = [spread(saved, &rivals, models), rivals].concat();
        self.remove(Numbered::MODEL, |iteration| !kept.contains(&iteration));
    }

    fn remove(&self, kind: Numbered, unwanted: impl Fn(u64) -> bool) {
        for iteration in
            kind.iterations(&self.folder).into_iter().filter(|&iteration| unwanted(iteration))
        {
            // A file that will not go costs only space, and is tried again next time.
            let _ = fs::remove_file(kind.path(&self.folder, iteration));
        }
    }
}

fn decode_samples(bytes: &[u8]) -> Result<Samples> {
    if let Some(old) = migration::samples(bytes) {
        return Ok(old);
    }
    let inflated = decompress_to_vec_with_limit(SAMPLES_FORMAT.content(bytes)?, MAX_SAMPLE_BYTES);
    SAMPLES_FORMAT.open(
        &inflated.map_err(|cause| Error::input(format!("its content is malformed: {cause}")))?,
    )
}

/// Thins sorted iterations to `count`, keeping both ends and as far as it can the `wanted`. Spacing
/// is even in the square root, since strength changes fastest early on.
fn spread(mut iterations: Vec<u64>, wanted: &[u64], count: usize) -> Vec<u64> {
    while iterations.len() > count.max(2) {
        let gaps = iterations.windows(3).map(|three| {
            (!wanted.contains(&three[1]), (three[0] as f64).sqrt() - (three[2] as f64).sqrt())
        });
        iterations.remove(1 + argmax(gaps));
    }
    iterations
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_few_models_from_all_its_stages() {
        let mut kept = Vec::new();
        for iteration in (0..=20_000).step_by(100) {
            kept.push(iteration);
            kept = spread(kept, &[], 20);
        }
        assert_eq!((kept.len(), kept[0], kept[19]), (20, 0, 20_000));
        assert!(kept.windows(2).all(|pair| pair[1] - pair[0] <= 4000), "{kept:?}");
    }
}

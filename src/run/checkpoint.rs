//! Checkpoints. Each iteration's samples are written once, and a small state file commits them.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::journal::Extent;
use super::{Overrides, Settings};
use crate::error::{Error, Result, require};
use crate::evaluator::Samples;
use crate::files;
use crate::game::Layout;
use crate::net::LearnerState;
use crate::sealed::Format;

const SAMPLES_FORMAT: Format = Format { magic: b"cairnsmp", version: 1 };

/// A kind of numbered file: the text before its iteration, and after.
type Kind = (&'static str, &'static str);
const STATE: Kind = ("state-", ".bin");
const SAMPLES: Kind = ("samples-", ".bin");
const MODEL: Kind = ("model-", ".safetensors");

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
    pub settings: String,
    pub logs: [Extent; 4],
    pub learner: LearnerState,
}

impl Checkpoint {
    pub const FORMAT: Format = Format { magic: b"cairnrun", version: 1 };

    pub fn stored_settings(&self) -> Result<Settings> {
        Settings::from_stored(&Overrides::from_toml(&self.settings, "the checkpoint")?)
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

/// The models in a `checkpoints/` folder, oldest first.
pub fn saved_models(folder: &Path) -> Vec<PathBuf> {
    let store = Checkpoints { folder: folder.to_owned() };
    store.iterations(MODEL).into_iter().map(|iteration| store.path(MODEL, iteration)).collect()
}

impl Checkpoints {
    pub fn open(run: &Path) -> Self {
        Self { folder: run.join("checkpoints") }
    }

    fn path(&self, (prefix, suffix): Kind, iteration: u64) -> PathBuf {
        self.folder.join(format!("{prefix}{iteration:06}{suffix}"))
    }

    fn iterations(&self, (prefix, suffix): Kind) -> Vec<u64> {
        let number = |name: &String| name.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok();
        let mut iterations: Vec<u64> =
            files::names_in(&self.folder).iter().filter_map(number).collect();
        iterations.sort_unstable();
        iterations
    }

    fn read<T: serde::de::DeserializeOwned>(
        &self,
        kind: Kind,
        format: &Format,
        iteration: u64,
        check: impl FnOnce(&T) -> Result<()>,
    ) -> Result<T> {
        let path = self.path(kind, iteration);
        let bytes = fs::read(&path).map_err(|cause| Error::reading(&path, &cause))?;
        format
            .open(&bytes)
            .and_then(|content| check(&content).map(|()| content))
            .map_err(|error| error.within(format_args!("{} is unusable", path.display())))
    }

    pub fn write_samples(&self, iteration: u64, samples: &Samples) -> Result<()> {
        files::write_durably(&self.path(SAMPLES, iteration), &SAMPLES_FORMAT.seal(samples))
    }

    pub fn read_samples(&self, iteration: u64, layout: &Layout) -> Result<Samples> {
        self.read(SAMPLES, &SAMPLES_FORMAT, iteration, |samples: &Samples| samples.check(layout))
    }

    fn read_state(&self, iteration: u64) -> Result<Checkpoint> {
        self.read(STATE, &Checkpoint::FORMAT, iteration, |state: &Checkpoint| {
            require!(state.iteration == iteration, "it holds iteration {}", state.iteration);
            state.check()
        })
    }

    /// The last iteration that was committed, whole or not.
    pub fn last(&self) -> Option<u64> {
        self.iterations(STATE).pop()
    }

    /// The settings of the newest state that is whole.
    pub fn settings(&self) -> Option<Settings> {
        let mut states = self.iterations(STATE).into_iter().rev();
        states.find_map(|iteration| self.read_state(iteration).ok()?.stored_settings().ok())
    }

    pub fn write_model(&self, iteration: u64, bytes: &[u8]) -> Result<()> {
        files::write_durably(&self.path(MODEL, iteration), bytes)
    }

    /// The iteration counts from the moment that this returns.
    pub fn commit(&self, checkpoint: &Checkpoint) -> Result<()> {
        files::write_durably(
            &self.path(STATE, checkpoint.iteration),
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
        for iteration in self.iterations(STATE).into_iter().rev() {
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
        [STATE, SAMPLES, MODEL]
            .into_iter()
            .for_each(|kind| self.remove(kind, |it| Some(it) > committed));
        files::create_folder(&self.folder)
    }

    /// Keeps what `previous` and later checkpoints need, and `models` models spread over the run.
    pub fn tidy(&self, previous: u64, previous_buffer_from: u64, models: usize) {
        self.remove(STATE, |iteration| iteration < previous);
        self.remove(SAMPLES, |iteration| iteration < previous_buffer_from);
        let kept = spread(self.iterations(MODEL), models);
        self.remove(MODEL, |iteration| !kept.contains(&iteration));
    }

    fn remove(&self, kind: Kind, unwanted: impl Fn(u64) -> bool) {
        for iteration in self.iterations(kind).into_iter().filter(|&iteration| unwanted(iteration))
        {
            // A file that will not go costs only space, and is tried again next time.
            let _ = fs::remove_file(self.path(kind, iteration));
        }
    }
}

/// Thins sorted iterations to `count`, keeping both ends. Spacing is even in the square root,
/// since strength changes fastest early on.
fn spread(mut iterations: Vec<u64>, count: usize) -> Vec<u64> {
    while iterations.len() > count.max(2) {
        let gaps =
            iterations.windows(3).map(|three| (three[0] as f64).sqrt() - (three[2] as f64).sqrt());
        iterations.remove(1 + crate::search::argmax(gaps));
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
            kept = spread(kept, 20);
        }
        assert_eq!((kept.len(), kept[0], kept[19]), (20, 0, 20_000));
        assert!(kept.windows(2).all(|pair| pair[1] - pair[0] <= 4000), "{kept:?}");
    }
}

//! The names in a run folder that readers need as well as the trainer.

use std::path::{Path, PathBuf};

use cairn_io::files;

pub const CONFIG: &str = "config.toml";
/// Why the last call of the trainer failed, for a morning when its terminal is gone.
pub const FAILURE: &str = "failure.txt";

/// A kind of file in `checkpoints/`, of which there is one for each of some iterations.
#[derive(Clone, Copy)]
pub struct Numbered {
    prefix: &'static str,
    suffix: &'static str,
}

impl Numbered {
    pub const STATE: Self = Self { prefix: "state-", suffix: ".bin" };
    pub const SAMPLES: Self = Self { prefix: "samples-", suffix: ".bin" };
    pub const MODEL: Self = Self { prefix: "model-", suffix: ".safetensors" };

    pub fn path(self, folder: &Path, iteration: u64) -> PathBuf {
        folder.join(format!("{}{iteration:06}{}", self.prefix, self.suffix))
    }

    /// The iterations that have such a file in `folder`, in order.
    pub fn iterations(self, folder: &Path) -> Vec<u64> {
        let number =
            |name: &String| name.strip_prefix(self.prefix)?.strip_suffix(self.suffix)?.parse().ok();
        let mut iterations: Vec<u64> = files::names_in(folder).iter().filter_map(number).collect();
        iterations.sort_unstable();
        iterations
    }
}

/// The models in a `checkpoints/` folder, oldest first.
pub fn saved_models(folder: &Path) -> Vec<PathBuf> {
    let iterations = Numbered::MODEL.iterations(folder).into_iter();
    iterations.map(|iteration| Numbered::MODEL.path(folder, iteration)).collect()
}

//! What fitting a network to exact labels gives, and its file.

use std::path::Path;

use cairn_core::{Error, Result, require};
use cairn_io::files;
use cairn_stats::Interval;
use serde::{Deserialize, Serialize};

const FILE: &str = "fit.json";
const FORMAT_VERSION: u64 = 1;

/// A network that was trained on solved positions. `fit --json` prints it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fit {
    /// The game's id.
    pub game: String,
    /// Its folder, which `Model::load` takes.
    pub folder: String,
    /// The size of the network.
    pub parameters: u64,
    /// The positions that it was trained on.
    pub labels: usize,
    /// The labels that were left out, since `eval` tests on their boards.
    pub withheld: usize,
    /// The decisive positions on boards that it has not seen.
    pub decisive: usize,
    /// The share of them in which the network alone keeps the best result.
    pub accuracy: f64,
    /// The lower end of its 95% interval.
    pub accuracy_low: f64,
    /// The upper end.
    pub accuracy_high: f64,
    /// A random move's accuracy there.
    pub chance: f64,
    /// The network's accuracy on positions that it was trained on.
    pub training_accuracy: f64,
    /// Whether a limit or a stop ended it while it may still have been improving.
    pub interrupted: bool,
    /// How it went, in order. The saved model is the one that did best in validation.
    pub checks: Vec<FitCheck>,
}

/// A fit at one moment.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FitCheck {
    /// The training steps so far.
    pub steps: u64,
    /// The time so far.
    pub seconds: f64,
    /// The same, summed over the threads.
    pub cpu_seconds: f64,
    /// On positions that it is trained on.
    pub training_accuracy: f64,
    /// On the boards that are kept apart to say when it should stop.
    pub validation_accuracy: f64,
}

#[doc(hidden)]
impl Fit {
    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let malformed = |cause: serde_json::Error| Error::input(cause.to_string());
        let parse = |text: &str| -> Result<Self> {
            let fields: serde_json::Value = serde_json::from_str(text).map_err(malformed)?;
            require!(
                fields["format_version"] == FORMAT_VERSION,
                "it has format version {}, and this Cairn reads version {FORMAT_VERSION}",
                fields["format_version"]
            );
            serde_json::from_value(fields).map_err(malformed)
        };
        parse(&files::read_text(&path)?).map_err(|error| error.within(path.display()))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut fields = serde_json::json!(self);
        fields["format_version"] = FORMAT_VERSION.into();
        files::write_durably(&folder.join(FILE), format!("{fields:#}\n").as_bytes())
    }

    /// On the boards that it has not seen.
    pub fn error_rate(&self) -> Interval {
        let (low, high) = (1.0 - self.accuracy_high, 1.0 - self.accuracy_low);
        Interval { value: 1.0 - self.accuracy, low, high }
    }
}

//! What runs and workers send each other. All of it is data.

use std::fmt;
use std::ops::Range;

use cairn_core::{Error, Move, Result, Stop};
use cairn_eval::PlayerConfig;
use cairn_io::Format;
use cairn_net::Model;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Raise it when a message changes, or the games that a job leads to.
const VERSION: u32 = 5;

pub const SPEC: Format = Format { magic: b"cairnbrf", version: VERSION };
pub const JOB: Format = Format { magic: b"cairnjob", version: VERSION };
pub const REPORT: Format = Format { magic: b"cairnrep", version: VERSION };

/// No spec or report is larger.
pub const MAX_BYTES: usize = 1 << 30;

/// A program and its version, as in `cairn-0-1-0-v1`. Only equal editions work together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edition(String);

impl Edition {
    pub fn of(program: &str) -> Self {
        let text = format!("{program:.40}-{}-v{VERSION}", env!("CARGO_PKG_VERSION"));
        // It becomes part of subjects and of stream names.
        Self(text.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
    }
}

impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What the jobs of a batch have in common.
#[derive(Serialize, Deserialize)]
pub struct BatchSpec {
    pub game: String,
    pub(super) work: Work,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    /// The settings are a run's, as TOML.
    SelfPlay {
        model: Model,
        config: String,
        iteration: u64,
    },
    Match {
        players: [PlayerConfig; 2],
        seed: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// Its place in the batch.
    pub number: usize,
    /// The numbers of its self-play games, or of its pairs.
    pub games: Range<usize>,
    /// One for each pair.
    pub openings: Vec<Vec<Move>>,
}

/// What a worker has to say of a job.
#[derive(Serialize, Deserialize)]
pub enum JobResult {
    /// Its encoded result.
    Done(Vec<u8>),
    Failed(String),
    /// The worker is leaving. The queue would count a refusal against the job, so the run posts it
    /// anew.
    HandedBack,
}

/// Does one job, and gives up if the flag is raised.
pub type Perform = Box<dyn Fn(&Job, &Stop) -> Result<Vec<u8>> + Send + Sync>;

pub fn encode(result: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(result).expect("plain data always serialises")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|cause| Error::input(format!("it is malformed: {cause}")))
}

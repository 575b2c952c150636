//! What runs and workers send each other. All of it is data.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::game::Move;
use crate::net::Model;
use crate::player::Recipe;
use crate::sealed::Format;

/// Raise it when a message changes, or the games that a job leads to.
const VERSION: u32 = 1;

pub const BRIEF: Format = Format { magic: b"cairnbrf", version: VERSION };
pub const JOB: Format = Format { magic: b"cairnjob", version: VERSION };
pub const REPORT: Format = Format { magic: b"cairnrep", version: VERSION };

/// No brief or report is larger.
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
pub struct Brief {
    pub game: String,
    pub(super) work: Work,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Work {
    /// The settings are a run's, as TOML.
    SelfPlay {
        model: Model,
        settings: String,
        iteration: u64,
    },
    Match {
        players: [Recipe; 2],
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

/// A job's encoded result, or why there is none.
pub type Report = Result<Vec<u8>, String>;

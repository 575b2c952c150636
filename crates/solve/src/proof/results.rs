//! What proving and verifying give.

use serde::Serialize;

/// Whether the mover wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ProofVerdict {
    /// They do, against every defence.
    Proved,
    /// Some defence holds them to a draw or a loss.
    Refuted,
    /// A limit was reached first.
    Unknown,
}

/// How far a proof has come. `prove --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProofResult {
    /// The game's id.
    pub game: String,
    /// In the game's notation.
    pub position: String,
    /// The answer.
    pub verdict: ProofVerdict,
    /// The winner's positions in the certificate or, short of one, those with a proved move.
    pub positions: u64,
    /// The first defences to the line that is being proved, unless the proof is over.
    pub defences: Vec<Defence>,
    /// The time that the rest would take on as many threads, going by a random sample of its parts.
    pub seconds_left: Option<f64>,
}

/// The opponent's first move, in an unfinished proof.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Defence {
    /// The moves up to it, and it.
    pub line: String,
    /// The parts of the proof below it that are not done. With none, it is closed.
    pub open: usize,
}

/// Whether a certificate holds. `verify --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether it proves that the mover wins.
    pub valid: bool,
    /// The id of the game that it names.
    pub game: String,
    /// The position that it names.
    pub position: String,
    /// The winner's positions that were checked.
    pub positions: u64,
    /// Why it does not hold.
    pub fault: Option<String>,
}

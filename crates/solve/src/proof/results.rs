//! What proving and verifying give.

use serde::Serialize;

/// Whether the mover reaches the margin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ProofVerdict {
    /// They do, against every defence.
    Proved,
    /// Some defence holds them to less.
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
    /// The least margin that is claimed: 1 for a win.
    pub margin: i32,
    /// The answer.
    pub verdict: ProofVerdict,
    /// The winner's positions in the certificate or, short of one, all that were examined.
    pub positions: u64,
    /// The first defences to the line that is being proved, unless the proof is over.
    pub defences: Vec<Defence>,
    /// A rough estimate of the time that the rest would take on as many threads.
    pub seconds_left: Option<f64>,
}

/// The opponent's first move, in an unfinished proof.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Defence {
    /// The moves up to it, and it.
    pub line: String,
    /// The lines after it that are not proved. With none, it is closed.
    pub open: usize,
}

/// Whether a certificate holds. `verify --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether it proves its claim.
    pub valid: bool,
    /// The id of the game that it names.
    pub game: String,
    /// The position that it names.
    pub position: String,
    /// The least margin that it claims for the mover: 1 for a win.
    pub margin: i32,
    /// The winner's positions that it answers.
    pub positions: u64,
    /// Those of them that it leaves to exact search.
    pub searched: u64,
    /// The most stones in play in the endgame tables that this call built for that search.
    pub table_stones: Option<u32>,
    /// Why it does not hold.
    pub fault: Option<String>,
}

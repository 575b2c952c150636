//! Proofs that the mover wins, and their certificates.

mod certificate;
mod guide;
mod prove;
mod results;
#[cfg(test)]
mod tests;
mod verify;

pub use self::certificate::certified_game;
pub use self::prove::ProofSearch;
pub use self::results::{Defence, ProofResult, ProofVerdict, Verification};
pub use self::verify::verify;

/// The walk's part of the memory. The solver has the rest, since its tables save the most work.
fn walk_bytes(memory_bytes: u64) -> u64 {
    memory_bytes / 16
}

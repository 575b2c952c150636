//! Proofs that the mover wins, and their certificates.

mod certificate;
mod journal;
mod plan;
mod results;
mod search;
mod strategy;
#[cfg(test)]
mod tests;
mod verify;

pub use self::certificate::certified_game;
pub use self::plan::ProofSearch;
pub use self::results::{Defence, ProofResult, ProofVerdict, Verification};
pub use self::verify::verify;

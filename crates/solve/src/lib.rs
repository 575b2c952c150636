//! Exact answers: oracles, endgame tables and proofs. Nothing that learns may depend on this crate.

mod config;
mod general;
mod heaps;
mod kalah;
mod layer_cache;
mod oracle;
mod pages;
mod perfect;
mod proof;
mod prover;
mod solution;
mod solvable;
mod solver;
mod tables;

pub use self::config::SolverConfig;
pub use self::general::GLANCE_NODES;
pub use self::oracle::{Bounds, Oracle, OracleExt, Question};
pub use self::perfect::{PerfectAgent, proved_choice};
pub use self::proof::{
    Defence, ProofResult, ProofSearch, ProofVerdict, Verification, certified_game, verify,
};
pub use self::solution::{ExactValue, MoveValue, Solution};
pub use self::solver::Solver;

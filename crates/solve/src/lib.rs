//! Exact answers: oracles, endgame tables and proofs. Nothing that learns may depend on this crate.

mod awari;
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

pub use self::config::SolverConfig;
pub use self::oracle::{Bounds, Oracle, OracleExt, Question};
pub use self::perfect::PerfectAgent;
pub use self::proof::{
    Defence, ProofResult, ProofSearch, ProofVerdict, Verification, certified_game, verify,
};
pub use self::solution::{ExactValue, MoveValue, Solution};
pub use self::solver::Solver;

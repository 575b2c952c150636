//! Monte Carlo tree search, alpha-beta, and the agents that play by them.

mod agents;

mod alpha_beta;
mod config;
mod evaluator;
mod exp;
mod external;
mod formulas;
mod graph;
mod inputs;
mod mcts;
mod minimax;
mod play_config;
mod simd;

pub use self::agents::{
    Agent, AlphaBetaAgent, Candidate, Choice, ExternalAgent, MAX_SIMULATIONS, MctsAgent,
    MinimaxAgent, RandomAgent, Rollouts, TimedAgent, Unbatched, choose_after,
};

pub use self::config::{MAX_SELFPLAY_SIMULATIONS, SearchConfig, SearchKind};
pub use self::evaluator::{Batch, Estimate, Evaluator, Inference, Inferences};
pub use self::exp::{ROUNDER, exp};
pub use self::external::{ExternalNetwork, MAX_BATCH, Outputs};
pub use self::inputs::Inputs;
pub use self::mcts::Mcts;
pub use self::minimax::{MAX_PLIES, Minimax, push_children};
pub use self::play_config::{Method, PlayConfig};
pub use self::simd::{checked_simd_level, simd_level};

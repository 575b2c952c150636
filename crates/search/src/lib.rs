//! Monte Carlo tree search, alpha-beta, and the agents that play by them.

mod agents;
mod cache;
mod config;
mod evaluator;
mod exp;
mod inputs;
mod mcts;
mod minimax;

pub use self::agents::{
    Agent, Choice, MAX_SIMULATIONS, MctsAgent, MinimaxAgent, RandomAgent, Rollouts, Unbatched,
};
pub use self::cache::Cached;
pub use self::config::{PlayConfig, SearchConfig, SearchKind};
pub use self::evaluator::{Batch, Estimate, Evaluator, Inference, Inferences};
pub use self::exp::exp;
pub use self::inputs::Inputs;
pub use self::mcts::Mcts;
pub use self::minimax::{MAX_PLIES, Minimax, push_children};

//! Players at work: what picks a move on one thread.

mod agent;
mod alpha_beta;
mod external;
mod leaves;
mod mcts;
mod minimax;
mod timed;

pub use self::agent::{Agent, Candidate, Choice, RandomAgent, choose_after};
pub use self::alpha_beta::AlphaBetaAgent;
pub use self::external::ExternalAgent;
pub use self::leaves::{Rollouts, Unbatched};
pub use self::mcts::{MAX_SIMULATIONS, MctsAgent};
pub use self::minimax::MinimaxAgent;
pub use self::timed::TimedAgent;

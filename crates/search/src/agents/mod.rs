//! Players at work: what picks a move on one thread.

mod agent;
mod leaves;
mod mcts;
mod minimax;

pub use self::agent::{Agent, Choice, RandomAgent};
pub use self::leaves::{Rollouts, Unbatched};
pub use self::mcts::{MAX_SIMULATIONS, MctsAgent};
pub use self::minimax::MinimaxAgent;

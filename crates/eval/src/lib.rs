//! Players, matches, and comparison with perfect play.

mod accuracy;
mod analysis;
mod arena;
mod exploit;
mod observer;
mod player;
mod review;
mod spec;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod uci;

pub use self::accuracy::{AccuracyTest, Bin, Companion, Evaluation, Group, Mistake, Summary};
pub use self::analysis::Analysis;
pub use self::arena::{
    Arena, Match, MatchExecutor, MatchResult, OPENING_PLIES, Pair, SequentialResult, Standing,
    Tournament, check_player_count,
};
pub use self::exploit::{ExploitResult, Verdict, exploit};
pub use self::observer::RunObserver;
pub use self::player::{Player, PlayerConfig};
pub use self::review::{Assessment, Mark, Review, ReviewedMove, Reviewer};
pub use self::spec::Spec;
pub use self::uci::{
    kill_all_engines, position_command, read_limits, read_position, read_reply, read_score,
};

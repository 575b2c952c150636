//! Players, matches, and comparison with perfect play.

mod accuracy;
mod agreement;
mod analysis;
mod arena;
mod exploit;
#[cfg(test)]
mod external_tests;
mod function;
mod load;
mod observer;
mod player;
mod review;
mod spec;
mod strength;
mod tables;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod uci;

pub use cairn_search::Outputs;

pub use self::accuracy::{
    AccuracyTest, Bin, Case, Evaluation, Exponent, Fit, FitCheck, Group, Labels, Mistake,
    MistakesFile, Sampling, Scaling, Summary, TestSet, at_each_budget, has_shipped_set,
};
pub use self::agreement::{Agreement, AgreementStage, AgreementSummary, RecordTest};
pub use self::analysis::{Analysis, MoveAnalysis};
pub use self::arena::{
    Arena, Match, MatchExecutor, MatchResult, MoveTime, OPENING_PLIES, Pair, SequentialResult,
    Standing, Tournament, check_player_count,
};
pub use self::exploit::{ExploitResult, Verdict, exploit, exploit_openings};
pub use self::load::{expand_checkpoints, load_player, load_players};
pub use self::observer::RunObserver;
pub use self::player::{Player, PlayerConfig, PlayerTerms};
pub use self::review::{Assessment, Mark, Review, ReviewedMove, Reviewer};
pub use self::spec::Spec;
pub use self::strength::Strength;
pub use self::uci::{
    EngineSession, Go, kill_all_engines, position_command, read_reply, read_score,
};

//! Matches and tournaments.

mod balanced;
mod folder;
mod journal;
mod matches;
mod round_robin;
#[cfg(test)]
mod tests;
mod time_used;
mod tournament;

pub use self::matches::{Match, MatchExecutor, MatchResult, OPENING_PLIES, Pair};
pub use self::round_robin::{Arena, check_player_count};
pub use self::time_used::MoveTime;
pub use self::tournament::{SequentialResult, Standing, Tournament};

//! The time that outside engines take, which may not be the time that they are given.

use std::ops::AddAssign;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The time of some moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimeUsed {
    pub moves: u64,
    pub total: Duration,
    pub longest: Duration,
}

impl TimeUsed {
    pub fn of_move(time: Duration) -> Self {
        Self { moves: 1, total: time, longest: time }
    }
}

impl AddAssign for TimeUsed {
    fn add_assign(&mut self, other: Self) {
        self.moves = self.moves.saturating_add(other.moves);
        self.total = self.total.saturating_add(other.total);
        self.longest = self.longest.max(other.longest);
    }
}

/// The time that an outside engine had for a move in a tournament, and the time that it took.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MoveTime {
    /// The engine's name in the tournament.
    pub player: String,
    /// Absent if it was given a depth.
    pub given_seconds: Option<f64>,
    /// The mean over its moves.
    pub mean_seconds: f64,
    /// Its slowest move.
    pub longest_seconds: f64,
}

impl MoveTime {
    /// Absent if no move was timed.
    pub(crate) fn new(player: &str, used: TimeUsed, given_seconds: Option<f64>) -> Option<Self> {
        (used.moves > 0).then(|| Self {
            player: player.to_owned(),
            given_seconds,
            mean_seconds: used.total.as_secs_f64() / used.moves as f64,
            longest_seconds: used.longest.as_secs_f64(),
        })
    }

    pub(crate) fn sentence(&self) -> String {
        let shown = |seconds: f64| format!("{:.1} ms", 1000.0 * seconds);
        let (mean, longest) = (shown(self.mean_seconds), shown(self.longest_seconds));
        let given = match self.given_seconds {
            Some(seconds) => format!(" was given {} a move, and", shown(seconds)),
            None => String::new(),
        };
        format!("{}{given} took {mean} on average and {longest} at most.", self.player)
    }
}

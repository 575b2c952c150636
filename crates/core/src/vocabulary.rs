//! Seats, moves and results.

use std::cmp::Ordering;
use std::ops::Neg;

use serde::{Deserialize, Serialize};

/// One of the two players. In mancala the first is South.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Seat {
    /// The player who opens the game.
    First,
    /// The other player.
    Second,
}

impl Seat {
    /// Both seats, in order.
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];

    /// The opponent.
    #[must_use]
    pub const fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }

    /// 0 for the first player and 1 for the second.
    pub const fn index(self) -> usize {
        self as usize
    }

    #[doc(hidden)]
    pub const fn name(self) -> &'static str {
        ["first", "second"][self.index()]
    }

    /// A value that is `owner`'s, as this seat sees it.
    ///
    /// Players can move twice in a row, so values change sign here and not once a ply.
    #[inline]
    #[doc(hidden)]
    pub fn sees<T: Neg<Output = T>>(self, owner: Self, value: T) -> T {
        if self == owner { value } else { -value }
    }
}

/// A move, as an index into the policy: below the number of moves in the game's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Move(u16);

impl Move {
    /// The move with this index, which must be below 65,536.
    pub const fn new(index: usize) -> Self {
        Self(index as u16)
    }

    /// The index that the move was made from.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A result for one player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The opponent won.
    Loss,
    /// Neither won.
    Draw,
    /// The player won.
    Win,
}

impl Outcome {
    #[doc(hidden)]
    pub fn of_margin(margin: i32) -> Self {
        match margin.cmp(&0) {
            Ordering::Less => Self::Loss,
            Ordering::Equal => Self::Draw,
            Ordering::Greater => Self::Win,
        }
    }

    /// -1, 0 or 1.
    pub fn sign(self) -> i32 {
        self as i32 - 1
    }

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        ["loss", "draw", "win"][self as usize]
    }
}

/// How a game ended. Unlike an [`Outcome`], it takes neither player's side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    /// The first player's margin: stones if there is a score, else -1, 0 or 1.
    margin: i32,
    score: Option<[f32; 2]>,
}

impl Ending {
    /// A win in a game without a score.
    pub fn won_by(winner: Seat) -> Self {
        Self { margin: Seat::First.sees(winner, 1), score: None }
    }

    /// A draw in a game without a score.
    pub fn draw() -> Self {
        Self { margin: 0, score: None }
    }

    /// The higher score wins. Scores may hold halves, but must differ by a whole number.
    pub fn scored(first: f32, second: f32) -> Self {
        Self { margin: (first - second) as i32, score: Some([first, second]) }
    }

    /// The winner, or `None` after a draw.
    pub fn winner(&self) -> Option<Seat> {
        Seat::BOTH.into_iter().find(|&seat| self.outcome(seat) == Outcome::Win)
    }

    /// `first`, `second` or `draw`.
    #[doc(hidden)]
    pub fn winner_name(&self) -> &'static str {
        self.winner().map_or("draw", Seat::name)
    }

    /// The result for one player.
    pub fn outcome(&self, seat: Seat) -> Outcome {
        Outcome::of_margin(self.margin(seat))
    }

    /// How many stones a player won by. Without a score it is -1, 0 or 1.
    pub fn margin(&self, seat: Seat) -> i32 {
        seat.sees(Seat::First, self.margin)
    }

    /// The first and the second player's final scores.
    pub fn score(&self) -> Option<[f32; 2]> {
        self.score
    }
}

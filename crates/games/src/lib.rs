//! The rules, notation and records of Nim and the mancala family.

mod any_game;
mod board;
mod board_text;
mod catalogue;
mod cells;
mod chisolo;
mod id;
mod kalah;
mod mancala;
mod nim;
mod octal;
mod picture;
pub mod records;
mod registry;
mod settings;
#[cfg(test)]
mod tests;

pub use self::any_game::{AnyGame, AnyState};
pub use self::board::{Board, MAX_PITS, MAX_STONES, Size};
pub use self::catalogue::{CATALOGUE, Listing};
pub use self::chisolo::{Chisolo, FourRows};
pub use self::id::number;
pub use self::kalah::Kalah;
pub use self::mancala::Mancala;
pub use self::nim::{Heaps, Nim};
pub use self::octal::{Octal, SplitHeaps};
pub use self::registry::is_known;

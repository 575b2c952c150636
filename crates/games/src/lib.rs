//! The rules, notation and records of Nim and the mancala family.

mod board;
mod board_text;
mod catalogue;
mod chisolo;
mod id;
mod kalah;
mod mancala;
mod nim;
mod octal;
mod picture;
mod pit;
pub mod records;
mod registry;
#[cfg(test)]
mod tests;

pub use self::board::{Board, MAX_PITS, MAX_STONES, Size};
pub use self::catalogue::{CATALOGUE, Listing};
pub use self::chisolo::{Chisolo, FourRows};
pub use self::id::number;
pub use self::kalah::Kalah;
pub use self::mancala::{Mancala, awari_after};
pub use self::nim::{Heaps, Nim};
pub use self::octal::{Octal, SplitHeaps};
pub use self::picture::{Picture, picture, sowing};
pub use self::pit::Pit;
pub use self::registry::{Visitor, is_known, visit};

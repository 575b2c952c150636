//! One pit of a board's picture.

use cairn_core::{Move, Seat};

#[derive(Clone, Debug, PartialEq)]
pub struct Pit {
    pub owner: Seat,
    /// Among its owner's, from 1.
    pub number: usize,
    pub stones: u8,
    pub is_tuzdyk: bool,
    /// The legal move that lifts or takes it.
    pub mv: Option<Move>,
}

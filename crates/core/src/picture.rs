//! What a board looks like, for whatever draws it.

use std::ops::Range;

use crate::vocabulary::{Move, Seat};

/// A position as the browser, a review and a notebook draw it.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    /// Rows of pits.
    Pits {
        /// As South sees them, from the top left.
        rows: Vec<Vec<Pit>>,
        /// The left and the right store: whose it is, and its stones.
        stores: Option<[(Seat, u16); 2]>,
        /// How each player sows, in words.
        directions: [&'static str; 2],
    },
    /// Heaps of stones.
    Heaps {
        /// In their order.
        heaps: Vec<Heap>,
        /// Whether every move takes the last stones of a heap.
        takes_from_the_end: bool,
    },
    /// A diagram, with a button for each move below it.
    Text(String),
}

/// One pit of a [`Picture`].
#[derive(Clone, Debug, PartialEq)]
pub struct Pit {
    /// Whose row it is in.
    pub owner: Seat,
    /// Among its owner's, from 1.
    pub number: usize,
    /// The stones in it.
    pub stones: u8,
    /// Whether its stones go to the other player.
    pub is_tuzdyk: bool,
    /// The legal move that lifts or takes it.
    pub mv: Option<Move>,
}

/// A heap's size, and its legal moves with the places of the stones that each takes. A move that
/// can be made from either end is there twice.
pub type Heap = (usize, Vec<(Move, Range<usize>)>);

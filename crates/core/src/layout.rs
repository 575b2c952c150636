//! What a game tells the network about its shape.

use std::ops::RangeInclusive;

use crate::heaps::HeapMoves;

/// The cells that describe a position, and the number of moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    #[doc(hidden)]
    pub cells: Vec<RangeInclusive<i16>>,
    #[doc(hidden)]
    pub moves: usize,
    /// Set when the cells are independent heaps, to the rule that they are played by.
    #[doc(hidden)]
    pub heap_rule: Option<String>,
    #[doc(hidden)]
    pub heap_moves: Option<HeapMoves>,
    /// The cell that holds the mover's lead in score, if one does.
    #[doc(hidden)]
    pub lead_cell: Option<usize>,
}

impl Layout {
    /// A position is one number within each range of `cells`; a move is an index below `moves`.
    ///
    /// A cell is a count, such as the stones in a pit or the mover's lead. Give anything else, such
    /// as which pit is marked, as several cells of `0..=1`.
    pub fn new(cells: impl IntoIterator<Item = RangeInclusive<i16>>, moves: usize) -> Self {
        Self {
            cells: cells.into_iter().collect(),
            moves,
            heap_rule: None,
            heap_moves: None,
            lead_cell: None,
        }
    }

    /// For a game of independent heaps of up to `largest` stones, which the `heaps` network can
    /// then learn. Models are shared among games with the same `rule`, whatever their sizes.
    ///
    /// [`encode`](crate::Game::encode) writes the sizes of the heaps that are not empty, in order,
    /// and then zeros.
    pub fn of_heaps(largest: u16, moves: HeapMoves, rule: impl Into<String>) -> Self {
        let stones = moves.splitting_stones().unwrap_or(0);
        let sizes = (1..=stones).rev().map(|room| room.min(largest.into()) as u16);
        Self::heaps(sizes, moves, rule.into())
    }

    /// With a cell for a heap of up to each of `sizes`.
    #[doc(hidden)]
    pub fn heaps(sizes: impl Iterator<Item = u16>, moves: HeapMoves, rule: String) -> Self {
        let layout = Self::new(sizes.map(|size| 0..=size as i16), moves.count());
        Self { heap_rule: Some(rule), heap_moves: Some(moves), ..layout }
    }

    /// The greatest number in any cell.
    #[doc(hidden)]
    pub fn largest(&self) -> usize {
        self.cells.iter().map(|cell| (*cell.end()).max(0) as usize).max().unwrap_or(0)
    }
}

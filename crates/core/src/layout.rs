//! What a game tells the network about its shape.

use std::ops::RangeInclusive;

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
        Self { cells: cells.into_iter().collect(), moves, heap_rule: None, lead_cell: None }
    }

    /// A position is a set of heaps, and a move shrinks one of them.
    /// Moves are numbered as in [`heap_moves`](Self::heap_moves).
    #[doc(hidden)]
    pub fn heaps(sizes: &[u16], rule: String) -> Self {
        let moves = sizes.iter().map(|&size| usize::from(size)).sum();
        let cells = sizes.iter().map(|&size| 0..=size as i16);
        Self { heap_rule: Some(rule), ..Self::new(cells, moves) }
    }

    /// For each move index of a game of heaps, the heap and the number of stones taken.
    #[doc(hidden)]
    pub fn heap_moves(&self) -> Vec<(usize, usize)> {
        let takes = |(heap, cell): (usize, &RangeInclusive<i16>)| {
            (1..=*cell.end() as usize).map(move |take| (heap, take))
        };
        self.cells.iter().enumerate().flat_map(takes).collect()
    }

    /// The greatest number in any cell.
    #[doc(hidden)]
    pub fn largest(&self) -> usize {
        self.cells.iter().map(|cell| (*cell.end()).max(0) as usize).max().unwrap_or(0)
    }
}

//! Encoded positions, with the game's type erased.

use std::ops::Range;

use cairn_core::{Game, HeapMoves, Layout, Move};
use serde::{Deserialize, Serialize};

/// Encoded positions and their legal moves, in flat arrays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// Cells in one position.
    width: usize,
    cells: Vec<i16>,
    moves: Vec<Move>,
    /// Where each position's moves end.
    ends: Vec<u32>,
}

impl Inputs {
    pub fn new(width: usize) -> Self {
        Self { width, cells: Vec::new(), moves: Vec::new(), ends: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn all_cells(&self) -> &[i16] {
        &self.cells
    }

    pub fn total_moves(&self) -> usize {
        self.moves.len()
    }

    /// Whether the arrays agree with each other, and every cell and move is within `layout`.
    pub fn fit(&self, layout: &Layout) -> bool {
        let fits = |index: usize| -> bool {
            let cells = self.cells(index);
            let is_possible = |mv: &Move| -> bool {
                let is_readable = |numbering: &HeapMoves| {
                    numbering
                        .read(numbering.heaps(cells).iter().map(|&size| size as usize), *mv)
                        .is_some()
                };
                mv.index() < layout.moves && layout.heap_moves.as_ref().is_none_or(is_readable)
            };
            cells.iter().zip(&layout.cells).all(|(cell, range)| range.contains(cell))
                && self
                    .moves
                    .get(self.span(index))
                    .is_some_and(|moves| !moves.is_empty() && moves.iter().all(is_possible))
        };
        self.width == layout.cells.len()
            && self.cells.len() == self.len() * self.width
            && (0..self.len()).all(fits)
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.moves.clear();
        self.ends.clear();
    }

    #[inline]
    pub fn push<G: Game>(&mut self, game: &G, state: &G::State) {
        let start = self.cells.len();
        self.cells.resize(start + self.width, 0);
        game.encode(state, &mut self.cells[start..]);
        game.legal_moves(state, &mut self.moves);
        self.ends.push(self.moves.len() as u32);
    }

    /// Adds a position by its cells and with no moves, for its value alone.
    pub fn push_cells(&mut self, cells: &[i16]) {
        self.cells.extend_from_slice(cells);
        self.ends.push(self.moves.len() as u32);
    }

    /// Copies one position from another list.
    #[inline]
    pub fn push_from(&mut self, other: &Self, index: usize) {
        self.cells.extend_from_slice(other.cells(index));
        self.moves.extend_from_slice(other.moves(index));
        self.ends.push(self.moves.len() as u32);
    }

    pub fn append(&mut self, other: &Self) {
        let offset = self.moves.len() as u32;
        self.cells.extend_from_slice(&other.cells);
        self.moves.extend_from_slice(&other.moves);
        self.ends.extend(other.ends.iter().map(|end| offset + end));
    }

    #[inline]
    pub fn cells(&self, index: usize) -> &[i16] {
        &self.cells[index * self.width..][..self.width]
    }

    #[inline]
    pub fn moves(&self, index: usize) -> &[Move] {
        &self.moves[self.span(index)]
    }

    /// The position's part of any array that has one entry for each legal move.
    #[inline]
    pub fn span(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start as usize..self.ends[index] as usize
    }
}

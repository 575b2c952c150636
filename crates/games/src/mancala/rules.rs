//! What sets one two-row game apart from another.

use std::fmt::Debug;

use cairn_core::{DEFAULT_PLY_CAP, Ending, Layout, Move, Result};

use crate::board::{Board, Size};

/// What a game's id and history need to know of it.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub name: &'static str,
    pub usual: Size,
    /// Whether the id may give another size.
    pub resizable: bool,
    pub ends_on_repetition: bool,
    pub ply_cap: usize,
}

impl Profile {
    pub const fn new(name: &'static str, pits: usize, seeds: usize) -> Self {
        Self {
            name,
            usual: Size { pits, seeds },
            resizable: false,
            ends_on_repetition: true,
            ply_cap: DEFAULT_PLY_CAP,
        }
    }
}

/// What sets one two-row game apart.
pub trait Rules: Debug + Sync {
    fn profile(&self) -> Profile;

    /// Makes a move and passes the turn as the rules say. Returns the stones that it captured.
    fn sow(&self, size: Size, board: &mut Board, mv: Move) -> u8;

    /// Adds the steps of a move's sowing to `boards`, which has the board before it. By default,
    /// Oware's.
    fn trace(&self, size: Size, boards: &mut Vec<Board>, mv: Move) {
        let origin = size.origin(&boards[0], mv);
        size.trace(boards, origin, |hole| hole == origin || size.is_store(hole));
    }

    fn legal_moves(&self, size: Size, board: &Board, moves: &mut Vec<Move>) {
        moves.extend(size.occupied(board));
    }

    fn is_over(&self, size: Size, board: &Board) -> bool {
        size.is_bare(board, board.mover)
    }

    /// Deals with the stones that are left when the game is over.
    fn gather(&self, size: Size, board: &mut Board) {
        size.sweep(board);
    }

    /// The result of a repetition, or of the ply cap.
    fn adjudicate(&self, size: Size, board: &Board) -> Ending {
        size.settle(*board)
    }

    fn layout(&self, size: Size) -> Layout {
        size.layout(0)
    }

    fn encode(&self, size: Size, board: &Board, cells: &mut [i16]) {
        size.encode(board, cells);
    }

    fn format(&self, size: Size, board: &Board) -> String {
        size.format(board)
    }

    fn parse(&self, size: Size, text: &str) -> Result<Board> {
        size.parse(text)
    }

    fn diagram(&self, size: Size, board: &Board) -> String {
        size.diagram(board, false)
    }
}

//! Oware by the Abapa rules: take twos and threes, and never starve the opponent.

use cairn_core::Move;

use super::rules::{Profile, Rules};
use crate::board::{Board, Size};

#[derive(Debug)]
pub struct Oware;

/// Oware's board, which Awari and Wari share.
pub const fn profile(name: &'static str) -> Profile {
    Profile { resizable: true, ..Profile::new(name, 6, 4) }
}

#[inline]
pub fn is_prey(stones: u8) -> bool {
    stones == 2 || stones == 3
}

/// Sows past the stores and the origin. Returns the last pit.
#[inline]
pub fn sow(size: Size, board: &mut Board, mv: Move) -> usize {
    let origin = size.origin(board, mv);
    size.sow(board, origin, |hole| hole == origin || size.is_store(hole))
}

/// Takes the run of twos and threes in the opponent's row that ends at `last`.
#[inline]
pub fn capture(size: Size, board: &mut Board, last: usize) -> u8 {
    size.take_run(board, size.back_from(last, board.mover.other()), is_prey)
}

impl Rules for Oware {
    fn profile(&self) -> Profile {
        profile("oware")
    }

    fn legal_moves(&self, size: Size, board: &Board, moves: &mut Vec<Move>) {
        let must_feed = size.is_bare(board, board.mover.other());
        moves.extend(size.occupied(board).filter(|&mv| !must_feed || size.feeds(board, mv)));
    }

    fn sow(&self, size: Size, board: &mut Board, mv: Move) -> u8 {
        let last = sow(size, board, mv);
        let (sown, opponent) = (*board, board.mover.other());
        let mut captured = capture(size, board, last);
        // A grand slam takes nothing.
        if captured > 0 && size.is_bare(board, opponent) {
            (*board, captured) = (sown, 0);
        }
        board.mover = opponent;
        captured
    }

    fn is_over(&self, size: Size, board: &Board) -> bool {
        size.has_majority(board)
            || size.is_bare(board, board.mover)
            || (size.is_bare(board, board.mover.other()) && !size.can_feed(board))
    }
}

//! Halusa (Hyde, 1694): capture even pits in your own row.

use cairn_core::Move;

use super::rules::{Profile, Rules};
use crate::board::{Board, Size};

#[derive(Debug)]
pub struct Halusa;

impl Rules for Halusa {
    fn profile(&self) -> Profile {
        Profile::new("halusa", 6, 6)
    }

    fn legal_moves(&self, size: Size, board: &Board, moves: &mut Vec<Move>) {
        let must_feed = size.is_bare(board, board.mover.other()) && size.can_feed(board);
        moves.extend(size.occupied(board).filter(|&mv| !must_feed || size.feeds(board, mv)));
    }

    fn trace(&self, size: Size, boards: &mut Vec<Board>, mv: Move) {
        let origin = size.origin(&boards[0], mv);
        size.trace(boards, origin, |hole| size.is_store(hole));
    }

    fn sow(&self, size: Size, board: &mut Board, mv: Move) -> u8 {
        let last = size.sow(board, size.origin(board, mv), |hole| size.is_store(hole));
        let is_prey = |stones: u8| -> bool { stones > 0 && stones.is_multiple_of(2) };
        let captured = size.take_run(board, size.back_from(last, board.mover), is_prey);
        board.mover = board.mover.other();
        captured
    }
}

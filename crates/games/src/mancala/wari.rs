//! Wari: Oware that captures on both sides of the landing pit, with no duty to feed.

use cairn_core::Move;

use super::oware;
use super::rules::{Profile, Rules};
use crate::board::{Board, Size};

#[derive(Debug)]
pub struct Wari;

impl Rules for Wari {
    fn profile(&self) -> Profile {
        oware::profile("wari")
    }

    fn sow(&self, size: Size, board: &mut Board, mv: Move) -> u8 {
        let (last, opponent) = (oware::sow(size, board, mv), board.mover.other());
        let mut captured = oware::capture(size, board, last);
        if captured > 0 {
            captured += size.take_run(board, last + 1..size.store(opponent), oware::is_prey);
        }
        board.mover = opponent;
        captured
    }

    fn is_over(&self, size: Size, board: &Board) -> bool {
        size.has_majority(board) || size.is_bare(board, board.mover)
    }
}

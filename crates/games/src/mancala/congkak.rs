//! Congkak, turn by turn and for one round: Kalah with relay sowing.

use cairn_core::Move;

use super::rules::{Profile, Rules};
use crate::board::{Board, Size};

#[derive(Debug)]
pub struct Congkak;

impl Rules for Congkak {
    fn profile(&self) -> Profile {
        // Every lap passes a store, so no position comes back and no relay is endless.
        Profile { ends_on_repetition: false, ..Profile::new("congkak", 7, 7) }
    }

    fn sow(&self, size: Size, board: &mut Board, mv: Move) -> u8 {
        let mover = board.mover;
        let mut last = size.origin(board, mv);
        loop {
            last = size.sow(board, last, |hole| hole == size.store(mover.other()));
            if last == size.store(mover) {
                return 0;
            }
            if board.holes[last] == 1 {
                break;
            }
        }
        board.mover = mover.other();
        if size.pits_of(mover).contains(&last) && board.holes[size.facing(last)] > 0 {
            return size.bank(board, last, mover) + size.bank(board, size.facing(last), mover);
        }
        0
    }

    fn trace(&self, size: Size, boards: &mut Vec<Board>, mv: Move) {
        let mover = boards[0].mover;
        let mut last = size.origin(&boards[0], mv);
        loop {
            last = size.trace(boards, last, |hole| hole == size.store(mover.other()));
            if last == size.store(mover) || boards[boards.len() - 1].holes[last] == 1 {
                break;
            }
        }
    }

    fn diagram(&self, size: Size, board: &Board) -> String {
        size.diagram(board, true)
    }
}

//! Pallanguzhi (after Durai, 1928), for one round: relay sowing, in which fours go to their row.

use cairn_core::{Move, Seat};

use super::rules::{Profile, Rules};
use crate::board::{Board, MAX_LIFTS, Size};

#[derive(Debug)]
pub struct Pallanguzhi;

fn bank_four(size: Size, board: &mut Board, pit: usize) {
    if board.holes[pit] == 4 {
        size.bank(board, pit, size.owner(pit));
    }
}

impl Rules for Pallanguzhi {
    fn profile(&self) -> Profile {
        Profile::new("pallanguzhi", 7, 6)
    }

    fn sow(&self, size: Size, board: &mut Board, mv: Move) -> u8 {
        let (mover, mut last) = (board.mover, size.origin(board, mv));
        let (banked, is_store) = (board.holes[size.store(mover)], |hole| size.is_store(hole));
        board.mover = mover.other();
        for _ in 0..MAX_LIFTS {
            last = size.sow_with(board, last, is_store, |board, pit| bank_four(size, board, pit));
            // It is 0 where the last stone made a four, and 1 where it fell in an empty pit.
            let landed = board.holes[last];
            if landed == 1 {
                size.bank(board, size.next(last, is_store), mover);
            }
            if landed <= 1 {
                return board.holes[size.store(mover)] - banked;
            }
        }
        // An endless relay ends the game.
        size.sweep(board);
        0
    }

    fn trace(&self, size: Size, boards: &mut Vec<Board>, mv: Move) {
        let mut last = size.origin(&boards[0], mv);
        for _ in 0..MAX_LIFTS {
            last = size.trace_with(
                boards,
                last,
                |hole| size.is_store(hole),
                |board, pit| bank_four(size, board, pit),
            );
            if boards[boards.len() - 1].holes[last] <= 1 {
                break;
            }
        }
    }

    fn is_over(&self, size: Size, board: &Board) -> bool {
        Seat::BOTH.into_iter().any(|seat| size.is_bare(board, seat))
    }
}

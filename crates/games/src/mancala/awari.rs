//! Awari as Romein and Bal solved it: Oware in which a cycle changes no margin.

use cairn_core::{Ending, Move};

use super::oware;
use super::rules::{Profile, Rules};
use crate::board::{Board, Size};

#[derive(Debug)]
pub struct Awari;

/// The board after a move that may be illegal, and the stones captured.
#[inline]
fn awari_after(size: Size, mut board: Board, mv: Move) -> (Board, u8) {
    let last = oware::sow(size, &mut board, mv);
    let captured = oware::capture(size, &mut board, last);
    board.mover = board.mover.other();
    (board, captured)
}

impl Rules for Awari {
    fn profile(&self) -> Profile {
        oware::profile("awari")
    }

    /// A move that leaves the opponent no stones is illegal unless every move does.
    fn legal_moves(&self, size: Size, board: &Board, moves: &mut Vec<Move>) {
        let opponent = board.mover.other();
        // A pit that no sowing can turn into prey settles it for every move.
        let is_safe = size.row(board, opponent).iter().any(|&stones| stones > 3);
        let spares =
            |&mv: &Move| is_safe || !size.is_bare(&awari_after(size, *board, mv).0, opponent);
        let before = moves.len();
        moves.extend(size.occupied(board).filter(spares));
        if moves.len() == before {
            moves.extend(size.occupied(board));
        }
    }

    fn sow(&self, size: Size, board: &mut Board, mv: Move) -> u8 {
        let captured;
        (*board, captured) = awari_after(size, *board, mv);
        captured
    }

    /// The stones that are left are split evenly, an odd one in halves.
    fn adjudicate(&self, size: Size, board: &Board) -> Ending {
        let half = size.stones_in_play(board) as f32 / 2.0;
        let [first, second] = size.score(board).map(|banked| f32::from(banked) + half);
        Ending::scored(first, second)
    }
}

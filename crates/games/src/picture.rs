//! The pictures that several games share.

use cairn_core::{Heap, HeapMoves, Move, Picture, Pit, Seat};

use crate::board::{Board, Size};

/// A sowing with more steps is shown by some of them.
const MAX_FRAMES: usize = 48;

/// The boards of a sowing that are shown. The first is the board before it.
pub fn frames<T>(boards: &[T]) -> impl Iterator<Item = &T> {
    boards.iter().skip(1).step_by(boards.len().div_ceil(MAX_FRAMES).max(1))
}

pub fn heaps(sizes: &[usize], numbering: &HeapMoves, moves: &[Move]) -> Picture {
    let takes_from_the_end = numbering.splitting_stones().is_none();
    let mut heaps: Vec<Heap> = sizes.iter().map(|&size| (size, Vec::new())).collect();
    for &mv in moves {
        if let Some(effect) = numbering.read(sizes.iter().copied(), mv) {
            let (size, moves) = &mut heaps[effect.heap];
            moves.push((mv, effect.larger..*size - effect.smaller));
            if !takes_from_the_end {
                moves.push((mv, effect.smaller..*size - effect.larger));
            }
        }
    }
    Picture::Heaps { heaps, takes_from_the_end }
}

/// A board that `is_mirrored` is sown clockwise.
pub fn two_rows(size: Size, is_mirrored: bool, board: &Board, moves: &[Move]) -> Picture {
    let row = |owner: Seat| -> Vec<Pit> {
        let pit = |(index, &stones): (usize, &u8)| Pit {
            owner,
            number: index + 1,
            stones,
            is_tuzdyk: usize::from(board.tuzdyks[owner.other().index()]) == index + 1,
            mv: Some(Move::new(index)).filter(|mv| owner == board.mover && moves.contains(mv)),
        };
        let mut pits: Vec<Pit> = size.row(board, owner).iter().enumerate().map(pit).collect();
        if is_mirrored != (owner == Seat::Second) {
            pits.reverse();
        }
        pits
    };
    let sides = if is_mirrored { Seat::BOTH } else { [Seat::Second, Seat::First] };
    Picture::Pits {
        rows: vec![row(Seat::Second), row(Seat::First)],
        stores: Some(sides.map(|seat| (seat, size.score(board)[seat.index()]))),
        directions: if is_mirrored { ["sows ←", "sows →"] } else { ["sows →", "sows ←"] },
    }
}

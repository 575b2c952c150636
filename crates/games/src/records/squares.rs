//! Moves as PlayStrategy writes them: `c1f2` lifts the pit on one square and ends on another.
//! Rank 1 is South's pits in order, and rank 2 is North's, backwards.

use cairn_core::{GameExt, Move, Result, Seat, excerpt, require};

use crate::board::{Board, Size};
use crate::mancala::Mancala;

/// `None` if `word` is not two squares. `landing` gives a move's last hole.
pub fn read_squares(
    game: &Mancala,
    board: &Board,
    word: &str,
    landing: impl Fn(Move) -> usize,
) -> Option<Result<Move>> {
    let size = game.size;
    let &[from_file, from_rank, to_file, to_rank] = word.as_bytes() else { return None };
    let from = square(size, from_file, from_rank)?;
    let (owner, pit) = square(size, to_file, to_rank)?;
    Some(game.parse_move(board, &Size::letter(from.0, from.1)).and_then(|mv| {
        require!(
            landing(mv) == size.pits_of(owner).start + pit,
            "`{}` does not end on that square",
            excerpt(word)
        );
        Ok(mv)
    }))
}

fn square(size: Size, file: u8, rank: u8) -> Option<(Seat, usize)> {
    let file = Some(usize::from(file.checked_sub(b'a')?)).filter(|&file| file < size.pits)?;
    match rank {
        b'1' => Some((Seat::First, file)),
        b'2' => Some((Seat::Second, size.pits - 1 - file)),
        _ => None,
    }
}

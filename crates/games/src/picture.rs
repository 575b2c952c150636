//! What a board looks like, for whatever draws it.

use std::any::Any;
use std::ops::Range;

use cairn_core::{Game, Move, Seat};

use crate::board::{Board, Size};
use crate::chisolo::{Chisolo, FourRows};
use crate::kalah::Kalah;
use crate::mancala::Mancala;
use crate::nim::{Heaps, Nim};
use crate::octal::{Octal, SplitHeaps};
use crate::pit::Pit;

/// A sowing with more steps is shown by some of them.
const MAX_FRAMES: usize = 48;

/// A heap's size, and its legal moves with the places of the stones that each takes. A move that
/// can be made from either end is there twice.
type Heap = (usize, Vec<(Move, Range<usize>)>);

#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    Pits {
        /// As South sees them, from the top left.
        rows: Vec<Vec<Pit>>,
        stores: Option<[(Seat, u16); 2]>,
        /// How each player sows, in words.
        directions: [&'static str; 2],
    },
    Heaps {
        heaps: Vec<Heap>,
        takes_from_the_end: bool,
    },
    /// A user's own game has only its diagram.
    Text(String),
}

/// With `moves` marked, which must be legal.
pub fn picture<G: Game>(game: &G, state: &G::State, moves: &[Move]) -> Picture {
    let any_state: &dyn Any = state;
    if let (Some((size, is_mirrored)), Some(board)) =
        (two_rows(game), any_state.downcast_ref::<Board>())
    {
        return two_row_picture(size, is_mirrored, board, moves);
    }
    if let Some(state) = any_state.downcast_ref::<FourRows>() {
        return four_row_picture(state, moves);
    }
    let any_game: &dyn Any = game;
    let sizes: Vec<usize> = match (
        any_game.downcast_ref::<Nim>(),
        any_state.downcast_ref::<Heaps>(),
        any_state.downcast_ref::<SplitHeaps>(),
    ) {
        (Some(nim), Some(state), _) => nim.sizes(state).collect(),
        (.., Some(state)) => state.sizes().collect(),
        _ => return Picture::Text(game.diagram(state)),
    };
    let takes_from_the_end = !any_game.is::<Octal>();
    let mut heaps: Vec<Heap> = sizes.iter().map(|&size| (size, Vec::new())).collect();
    let numbering = game.layout().heap_moves;
    for &mv in moves {
        if let Some(effect) =
            numbering.as_ref().and_then(|numbering| numbering.read(sizes.iter().copied(), mv))
        {
            let (size, moves) = &mut heaps[effect.heap];
            moves.push((mv, effect.larger..*size - effect.smaller));
            if !takes_from_the_end {
                moves.push((mv, effect.smaller..*size - effect.larger));
            }
        }
    }
    Picture::Heaps { heaps, takes_from_the_end }
}

/// The board after each stone that a legal move sows, up to but not with the position after it.
pub fn sowing<G: Game>(game: &G, state: &G::State, mv: Move) -> Vec<Picture> {
    let any_game: &dyn Any = game;
    let any_state: &dyn Any = state;
    if let (Some((size, is_mirrored)), Some(board)) =
        (two_rows(game), any_state.downcast_ref::<Board>())
    {
        let boards = match any_game.downcast_ref::<Mancala>() {
            Some(game) => game.trace(board, mv),
            None => {
                let mut boards = vec![*board];
                size.trace(&mut boards, size.origin(board, mv), |hole| {
                    hole == size.store(board.mover.other())
                });
                boards
            }
        };
        return thinned(&boards)
            .map(|board| two_row_picture(size, is_mirrored, board, &[]))
            .collect();
    }
    let states = any_state
        .downcast_ref::<FourRows>()
        .filter(|_| any_game.is::<Chisolo>())
        .map(|state| state.trace(mv));
    thinned(&states.unwrap_or_default()).map(|state| four_row_picture(state, &[])).collect()
}

fn thinned<T>(frames: &[T]) -> impl Iterator<Item = &T> {
    frames.iter().skip(1).step_by(frames.len().div_ceil(MAX_FRAMES).max(1))
}

/// A two-row board's size, and whether it is sown clockwise.
fn two_rows(game: &dyn Any) -> Option<(Size, bool)> {
    let kalah = game.downcast_ref::<Kalah>().map(|game| (game.size, false));
    kalah.or_else(|| {
        game.downcast_ref::<Mancala>().map(|game| (game.size, game.name() == "congkak"))
    })
}

fn four_row_picture(state: &FourRows, moves: &[Move]) -> Picture {
    let directions = Seat::BOTH.map(|seat| state.direction(seat));
    Picture::Pits { rows: state.rows(moves), stores: None, directions }
}

fn two_row_picture(size: Size, is_mirrored: bool, board: &Board, moves: &[Move]) -> Picture {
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

//! What the tests of several crates share.

mod child;
#[cfg(feature = "nats")]
pub mod nats;

use std::collections::HashMap;
use std::str::FromStr;

use cairn_core::{
    Budget, Ending, Error, Game, GameExt, Layout, Limits, Move, Position, Result, Seat,
};
use cairn_games::{Kalah, Mancala, Nim};
use proptest::test_runner::{Config, RngSeed};

pub use self::child::command;

/// A seeded property test.
pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn parsed<T: FromStr<Err = Error>>(text: &str) -> T {
    text.parse().unwrap()
}

pub fn kalah(id: &str) -> Kalah {
    parsed(id)
}

pub fn nim(id: &str) -> Nim {
    parsed(id)
}

pub fn mancala(id: &str) -> Mancala {
    parsed(id)
}

/// The mover's margin by alpha-beta that remembers nothing, so that history cannot mislead it.
/// `None` if that takes too long.
pub fn over_every_path<G: Game>(position: &Position<G>) -> Option<i32> {
    fn margin<G: Game>(
        position: &mut Position<G>,
        seat: Seat,
        [mut alpha, mut beta]: [i32; 2],
        budget: &mut Budget,
    ) -> Option<i32> {
        budget.spend().ok()?;
        if let Some(ending) = position.ending() {
            return Some(ending.margin(seat).clamp(alpha, beta));
        }
        let maximises = position.mover() == seat;
        for mv in position.legal_moves() {
            position.push(mv);
            *(if maximises { &mut alpha } else { &mut beta }) =
                margin(position, seat, [alpha, beta], budget)?;
            position.pop();
            if alpha == beta {
                break;
            }
        }
        Some(if maximises { alpha } else { beta })
    }
    margin(
        &mut position.clone(),
        position.mover(),
        [-1000, 1000],
        &mut Limits::nodes(10_000).start(),
    )
}

/// The mover's margin in every reachable position, by plain minimax.
pub fn brute_force<G: Game>(game: &G) -> HashMap<G::State, i32> {
    fn margin<G: Game>(game: &G, state: G::State, known: &mut HashMap<G::State, i32>) -> i32 {
        if let Some(&margin) = known.get(&state) {
            return margin;
        }
        let mover = game.mover(&state);
        let best = game.ending(&state).map(|ending| ending.margin(mover)).unwrap_or_else(|| {
            let results = game.moves(&state).into_iter().map(|mv| game.play(&state, mv));
            let signs = |next: &G::State| if game.mover(next) == mover { 1 } else { -1 };
            results.map(|next| signs(&next) * margin(game, next, known)).max().unwrap()
        });
        known.insert(state, best);
        best
    }
    let mut known = HashMap::new();
    margin(game, game.start(), &mut known);
    known
}

/// Two positions that lead to each other for ever, by either of two moves.
#[derive(Clone)]
pub struct Loop {
    pub ends_on_repetition: bool,
    pub ply_cap: usize,
}

impl Game for Loop {
    type State = Seat;

    fn id(&self) -> String {
        "loop".into()
    }
    fn start(&self) -> Seat {
        Seat::First
    }
    fn mover(&self, state: &Seat) -> Seat {
        *state
    }
    fn legal_moves(&self, _: &Seat, moves: &mut Vec<Move>) {
        moves.extend([Move::new(0), Move::new(1)]);
    }
    fn play(&self, state: &Seat, _: Move) -> Seat {
        state.other()
    }
    fn ending(&self, _: &Seat) -> Option<Ending> {
        None
    }
    fn layout(&self) -> Layout {
        Layout::new([0..=1], 2)
    }
    fn encode(&self, state: &Seat, cells: &mut [i16]) {
        cells[0] = state.index() as i16;
    }
    fn format_position(&self, state: &Seat) -> String {
        state.name().into()
    }
    fn parse_position(&self, text: &str) -> Result<Seat> {
        Seat::BOTH
            .into_iter()
            .find(|seat| seat.name() == text)
            .ok_or_else(|| Error::input("no seat"))
    }
    fn can_recur(&self, _: &Seat, _: &Seat) -> bool {
        self.ends_on_repetition
    }
    fn ply_cap(&self) -> usize {
        self.ply_cap
    }
}

/// The methods of [`Game`] other than `play` and `encode`, for a struct that wraps a Kalah.
#[macro_export]
macro_rules! other_rules_as_kalah {
    () => {
        fn id(&self) -> String {
            self.0.id()
        }
        fn start(&self) -> Self::State {
            self.0.start()
        }
        fn mover(&self, board: &Self::State) -> cairn_core::Seat {
            self.0.mover(board)
        }
        fn legal_moves(&self, board: &Self::State, moves: &mut Vec<cairn_core::Move>) {
            self.0.legal_moves(board, moves);
        }
        fn ending(&self, board: &Self::State) -> Option<cairn_core::Ending> {
            self.0.ending(board)
        }
        fn layout(&self) -> cairn_core::Layout {
            self.0.layout()
        }
        fn format_position(&self, board: &Self::State) -> String {
            self.0.format_position(board)
        }
        fn parse_position(&self, text: &str) -> cairn_core::Result<Self::State> {
            self.0.parse_position(text)
        }
        fn score(&self, board: &Self::State) -> Option<[u16; 2]> {
            self.0.score(board)
        }
        fn stones_in_play(&self, board: &Self::State) -> u32 {
            self.0.stones_in_play(board)
        }
    };
}

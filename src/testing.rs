//! What the unit tests share.

use std::collections::HashMap;
use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};

use crate::budget::{Budget, Meter};
use crate::error::{Error, Result};
use crate::game::{Ending, Game, GameExt, History, Layout, Move, Seat};
use crate::games::{Kalah, Kit, Mancala, Nim};
use crate::net::{Kernel, Model, NetSettings};
use crate::oracle::Resources;
use crate::player::{Effort, Player};

/// A seeded property test.
pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn kalah(id: &str) -> Kit<Kalah> {
    id.parse::<Kalah>().unwrap().kit(&Resources::default())
}

pub fn nim(id: &str) -> Kit<Nim> {
    id.parse::<Nim>().unwrap().kit()
}

pub fn mancala(id: &str) -> Kit<Mancala> {
    id.parse::<Mancala>().unwrap().kit(&Resources::default())
}

/// The mover's margin by alpha-beta that remembers nothing, so that history cannot mislead it.
/// `None` if that takes too long.
pub fn over_every_path<G: Game>(history: &History<'_, G>) -> Option<i32> {
    fn margin<G: Game>(
        history: &mut History<'_, G>,
        seat: Seat,
        [mut alpha, mut beta]: [i32; 2],
        meter: &mut Meter,
    ) -> Option<i32> {
        meter.spend().ok()?;
        if let Some(ending) = history.ending() {
            return Some(ending.margin(seat).clamp(alpha, beta));
        }
        let maximises = history.mover() == seat;
        for mv in history.legal_moves() {
            history.play(mv);
            *(if maximises { &mut alpha } else { &mut beta }) =
                margin(history, seat, [alpha, beta], meter)?;
            history.undo();
            if alpha == beta {
                break;
            }
        }
        Some(if maximises { alpha } else { beta })
    }
    margin(&mut history.clone(), history.mover(), [-1000, 1000], &mut Budget::nodes(10_000).start())
}

pub fn player<'k, G: Game>(kit: &'k Kit<G>, spec: &str) -> Player<'k, G> {
    Player::load(kit, spec, Effort::Steps(1)).unwrap()
}

pub fn untrained<G: Game>(game: &G) -> Arc<Kernel> {
    let net = NetSettings { width: 16, depth: 1, ..NetSettings::default() };
    Arc::new(Kernel::new(&Model::untrained(game, &net, 1).unwrap(), game).unwrap())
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
macro_rules! other_rules_as_kalah {
    () => {
        fn id(&self) -> String {
            self.0.id()
        }
        fn start(&self) -> Board {
            self.0.start()
        }
        fn mover(&self, board: &Board) -> crate::game::Seat {
            self.0.mover(board)
        }
        fn legal_moves(&self, board: &Board, moves: &mut Vec<Move>) {
            self.0.legal_moves(board, moves);
        }
        fn ending(&self, board: &Board) -> Option<crate::game::Ending> {
            self.0.ending(board)
        }
        fn layout(&self) -> crate::game::Layout {
            self.0.layout()
        }
        fn format_position(&self, board: &Board) -> String {
            self.0.format_position(board)
        }
        fn parse_position(&self, text: &str) -> Result<Board> {
            self.0.parse_position(text)
        }
        fn score(&self, board: &Board) -> Option<[u16; 2]> {
            self.0.score(board)
        }
        fn stones_in_play(&self, board: &Board) -> u32 {
            self.0.stones_in_play(board)
        }
    };
}
pub(crate) use other_rules_as_kalah;

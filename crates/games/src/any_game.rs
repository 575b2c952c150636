//! One type for all of Cairn's games, for callers that choose at run time.
//!
//! The command, the browser and Python use the library with this type, so it is compiled once.

use std::hash::{Hash, Hasher};

use cairn_core::{
    Ending, Game, Layout, Move, Picture, Position, RecordFormat, Result, Seat, Stream,
};

use crate::board::Board;
use crate::chisolo::{Chisolo, FourRows};
use crate::kalah::Kalah;
use crate::mancala::Mancala;
use crate::nim::{Heaps, Nim};
use crate::octal::{Octal, SplitHeaps};

/// Any of the games that come with Cairn. It parses from every id.
#[derive(Clone)]
pub enum AnyGame {
    /// Nim, or a subtraction game.
    Nim(Nim),
    /// An octal game, or Grundy's game.
    Octal(Octal),
    /// Kalah.
    Kalah(Kalah),
    /// Another sowing game with two rows.
    Mancala(Mancala),
    /// Chisolo.
    Chisolo(Chisolo),
}

/// A position of an [`AnyGame`]. A game panics if it is given the state of another kind of game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnyState(State);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Heaps(Heaps),
    SplitHeaps(SplitHeaps),
    Board(Board),
    FourRows(FourRows),
}

macro_rules! conversions {
    ($($state:ident),*) => {
        $(impl From<$state> for AnyState {
            #[inline]
            fn from(state: $state) -> Self {
                Self(State::$state(state))
            }
        }

        impl AsRef<$state> for AnyState {
            #[inline]
            fn as_ref(&self) -> &$state {
                match &self.0 {
                    State::$state(state) => state,
                    _ => panic!("the state belongs to another game"),
                }
            }
        })*

        /// As the state within it, so that a search is the same with either type.
        impl Hash for AnyState {
            #[inline]
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                match &self.0 {
                    $(State::$state(state) => state.hash(hasher),)*
                }
            }
        }
    };
}

conversions!(Heaps, SplitHeaps, Board, FourRows);

macro_rules! on_game {
    ($any:expr, $game:ident => $call:expr) => {
        match $any {
            AnyGame::Nim($game) => $call,
            AnyGame::Octal($game) => $call,
            AnyGame::Kalah($game) => $call,
            AnyGame::Mancala($game) => $call,
            AnyGame::Chisolo($game) => $call,
        }
    };
}

#[deny(clippy::missing_trait_methods, reason = "a default would hide the game's own method")]
impl Game for AnyGame {
    type State = AnyState;

    fn id(&self) -> String {
        on_game!(self, game => game.id())
    }

    fn start(&self) -> AnyState {
        on_game!(self, game => game.start().into())
    }

    #[inline]
    fn mover(&self, state: &AnyState) -> Seat {
        on_game!(self, game => game.mover(state.as_ref()))
    }

    #[inline]
    fn legal_moves(&self, state: &AnyState, moves: &mut Vec<Move>) {
        on_game!(self, game => game.legal_moves(state.as_ref(), moves))
    }

    #[inline]
    fn play(&self, state: &AnyState, mv: Move) -> AnyState {
        on_game!(self, game => game.play(state.as_ref(), mv).into())
    }

    #[inline]
    fn ending(&self, state: &AnyState) -> Option<Ending> {
        on_game!(self, game => game.ending(state.as_ref()))
    }

    fn layout(&self) -> Layout {
        on_game!(self, game => game.layout())
    }

    #[inline]
    fn encode(&self, state: &AnyState, cells: &mut [i16]) {
        on_game!(self, game => game.encode(state.as_ref(), cells))
    }

    fn format_position(&self, state: &AnyState) -> String {
        on_game!(self, game => game.format_position(state.as_ref()))
    }

    fn parse_position(&self, text: &str) -> Result<AnyState> {
        on_game!(self, game => game.parse_position(text).map(AnyState::from))
    }

    fn format_move(&self, state: &AnyState, mv: Move) -> String {
        on_game!(self, game => game.format_move(state.as_ref(), mv))
    }

    fn engine_move(&self, state: &AnyState, mv: Move) -> String {
        on_game!(self, game => game.engine_move(state.as_ref(), mv))
    }

    fn diagram(&self, state: &AnyState) -> String {
        on_game!(self, game => game.diagram(state.as_ref()))
    }

    fn picture(&self, state: &AnyState, moves: &[Move]) -> Picture {
        on_game!(self, game => game.picture(state.as_ref(), moves))
    }

    fn animation(&self, state: &AnyState, mv: Move) -> Vec<Picture> {
        on_game!(self, game => game.animation(state.as_ref(), mv))
    }

    fn record_format(&self) -> Option<Box<dyn RecordFormat<Self>>> {
        let Self::Mancala(game) = *self else { return None };
        Some(Box::new(MancalaFormat { game, format: game.record_format()? }))
    }

    fn settings(&self) -> Vec<&'static str> {
        on_game!(self, game => game.settings())
    }

    fn captures(&self, state: &AnyState, mv: Move) -> u32 {
        on_game!(self, game => game.captures(state.as_ref(), mv))
    }

    fn ending_cause(&self, state: &AnyState, mv: Move) -> Option<String> {
        on_game!(self, game => game.ending_cause(state.as_ref(), mv))
    }

    #[inline]
    fn score(&self, state: &AnyState) -> Option<[u16; 2]> {
        on_game!(self, game => game.score(state.as_ref()))
    }

    #[inline]
    fn stones_in_play(&self, state: &AnyState) -> u32 {
        on_game!(self, game => game.stones_in_play(state.as_ref()))
    }

    #[inline]
    fn advantage(&self, state: &AnyState) -> i32 {
        on_game!(self, game => game.advantage(state.as_ref()))
    }

    #[inline]
    fn can_recur(&self, earlier: &AnyState, later: &AnyState) -> bool {
        on_game!(self, game => game.can_recur(earlier.as_ref(), later.as_ref()))
    }

    #[inline]
    fn ply_cap(&self) -> usize {
        on_game!(self, game => game.ply_cap())
    }

    fn adjudicate(&self, state: &AnyState) -> Ending {
        on_game!(self, game => game.adjudicate(state.as_ref()))
    }

    fn varied_start(&self, random: &mut Stream) -> AnyState {
        on_game!(self, game => game.varied_start(random).into())
    }
}

struct MancalaFormat {
    game: Mancala,
    format: Box<dyn RecordFormat<Mancala>>,
}

impl RecordFormat<AnyGame> for MancalaFormat {
    fn extension(&self) -> &'static str {
        self.format.extension()
    }

    fn variant(&self) -> Option<&'static str> {
        self.format.variant()
    }

    fn seats(&self) -> [&'static str; 2] {
        self.format.seats()
    }

    fn write_result(&self, position: &Position<AnyGame>, ending: &Ending) -> String {
        self.format.write_result(&position.convert(self.game, |state| *state.as_ref()), ending)
    }

    fn write_move(&self, _: &AnyGame, state: &AnyState, mv: Move) -> String {
        self.format.write_move(&self.game, state.as_ref(), mv)
    }

    fn read_move(&self, position: &Position<AnyGame>, word: &str) -> Result<Move> {
        self.format.read_move(&position.convert(self.game, |state| *state.as_ref()), word)
    }
}

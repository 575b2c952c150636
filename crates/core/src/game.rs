//! The [`Game`] trait.

use std::fmt::Debug;
use std::hash::Hash;

use crate::error::{Error, Result, excerpt, nearest};
use crate::layout::Layout;
use crate::picture::Picture;
use crate::record_format::RecordFormat;
use crate::seed::Stream;
use crate::vocabulary::{Ending, Move, Seat};

pub const DEFAULT_PLY_CAP: usize = 10_000;

/// The rules of a two-player game of perfect information.
///
/// A `Game` never changes: it holds the sizes and options, and positions are copied and played.
/// A player may move several times in a row.
///
/// # Laws
/// `check_conformance` tests these.
/// - A position that has no [`ending`](Self::ending) has a legal move.
/// - Positions and moves read back from their notation.
/// - Positions with equal [encodings](Self::encode) have equal legal moves, and each of those moves
///   leads to the same result or again to equal encodings.
/// - In a game with a [`score`](Self::score), banked stones stay banked, and with the stones in
///   play they add up to a constant. Its endings are [scored](Ending::scored), and no other game's
///   are.
pub trait Game: Clone + Send + Sync + 'static {
    /// A position, the mover included. Keep it small: search copies one for each node.
    type State: Copy + Eq + Hash + Debug + Send + Sync;

    /// The id, with every rule option in it: `kalah:6x4:empty-capture`.
    fn id(&self) -> String;

    /// The position in which games begin.
    fn start(&self) -> Self::State;

    /// Who moves next.
    fn mover(&self, state: &Self::State) -> Seat;

    /// Appends the legal moves of an unfinished position, always in the same order.
    fn legal_moves(&self, state: &Self::State, moves: &mut Vec<Move>);

    /// The position after a legal move.
    fn play(&self, state: &Self::State, mv: Move) -> Self::State;

    /// How the game ended, if the position alone says that it has.
    fn ending(&self, state: &Self::State) -> Option<Ending>;

    /// The shape of what [`encode`](Self::encode) writes, and the number of moves.
    fn layout(&self) -> Layout;

    /// Writes the position as its mover sees it, one number for each cell of the layout.
    fn encode(&self, state: &Self::State, cells: &mut [i16]);

    /// The position in the game's notation.
    fn format_position(&self, state: &Self::State) -> String;

    /// Reads a position.
    ///
    /// # Errors
    /// If the text is no position of this game. The message should say what was expected.
    fn parse_position(&self, text: &str) -> Result<Self::State>;

    /// The move in the game's notation, with no spaces. By default, its index counted from 1.
    fn format_move(&self, _state: &Self::State, mv: Move) -> String {
        (mv.index() + 1).to_string()
    }

    /// The move as engines exchange it. By default, its notation.
    fn engine_move(&self, state: &Self::State, mv: Move) -> String {
        self.format_move(state, mv)
    }

    /// A drawing of the position for a terminal. By default, its notation.
    fn diagram(&self, state: &Self::State) -> String {
        self.format_position(state)
    }

    /// The position for the browser, with `moves`, which are legal, to click. By default, its
    /// diagram.
    fn picture(&self, state: &Self::State, _moves: &[Move]) -> Picture {
        Picture::Text(self.diagram(state))
    }

    /// The pictures that lead from a position to the one after a legal move. By default, none.
    fn animation(&self, _state: &Self::State, _mv: Move) -> Vec<Picture> {
        Vec::new()
    }

    /// How its players record games. By default, a game is a line of moves.
    fn record_format(&self) -> Option<Box<dyn RecordFormat<Self>>> {
        None
    }

    /// Training settings that suit it better than the general ones. Each text is TOML, such as
    /// `net.width = 64`, and a later one overrides an earlier one.
    fn settings(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// The stones that a legal move captures, to tell a person who is watching.
    fn captures(&self, _state: &Self::State, _mv: Move) -> u32 {
        0
    }

    /// Why a legal move ends the game, to tell a person who thinks that it goes on.
    fn ending_cause(&self, _state: &Self::State, _mv: Move) -> Option<String> {
        None
    }

    /// The stones that the first and the second player have banked, if the game keeps a score.
    fn score(&self, _state: &Self::State) -> Option<[u16; 2]> {
        None
    }

    /// The stones still in play. Reports split a game into stages by it.
    fn stones_in_play(&self, _state: &Self::State) -> u32 {
        0
    }

    /// How far the mover is ahead, which is what `minimax` goes by. By default, the lead in score.
    #[inline]
    fn advantage(&self, state: &Self::State) -> i32 {
        self.lead(state)
    }

    /// Whether `earlier` could come round again once play has reached `later`.
    ///
    /// Only a game that ends on repetition needs this. The search for a repeated position goes
    /// back as far as it holds, which is usually to the last capture.
    fn can_recur(&self, _earlier: &Self::State, _later: &Self::State) -> bool {
        false
    }

    /// The number of plies after which a game is stopped.
    fn ply_cap(&self) -> usize {
        DEFAULT_PLY_CAP
    }

    /// The result of a game that repetition or the ply cap has stopped. By default, the score
    /// as it stands, or a draw if there is none.
    fn adjudicate(&self, state: &Self::State) -> Ending {
        self.score(state)
            .map_or(Ending::draw(), |[first, second]| Ending::scored(first.into(), second.into()))
    }

    /// A position from which self-play may begin, for games whose random openings miss much.
    fn varied_start(&self, _random: &mut Stream) -> Self::State {
        self.start()
    }
}

/// What follows from the rules of any game.
pub trait GameExt: Game {
    /// The legal moves, in a new list.
    fn moves(&self, state: &Self::State) -> Vec<Move> {
        let mut moves = Vec::new();
        self.legal_moves(state, &mut moves);
        moves
    }

    /// The mover's banked stones less the opponent's.
    #[inline]
    fn lead(&self, state: &Self::State) -> i32 {
        let mover = self.mover(state);
        self.score(state).map_or(0, |score| {
            i32::from(score[mover.index()]) - i32::from(score[mover.other().index()])
        })
    }

    /// The margin that a player has even if every stone in play goes to the other.
    #[doc(hidden)]
    fn least_margin(&self, state: &Self::State, seat: Seat) -> Option<i32> {
        self.score(state).map(|_| {
            seat.sees(self.mover(state), self.lead(state)) - self.stones_in_play(state) as i32
        })
    }

    fn keeps_score(&self) -> bool {
        self.score(&self.start()).is_some()
    }

    /// Reads a legal move of an unfinished position, in either of its spellings.
    fn parse_move(&self, state: &Self::State, text: &str) -> Result<Move> {
        let moves = self.moves(state);
        let spelled = |mv: &&Move| -> bool {
            self.format_move(state, **mv).eq_ignore_ascii_case(text)
                || self.engine_move(state, **mv) == text
        };
        if let Some(&mv) = moves.iter().find(spelled) {
            return Ok(mv);
        }
        let names: Vec<String> = moves.iter().map(|&mv| self.format_move(state, mv)).collect();
        let text = excerpt(text);
        let advice = match nearest(&text, &names) {
            Some(name) if names.len() > 12 => format!("the nearest is {name}"),
            _ => format!("the legal moves are {}", names.join(", ")),
        };
        let position = self.format_position(state);
        Err(Error::input(format!("`{text}` is not a legal move in {position}; {advice}")))
    }
}

impl<G: Game> GameExt for G {}

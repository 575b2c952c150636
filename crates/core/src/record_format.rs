//! How a game's players record it, where they have a form with tags, like chess's PGN.

use crate::error::Result;
use crate::game::Game;
use crate::position::Position;
use crate::vocabulary::{Ending, Move};

/// A form of game record that has tags and numbered moves.
pub trait RecordFormat<G: Game>: Send + Sync {
    /// The ending of its files' names.
    fn extension(&self) -> &'static str;

    /// The value of the `Variant` tag, if it has one.
    fn variant(&self) -> Option<&'static str> {
        None
    }

    /// The tags that name the first and the second player.
    fn seats(&self) -> [&'static str; 2];

    /// The result of a finished game.
    fn write_result(&self, position: &Position<G>, ending: &Ending) -> String;

    /// A legal move, with whatever the format says about it.
    fn write_move(&self, game: &G, state: &G::State, mv: Move) -> String;

    /// Reads a move of an unfinished position, and checks all that the word says about it.
    fn read_move(&self, position: &Position<G>, word: &str) -> Result<Move>;
}

//! How a game's players record it, where they have a form with tags, like chess's PGN.

use cairn_core::{Ending, Game, Move, Position, Result};

pub trait Dialect<G: Game>: Send + Sync {
    /// The ending of its files' names.
    fn extension(&self) -> &'static str;

    /// The value of the `Variant` tag, if it has one.
    fn variant(&self) -> Option<&'static str> {
        None
    }

    /// The tags that name the first and the second player.
    fn seats(&self) -> [&'static str; 2];

    fn write_result(&self, position: &Position<G>, ending: &Ending) -> String;

    fn write_move(&self, game: &G, state: &G::State, mv: Move) -> String;

    /// Reads a move of an unfinished position, and checks all that the word says about it.
    fn read_move(&self, position: &Position<G>, word: &str) -> Result<Move>;
}

/// The tag that holds a game's id, in the records that Cairn writes.
pub const ID_TAG: &str = "GameId";

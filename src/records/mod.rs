//! Files of games and of positions.

mod positions;
mod read;
mod scan;
#[cfg(test)]
mod tests;
mod write;

pub use positions::read_positions;
pub use read::{Record, read_games};
pub use write::{extension, write_game};

/// The tag that holds a game's id, in the records that Cairn writes.
const ID_TAG: &str = "GameId";

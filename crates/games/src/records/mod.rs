//! Files of games and of positions.

mod dotless;
mod joined;
mod numbering;
mod ogn;
mod playok;
mod positions;
mod read;
mod result;
mod scan;
#[cfg(test)]
mod spellings;
mod squares;
mod standing;
mod table;
#[cfg(test)]
mod tests;
mod uci;
mod write;
mod written;

pub use self::joined::{joined_moves, play_joined_moves};
pub use self::numbering::move_numbers;
pub(crate) use self::ogn::Ogn;
pub(crate) use self::playok::PlayOk;
pub use self::positions::{read_position, read_positions, read_typed_position};
pub use self::read::{Record, read_games, read_move};
pub use self::standing::{Points, Standing};
pub use self::write::{Header, can_append, extension, write_game, write_move, write_singly};

/// The tag that holds a game's id, in the records that Cairn writes.
const ID_TAG: &str = "GameId";

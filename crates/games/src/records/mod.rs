//! Files of games and of positions.

mod dialect;
mod dialects;
mod joined;
mod ogn;
mod playok;
mod positions;
mod read;
mod result;
mod scan;
mod squares;
mod table;
#[cfg(test)]
mod tests;
mod uci;
mod write;

pub use self::joined::{joined_moves, play_joined_moves};
pub use self::positions::{read_position, read_positions, read_typed_position};
pub use self::read::{Record, read_games, read_move};
pub use self::write::{Header, extension, move_numbers, write_game, write_move, write_singly};

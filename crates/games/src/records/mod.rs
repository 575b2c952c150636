//! Files of games and of positions.

mod dialect;
mod dialects;
mod joined;
mod ogn;
mod playok;
mod positions;
mod read;
mod scan;
#[cfg(test)]
mod tests;
mod write;

pub use self::joined::{joined_moves, play_joined_moves};
pub use self::positions::read_positions;
pub use self::read::{Record, read_games};
pub use self::write::{extension, write_game};

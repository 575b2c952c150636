//! The two-row games other than Kalah. Each has a file that states its `Rules`.
//!
//! They share one type, so that the search and the commands are compiled once for them all.

pub mod awari;
mod congkak;
mod game;
mod halusa;
pub mod oware;
mod pallanguzhi;
mod rules;
#[cfg(test)]
mod tests;
pub mod togyzkumalak;
mod wari;

pub use self::game::Mancala;
pub use self::togyzkumalak::Sown;

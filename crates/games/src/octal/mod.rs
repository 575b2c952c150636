//! Octal games and Grundy's game, in which a move may split a heap.

mod game;
mod heaps;
mod rule;

pub use self::game::Octal;
pub use self::heaps::SplitHeaps;

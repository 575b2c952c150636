//! A walk through every defence: does a seat reach its goal, whatever the other seat plays?
//!
//! The walk knows the rules and nothing else. An [`Adviser`] says which moves the seat tries: one
//! player's for `exploit`, a network's for training, a guide's for `prove`, and a certificate's for
//! `verify`.

mod goal;
mod key;
mod openings;
mod snapshot;
mod stack;
mod table;
#[cfg(test)]
mod tests;
mod walk;

pub use self::goal::Goal;
pub use self::key::{Key, depends_on_history};
pub use self::openings::every_opening;
pub use self::stack::{Advice, Answer};
pub use self::walk::{Adviser, Book, Walk};

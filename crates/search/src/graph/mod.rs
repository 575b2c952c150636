//! Monte Carlo graph search, as KataGo has it: PUCT in which a position has one node however it is
//! reached. Threads share the graph, and it is kept from move to move.

mod node;
mod search;
mod table;
#[cfg(test)]
mod tests;

pub use self::search::{Graph, Walker};

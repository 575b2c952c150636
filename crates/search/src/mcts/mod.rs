//! Monte Carlo tree search. A search hands out leaves and takes back their evaluations, so that
//! one caller can batch many searches.

mod edges;
mod gumbel;
mod puct;
mod search;
#[cfg(test)]
mod tests;
mod tree;

pub use self::search::Mcts;

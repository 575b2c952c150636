//! Alpha-beta in which each move costs its own share of the depth, with a table that is kept.
//!
//! The table is keyed by the board alone. Where repetition ends a game that is not exact, which is
//! why [`Minimax`](crate::Minimax) and the solvers do not do it.

mod judge;
mod search;
mod table;

pub use self::judge::{Material, PLY};
pub use self::search::AlphaBeta;
pub use self::table::Table;

//! Endgame tables for the sowing games other than Kalah, with bounds where history matters.

mod explored;
mod family;
mod guarantees;
mod layer;
mod oracle;
mod part;
mod ranking;
mod retrograde;
mod store;
mod sweep;
#[cfg(test)]
mod tests;

pub use self::explored::Explored;
pub use self::oracle::TableOracle;

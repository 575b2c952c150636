//! Kalah, solved by null-window search down to endgame tables.

mod claims;
mod endgame;
mod layer;
mod null_window;
mod oracle;
mod ordering;
mod packed;
mod tables;
#[cfg(test)]
mod tests;
mod transposition;

pub use self::oracle::kalah_oracle;

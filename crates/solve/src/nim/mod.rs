//! Nim and subtraction games, solved by their theory.

mod oracle;
mod subtraction;
#[cfg(test)]
mod tests;

pub use self::oracle::NimOracle;

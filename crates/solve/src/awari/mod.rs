//! Awari, solved by retrograde analysis.

mod layer;
mod oracle;
mod ranking;
#[cfg(test)]
mod tests;

pub use self::oracle::AwariOracle;

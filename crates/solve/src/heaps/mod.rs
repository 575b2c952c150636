//! Games of heaps, solved by Sprague and Grundy's theory, or in misère play by search.

mod grundy;
mod misere;
mod nim;
mod octal;
#[cfg(test)]
mod tests;

pub use self::nim::NimOracle;
pub use self::octal::OctalOracle;

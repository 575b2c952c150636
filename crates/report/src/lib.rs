//! Charts and HTML reports.

mod canvas;
mod comparison;
mod curves;
mod elo;
mod figure;
mod heatmap;
mod insight;
mod ladder;
mod lines;
mod page;
mod publish;
mod report;
mod review;
mod run;
mod single;
#[cfg(test)]
mod tests;
mod tournament;

pub use self::report::{Report, check_free};
pub use self::review::write_reviews;

//! Charts and HTML reports.

mod canvas;
mod comparison;
mod curves;
mod elo;
mod figure;
mod folders;
mod heatmap;
mod insight;
mod ladder;
mod lines;
mod page;
mod publish;
mod report;
mod review;
mod run;
mod scale;
mod single;
#[cfg(test)]
mod tests;
mod tournament;
mod work;

pub use self::folders::check_free;
pub use self::report::Report;
pub use self::review::write_reviews;
pub use self::work::XAxis;

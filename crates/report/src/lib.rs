//! Charts and HTML reports.

mod adversary;
mod board;
mod canvas;
mod ceiling;
mod classes;
mod comparison;
mod curves;
mod elo;
mod explanation;
mod figure;
mod folders;
mod forecast;
mod heatmap;
mod insight;
mod ladder;
mod lines;
mod page;
mod panel;
mod publish;
mod report;
mod review;
mod reviewed_file;
mod run;
mod scale;
mod scaling;
mod single;
mod sizes;
#[cfg(test)]
mod tests;
mod tournament;
mod work;

pub use self::board::{BOARD_CSS, board_html, sowing_html};
pub use self::explanation::Explanation;
pub use self::folders::check_free;
pub use self::forecast::{Forecast, Outlook, Rating};
pub use self::panel::Panel;
pub use self::publish::open_review;
pub use self::report::Report;
pub use self::review::{ReviewedGame, write_reviews};
pub use self::reviewed_file::{ReviewRow, ReviewedFile};
#[doc(hidden)]
pub use self::run::Run;
pub use self::scaling::ScalingReport;
pub use self::work::XAxis;

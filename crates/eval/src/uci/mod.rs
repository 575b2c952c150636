//! Aalina's dialect of UCI, as a host and as an engine.

mod client;
mod process;
mod requests;

pub use self::client::{Engine, position_command, read_reply, read_score};
pub use self::process::kill_all_engines;
pub use self::requests::{read_limits, read_position};

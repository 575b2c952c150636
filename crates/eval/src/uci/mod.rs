//! Aalina's dialect of UCI, as a host and as an engine.

mod client;
mod connection;
mod process;
mod replies;
mod requests;
mod session;

pub use self::client::{Engine, position_command};
pub use self::process::kill_all_engines;
pub use self::replies::{read_reply, read_score};
pub use self::requests::Go;
pub use self::session::EngineSession;

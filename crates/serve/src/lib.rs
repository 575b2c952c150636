//! An HTTP server for one local page. It keeps strangers out, and bounds every request.

mod guard;
mod server;

pub use self::guard::HostName;
pub use self::server::{Server, Site};

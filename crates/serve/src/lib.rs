//! A board in the browser: the page, the calls that it makes, and a server that keeps strangers
//! out.

mod board;
mod folders;
mod guard;
mod models;
mod page;
mod runs;
mod server;

pub use self::board::Board;
pub use self::guard::HostName;
pub use self::page::Page;
pub use self::server::Server;

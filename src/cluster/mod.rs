//! Self-play and matches on other machines, through a NATS server.
//!
//! A run posts a *batch*: a brief with the models, in an object store of its own, and a job for
//! each group of games, on JetStream's work queue. Workers put their reports beside the brief.
//! Jobs are pure, so whatever goes wrong, the remedy is to do them again.

mod address;
mod batch;
mod dispatcher;
mod escort;
mod intake;
mod ledger;
mod link;
mod matches;
mod messages;
mod presence;
mod selfplay;
mod server;
mod task;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use self::address::{Address, hide_secrets};
pub use self::dispatcher::{Cluster, Patience};
pub use self::messages::{Brief, Edition};
pub use self::task::Task;
pub use self::worker::Worker;

/// Hears what the user should know.
pub type Notify = fn(&str);

/// A result whose failure lies with the server or the way to it, and may pass.
type Attempt<T> = Result<T, async_nats::Error>;

/// How often a flag is looked at. Signal handlers can raise one, but cannot wake a task.
const GLANCE: Duration = Duration::from_millis(50);

async fn raised(flag: &AtomicBool) {
    while !flag.load(Ordering::Relaxed) {
        tokio::time::sleep(GLANCE).await;
    }
}

//! What async code waits for: a server that may come back, and a stop.

use std::time::Duration;

use cairn_core::Stop;

/// A result whose failure lies with the server or the way to it, and may pass.
pub type Attempt<T> = std::result::Result<T, async_nats::Error>;

/// How often a flag is looked at. Signal handlers can raise one, but cannot wake a task.
pub const GLANCE: Duration = Duration::from_millis(50);

pub async fn raised(flag: &Stop) {
    while !flag.is_raised() {
        tokio::time::sleep(GLANCE).await;
    }
}

//! Self-play and matches on other machines, through a NATS server.
//!
//! A run posts a *batch*: a spec with the models, in an object store of its own, and a job for
//! each group of games, on JetStream's work queue. Workers put their reports beside the spec.
//! Jobs are pure, so whatever goes wrong, the remedy is to do them again.

mod address;
mod batch;
mod dispatcher;
mod greeting;
mod intake;
mod lease;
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
mod waiting;
mod worker;

pub use self::address::Address;
pub use self::dispatcher::Cluster;
pub use self::messages::{BatchSpec, Edition};
pub use self::task::Task;
pub use self::worker::Worker;

//! How much work a search may do.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A limit on nodes, on time, or both. Nodes alone give the same answer on every machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    pub nodes: u64,
    pub time: Option<Duration>,
}

impl Budget {
    pub const fn nodes(nodes: u64) -> Self {
        Self { nodes, time: None }
    }

    /// Starts the clock.
    pub fn start(self) -> Meter {
        let deadline = self.time.and_then(|time| Instant::now().checked_add(time));
        Meter { spent: 0, limit: self.nodes, deadline, stop: None }
    }
}

/// A budget that is being spent.
#[derive(Debug)]
pub struct Meter {
    spent: u64,
    limit: u64,
    deadline: Option<Instant>,
    stop: Option<Arc<AtomicBool>>,
}

/// The budget ran out.
#[derive(Debug)]
pub struct Exhausted;

impl Meter {
    /// Also ends as soon as `stop` is raised.
    pub fn or_until(self, stop: Option<Arc<AtomicBool>>) -> Self {
        Self { stop, ..self }
    }

    /// A fresh allowance of nodes that ends at the same time as this one.
    pub fn share(&self, nodes: u64) -> Self {
        Self { spent: 0, limit: nodes, deadline: self.deadline, stop: self.stop.clone() }
    }

    /// Pays for one node.
    #[inline]
    pub fn spend(&mut self) -> Result<(), Exhausted> {
        // Reading the clock costs about as much as a node.
        if self.spent.is_multiple_of(64) && self.is_late() {
            self.limit = self.spent;
        }
        if self.spent >= self.limit {
            return Err(Exhausted);
        }
        self.spent += 1;
        Ok(())
    }

    /// Whether the time is up, or a stop has been asked for.
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }
}

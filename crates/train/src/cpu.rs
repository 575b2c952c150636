//! The CPU time that counts as a run's.

use std::time::Duration;

use cpu_time::{ProcessTime, ThreadTime};

#[derive(Clone, Copy, Debug)]
pub enum CpuClock {
    Process,
    /// The threads of the current pool, for runs that share a process.
    Pool,
}

impl CpuClock {
    pub fn now(self) -> Duration {
        match self {
            Self::Process => ProcessTime::now().as_duration(),
            Self::Pool => rayon::broadcast(|_| ThreadTime::now().as_duration()).into_iter().sum(),
        }
    }
}

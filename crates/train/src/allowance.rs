//! The time that one call may take, by the clock and in CPU time.

use std::time::Duration;

use cairn_core::{Limits, Stopwatch};

use crate::cpu::CpuClock;

/// A trainer that waits for workers or a disk still uses this share of a core, for estimates.
const SLOWEST_PACE: f64 = 0.001;

pub struct Allowance {
    time: Option<Duration>,
    cpu: Option<Duration>,
    clock: CpuClock,
    started: Stopwatch,
    cpu_before: Duration,
}

impl Allowance {
    pub fn start(&Limits { time, cpu, .. }: &Limits, clock: CpuClock) -> Self {
        Self { time, cpu, clock, started: Stopwatch::start(), cpu_before: clock.now() }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// The time that is left by the clock, if the call goes on using the processors as it has.
    pub fn left(&self) -> Option<Duration> {
        let elapsed = self.elapsed();
        let by_clock = self.time.map(|time| time.saturating_sub(elapsed));
        let Some(cpu) = self.cpu else { return by_clock };
        let spent = self.clock.now().saturating_sub(self.cpu_before);
        let pace = (spent.as_secs_f64() / elapsed.as_secs_f64().max(1e-6)).max(SLOWEST_PACE);
        let by_cpu = cpu.saturating_sub(spent).min(Duration::from_secs(1 << 32)).div_f64(pace);
        Some(by_clock.unwrap_or(by_cpu).min(by_cpu))
    }

    pub fn is_spent(&self) -> bool {
        self.left() == Some(Duration::ZERO)
    }

    /// Whether CPU time is left, which an estimate by the clock may have said was gone.
    pub fn has_cpu_left(&self) -> bool {
        self.cpu.is_some() && !self.is_spent()
    }

    /// What one observation may take. Those before the last share half of the call, so that a game
    /// which is slow to evaluate is still trained. The last may run a little over.
    pub fn for_observation(&self, observing: Duration, is_last: bool) -> Option<Duration> {
        let left = self.left()?;
        let whole = self.time.unwrap_or(Duration::MAX).min(self.elapsed().saturating_add(left));
        Some(if is_last {
            left + (whole / 10).max(Duration::from_secs(1))
        } else {
            left.min((whole / 2).saturating_sub(observing))
        })
    }
}

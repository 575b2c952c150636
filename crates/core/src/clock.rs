//! A clock that stands still while the process is suspended, or the machine sleeps.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::{Duration, Instant};
use std::{process, thread};

/// A thread winds the clock this often, each time for `RESERVE`. So a pause costs at most that.
const WINDING: Duration = Duration::from_millis(100);
const RESERVE: Duration = Duration::from_millis(400);

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
/// In nanoseconds: the time that has not been counted, and the reading at which the clock stops.
static PAUSED: AtomicU64 = AtomicU64::new(0);
static WOUND_TO: AtomicU64 = AtomicU64::new(0);
/// The process that has the winding thread. A forked child inherits no threads.
static WINDER: AtomicU32 = AtomicU32::new(0);

/// The system's reading, and this clock's.
fn read() -> (u64, u64) {
    let wound_to = WOUND_TO.load(Acquire);
    let paused = PAUSED.load(Acquire);
    let real = ORIGIN.elapsed().as_nanos() as u64;
    (real, real.saturating_sub(paused).min(wound_to))
}

fn wind() {
    let (real, counted) = read();
    PAUSED.store(real - counted, Release);
    WOUND_TO.store(counted + RESERVE.as_nanos() as u64, Release);
}

fn keep_winding() {
    loop {
        thread::sleep(WINDING);
        wind();
    }
}

/// Measures the time for which the process has been able to run.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch(u64);

impl Stopwatch {
    pub fn start() -> Self {
        let process = process::id();
        if WINDER.swap(process, Relaxed) != process {
            wind();
            thread::spawn(keep_winding);
        }
        Self(read().1)
    }

    pub fn elapsed(self) -> Duration {
        Duration::from_nanos(read().1.saturating_sub(self.0))
    }
}

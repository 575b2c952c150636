//! A clock that stands still while the process is suspended, or the machine sleeps.

use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::thread;
use std::time::{Duration, Instant};

/// A thread winds the clock this often, each time for `RESERVE`. So a pause costs at most that.
const WINDING: Duration = Duration::from_millis(100);
const RESERVE: Duration = Duration::from_millis(400);

/// In nanoseconds: the time that has not been counted, and the reading at which the clock stops.
static PAUSED: AtomicU64 = AtomicU64::new(0);
static WOUND_TO: AtomicU64 = AtomicU64::new(u64::MAX);

static ORIGIN: LazyLock<Instant> = LazyLock::new(|| {
    WOUND_TO.store(RESERVE.as_nanos() as u64, Release);
    thread::spawn(keep_winding);
    Instant::now()
});

/// The system's reading, and this clock's.
fn read() -> (u64, u64) {
    let origin = *ORIGIN;
    let wound_to = WOUND_TO.load(Acquire);
    let paused = PAUSED.load(Acquire);
    let real = origin.elapsed().as_nanos() as u64;
    (real, real.saturating_sub(paused).min(wound_to))
}

fn keep_winding() {
    loop {
        let (real, counted) = read();
        PAUSED.store(real - counted, Release);
        WOUND_TO.store(counted + RESERVE.as_nanos() as u64, Release);
        thread::sleep(WINDING);
    }
}

/// Measures the time for which the process has been able to run.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch(u64);

impl Stopwatch {
    pub fn start() -> Self {
        Self(read().1)
    }

    pub fn elapsed(self) -> Duration {
        Duration::from_nanos(read().1.saturating_sub(self.0))
    }
}

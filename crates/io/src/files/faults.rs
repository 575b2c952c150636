//! For tests: failing one step of this thread's writes, as a full or dying disk would.

use std::cell::Cell;
use std::io;

thread_local! {
    static STEPS_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Lets `steps` succeed, and fails the next.
pub fn fail_after(steps: Option<usize>) {
    STEPS_LEFT.set(steps);
}

/// A point at which a write can be made to fail.
pub fn step() -> io::Result<()> {
    match STEPS_LEFT.replace(STEPS_LEFT.get().and_then(|left| left.checked_sub(1))) {
        Some(0) => Err(io::ErrorKind::StorageFull.into()),
        _ => Ok(()),
    }
}

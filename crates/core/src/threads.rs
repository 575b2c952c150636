//! Threads with stacks deep enough for the solvers, which recurse once for each ply of a game.

use std::process;
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, ErrorKind, Result};
use crate::limits::Stop;

const STACK_BYTES: usize = 64 << 20;

/// A pool of `threads`, or with 0 of one for each core.
pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    pool.map_err(|cause| Error::new(ErrorKind::Internal, format!("cannot start threads: {cause}")))
}

/// Does `work` on the rayon pool that the caller is in, or else on Cairn's own.
pub fn on_pool<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    match rayon::current_thread_index() {
        Some(_) => work(),
        None => own_pool()?.install(work),
    }
}

/// One pool for each process, since a forked child inherits no threads.
fn own_pool() -> Result<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut kept = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((owner, pool)) = *kept
        && owner == process::id()
    {
        return Ok(pool);
    }
    let pool = Box::leak(Box::new(thread_pool(0)?));
    *kept = Some((process::id(), pool));
    Ok(pool)
}

/// Does `work(0)` here, and `work(1)` and so on on the pool's threads that have nothing else to do,
/// up to `most` in all. The flag rises when the first of them ends.
pub fn on_idle_threads(most: usize, work: impl Fn(usize, &Stop) + Sync) {
    let ended = Stop::new();
    let take_part = |number: usize| {
        if number == 0 || !ended.is_raised() {
            work(number, &ended);
        }
        ended.raise();
    };
    rayon::in_place_scope(|scope| {
        for number in 1..most.min(rayon::current_num_threads()) {
            let take_part = &take_part;
            scope.spawn(move |_| take_part(number));
        }
        take_part(0);
    });
}

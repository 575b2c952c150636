//! Threads with stacks deep enough for the solvers, which recurse once for each ply of a game.

use std::sync::LazyLock;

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
    static POOL: LazyLock<Result<ThreadPool>> = LazyLock::new(|| thread_pool(0));
    match rayon::current_thread_index() {
        Some(_) => work(),
        None => POOL.as_ref().map_err(Error::clone)?.install(work),
    }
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

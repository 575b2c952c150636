//! Threads with stacks deep enough for the solvers, which recurse once for each ply of a game.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, ErrorKind, Result};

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

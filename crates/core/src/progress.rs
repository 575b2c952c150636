//! Telling the caller how long work is going. The library prints nothing.

use std::sync::Arc;

/// News of work under way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Update<'a> {
    /// A task has got further. It is over once `done` reaches `total`.
    Task {
        /// What is being done.
        name: &'a str,
        /// Steps so far.
        done: u64,
        /// Steps in all.
        total: u64,
    },
    /// Something that a person should know.
    Notice(&'a str),
}

type Listener = dyn Fn(Update<'_>) + Send + Sync;

/// Where [`Update`]s go. By default, nowhere.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Listener>>);

impl Progress {
    /// `listener` is called from any thread.
    pub fn new(listener: impl Fn(Update<'_>) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    #[doc(hidden)]
    pub fn task(&self, name: &str, done: u64, total: u64) {
        self.0.iter().for_each(|listener| listener(Update::Task { name, done, total }));
    }

    #[doc(hidden)]
    pub fn notice(&self, message: &str) {
        self.0.iter().for_each(|listener| listener(Update::Notice(message)));
    }
}

//! Long calls. They run on threads of their own, while the calling thread runs their callbacks and
//! listens for Ctrl-C, which Python delivers to no other.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use cairn::{ErrorKind, Stop};
use cairn_core::thread_pool;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;

use crate::numbers::whole;

const POLL: Duration = Duration::from_millis(50);

pyo3::create_exception!(cairn, Error, PyRuntimeError, "A failure that other input would not mend.");

pub fn raised(error: cairn::Error) -> PyErr {
    match error.kind() {
        _ if error.is_bad_input() => PyValueError::new_err(error.to_string()),
        ErrorKind::Write => PyOSError::new_err(error.to_string()),
        _ => Error::new_err(error.to_string()),
    }
}

pub fn json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|cause| Error::new_err(cause.to_string()))
}

enum Message {
    Call(Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>),
    Ended,
}

/// The work's way back to the calling thread.
#[derive(Clone)]
pub struct Caller {
    messages: Sender<Message>,
    /// Rises at Ctrl-C, and when a callback raises an exception.
    pub stop: Stop,
}

impl Caller {
    pub fn call<T: Send + 'static>(
        &self,
        callback: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> cairn::Result<T> {
        let (reply, answer) = mpsc::channel();
        let call = move |py: Python<'_>| callback(py).map(|value| drop(reply.send(value)));
        // A call that fails, or is never made, drops `reply`.
        drop(self.messages.send(Message::Call(Box::new(call))));
        answer.recv().map_err(|_| cairn::Error::new(ErrorKind::Stopped, "a callback failed"))
    }
}

/// Does `work` without the GIL. Each call has its own pool, so that a callback can make another.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<i128>,
    work: impl FnOnce(&Caller) -> cairn::Result<T> + Send,
) -> PyResult<T> {
    let threads = threads.map_or(Ok(0), |threads| whole("threads", threads, 1..=4096))?;
    let (messages, mut inbox) = mpsc::channel();
    let stop = Stop::new();
    let caller = Caller { messages, stop: stop.clone() };
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, move || {
            let on_pool = || thread_pool(threads)?.install(|| work(&caller));
            let outcome = catch_unwind(AssertUnwindSafe(on_pool));
            drop(caller.messages.send(Message::Ended));
            outcome
        })?;
        let mut failure = None;
        loop {
            let inbox = &mut inbox;
            let step = match py.detach(move || inbox.recv_timeout(POLL)) {
                Ok(Message::Ended) | Err(RecvTimeoutError::Disconnected) => break,
                Ok(Message::Call(call)) if failure.is_none() => call(py),
                Ok(Message::Call(_)) | Err(RecvTimeoutError::Timeout) => Ok(()),
            };
            if let Err(error) = step.and_then(|()| py.check_signals()) {
                stop.raise();
                failure.get_or_insert(error);
            }
        }
        let outcome = worker.join().and_then(|outcome| outcome);
        let outcome = outcome.unwrap_or_else(|panic| Err(cairn::Error::of_panic(panic.as_ref())));
        failure.map_or(outcome.map_err(raised), Err)
    })
}

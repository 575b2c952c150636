//! A worker's side: each thread takes a job, does it, and takes the next while the result leaves.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use tokio::sync::{Mutex, oneshot};
use tokio::task::JoinHandle;

use super::batch::{BRIEF_NAME, Batch, download};
use super::escort::Escort;
use super::link::Link;
use super::messages::{BRIEF, JOB, Job, MAX_BYTES};
use super::presence::Role;
use super::server::{RETRY, Server};
use super::{Address, Attempt, Brief, Edition, Notify, Task, raised};
use crate::error::{Error, Result};

/// How long one request for a job stands. A stop waits for it, so that no job is left hanging.
const PULL: Duration = Duration::from_secs(1);

/// Turns a brief into a task, for whichever games the program knows.
type Prepare<'a> = &'a (dyn Fn(Brief) -> Result<Task> + Sync);

pub struct Worker<'a> {
    server: Server,
    prepare: Prepare<'a>,
    stop: Arc<AtomicBool>,
    /// The last batch's task. A batch's jobs lie together in the queue, so one is enough.
    prepared: Mutex<Option<(Batch, Arc<Task>)>>,
    done: AtomicU64,
}

impl<'a> Worker<'a> {
    pub fn new(
        address: Address,
        edition: Edition,
        prepare: Prepare<'a>,
        stop: Arc<AtomicBool>,
        notify: Notify,
    ) -> Result<Self> {
        let server = Server::new(address, edition, Role::Worker, notify)?;
        Ok(Self { server, prepare, stop, prepared: Mutex::default(), done: AtomicU64::new(0) })
    }

    /// Works on every thread of the pool until it is stopped. Returns the number of jobs done.
    pub fn run(self) -> Result<u64> {
        let on_each_thread = |_: rayon::BroadcastContext<'_>| -> Result<()> {
            self.serve().inspect_err(|_| self.stop.store(true, Ordering::Relaxed))
        };
        rayon::broadcast(on_each_thread).into_iter().collect::<Result<()>>()?;
        Ok(self.done.into_inner())
    }

    fn serve(&self) -> Result<()> {
        let runtime = &self.server.runtime;
        let finish = |escort: Option<(JoinHandle<bool>, bool)>| {
            if let Some((escort, has_result)) = escort {
                let is_stored = runtime.block_on(escort).unwrap_or(false);
                self.done.fetch_add(u64::from(is_stored && has_result), Ordering::Relaxed);
            }
        };
        let mut leaving = None;
        while let Some(escort) = runtime.block_on(self.take())? {
            let Escort { link, batch, job, abandon, .. } = &escort;
            let (link, batch, job, abandon) =
                (Arc::clone(link), batch.clone(), job.clone(), Arc::clone(abandon));
            let (sender, receiver) = oneshot::channel();
            let escort = runtime.spawn(escort.run(receiver));
            let result =
                catch_unwind(AssertUnwindSafe(|| self.work(&link, &batch, &job, &abandon)));
            let result = result.unwrap_or_else(|panic| Some(Err(Error::of_panic(panic.as_ref()))));
            // One result at a time, so that a slow network holds the thread back.
            finish(leaving.replace((escort, matches!(result, Some(Ok(_))))));
            let Some(result) = result else { continue };
            let failure = result.as_ref().err().cloned();
            let _ = sender.send(result.map_err(|error| error.to_string()));
            if let Some(error) = failure {
                (self.server.notify)(&format!("A job failed: {error}."));
                // Lets another worker have the job when it comes round again.
                std::thread::sleep(RETRY);
            }
        }
        finish(leaving);
        Ok(())
    }

    /// The next job, or `None` once the worker is stopped.
    async fn take(&self) -> Result<Option<Escort>> {
        while !self.stop.load(Ordering::Relaxed) {
            let link = tokio::select! {
                link = self.server.link() => link?,
                () = raised(&self.stop) => break,
            };
            self.server.look_for_company(&link);
            match link.guard(self.pull(&link)).await {
                Ok(None) => {}
                Ok(Some((message, batch, job))) => {
                    let (stop, abandon) = (Arc::clone(&self.stop), Arc::default());
                    let notify = self.server.notify;
                    return Ok(Some(Escort { link, message, batch, job, stop, abandon, notify }));
                }
                Err(cause) => link.discard(&cause.to_string()),
            }
        }
        Ok(None)
    }

    async fn pull(&self, link: &Link) -> Attempt<Option<(Message, Batch, Job)>> {
        let mut messages = link.jobs.batch().max_messages(1).expires(PULL).messages().await?;
        let Some(message) = messages.next().await.transpose()? else { return Ok(None) };
        let batch = Batch::of_job(&message.subject).ok_or("the queue holds more than jobs")?;
        match JOB.open(&message.payload) {
            Ok(job) => Ok(Some((message, batch, job))),
            Err(error) => {
                (self.server.notify)(&format!("Dropped a job: {error}."));
                message.ack_with(AckKind::Term).await.map(|()| None)
            }
        }
    }

    /// A job's result, or `None` if it was abandoned.
    fn work(
        &self,
        link: &Link,
        batch: &Batch,
        job: &Job,
        abandon: &Arc<AtomicBool>,
    ) -> Option<Result<Vec<u8>>> {
        let task = self.server.runtime.block_on(async {
            tokio::select! {
                task = self.task(link, batch) => task,
                () = raised(abandon) => None,
            }
        })?;
        let result = task.and_then(|task| task.perform(job, abandon));
        (!abandon.load(Ordering::Relaxed)).then_some(result)
    }

    /// The batch's task, or `None` if its run has gone.
    async fn task(&self, link: &Link, batch: &Batch) -> Option<Result<Arc<Task>>> {
        let mut prepared = self.prepared.lock().await;
        if let Some((_, task)) = prepared.as_ref().filter(|(known, _)| known == batch) {
            return Some(Ok(Arc::clone(task)));
        }
        if batch.is_orphan(link).await {
            return None;
        }
        let brief = async { download(&batch.store(link).await?, BRIEF_NAME, MAX_BYTES).await };
        let brief = match brief.await {
            Ok(bytes) => BRIEF.open(&bytes),
            Err(_) if batch.is_orphan(link).await => return None,
            Err(cause) => Err(Error::failure(cause.to_string())),
        };
        let brief = brief.map_err(|error| error.within("its brief"));
        Some(brief.and_then(self.prepare).map(|task| {
            if prepared.as_ref().is_none_or(|(_, last)| last.title != task.title) {
                (self.server.notify)(&format!("Working on {}.", task.title));
            }
            Arc::clone(&prepared.insert((batch.clone(), Arc::new(task))).1)
        }))
    }
}

//! A worker's side: each thread takes a job, does it, and takes the next while the result leaves.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, oneshot};
use tokio::task::JoinHandle;

use super::batch::{BRIEF_NAME, Batch, download};
use super::intake::{Held, Intake};
use super::link::Link;
use super::messages::{BRIEF, Job, MAX_BYTES};
use super::presence::Role;
use super::server::{RETRY, Server};
use super::{Address, Brief, Edition, Notify, Task, raised};
use crate::error::{Error, Result};

/// The next job is asked for this far through a job, going by the time that the last one took.
const REACH_AHEAD: f32 = 0.75;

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
        let (mut leaving, mut ahead, mut pace) = (None, None, Duration::MAX);
        while let Some(held) = runtime.block_on(self.take(ahead.take()))? {
            let Held { intake, batch, job, abandon, report, escort } = held;
            let ((under_way, ended), began) = (oneshot::channel(), Instant::now());
            ahead = Some(runtime.spawn(intake.clone().reach_ahead(pace, ended)));
            let result =
                catch_unwind(AssertUnwindSafe(|| self.work(&intake.link, &batch, &job, &abandon)));
            drop(under_way);
            let result = result.unwrap_or_else(|panic| Some(Err(Error::of_panic(panic.as_ref()))));
            let has_result = matches!(result, Some(Ok(_)));
            pace = if has_result { began.elapsed().mul_f32(REACH_AHEAD) } else { Duration::MAX };
            // One result at a time, so that a slow network holds the thread back.
            finish(leaving.replace((escort, has_result)));
            let Some(result) = result else { continue };
            let failure = result.as_ref().err().cloned();
            let _ = report.send(result.map_err(|error| error.to_string()));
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
    async fn take(&self, ahead: Option<JoinHandle<Option<Held>>>) -> Result<Option<Held>> {
        let mut held = match ahead {
            Some(ahead) => ahead.await.unwrap_or(None),
            None => None,
        };
        while held.is_none() && !self.stop.load(Ordering::Relaxed) {
            let link = tokio::select! {
                link = self.server.link() => link?,
                () = raised(&self.stop) => break,
            };
            self.server.look_for_company(&link);
            held = Intake { link, stop: Arc::clone(&self.stop), notify: self.server.notify }
                .wait()
                .await;
        }
        Ok(held)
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

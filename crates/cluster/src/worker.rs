//! A worker's side: each thread takes a job, does it, and takes the next while the result leaves.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use cairn_core::{Error, ErrorKind, Progress, Result, Stop};
use tokio::sync::{Mutex, oneshot};
use tokio::task::JoinHandle;

use crate::address::Address;
use crate::batch::{JobBatch, SPEC_NAME, download};
use crate::greeting::Role;
use crate::intake::{Held, Intake};
use crate::link::Link;
use crate::messages::{BatchSpec, Edition, Job, JobResult, MAX_BYTES, SPEC};
use crate::server::{RETRY, Server};
use crate::task::Task;
use crate::waiting::raised;

/// The next job is asked for this far through a job, going by the time that the last one took.
const REACH_AHEAD: f32 = 0.75;

/// Turns a spec into a task, for whichever games the program knows.
type Prepare<'a> = &'a (dyn Fn(BatchSpec) -> Result<Task> + Sync);

pub struct Worker<'a> {
    server: Server,
    prepare: Prepare<'a>,
    stop: Stop,
    /// The last batch's task. A batch's jobs lie together in the queue, so one is enough.
    prepared: Mutex<Option<(JobBatch, Arc<Task>)>>,
    done: AtomicU64,
}

impl<'a> Worker<'a> {
    pub fn new(
        address: Address,
        edition: Edition,
        prepare: Prepare<'a>,
        stop: Stop,
        progress: Progress,
    ) -> Result<Self> {
        let server = Server::new(address, edition, Role::Worker, progress)?;
        Ok(Self { server, prepare, stop, prepared: Mutex::default(), done: AtomicU64::new(0) })
    }

    /// Works on every thread of the pool until it is stopped. Returns the number of jobs done.
    pub fn run(self) -> Result<u64> {
        let on_each_thread = |_: rayon::BroadcastContext<'_>| -> Result<()> {
            self.serve().inspect_err(|_| self.stop.raise())
        };
        rayon::broadcast(on_each_thread).into_iter().collect::<Result<()>>()?;
        Ok(self.done.into_inner())
    }

    fn serve(&self) -> Result<()> {
        let runtime = &self.server.runtime;
        let mut leaving = None;
        let mut ahead = None;
        let mut pace = Duration::MAX;
        while let Some(held) = runtime.block_on(self.take(ahead.take()))? {
            let Held { intake, batch, job, abandon, report, lease } = held;
            let (under_way, ended) = oneshot::channel();
            let began = Instant::now();
            ahead = Some(runtime.spawn(intake.clone().reach_ahead(pace, ended)));
            let result =
                catch_unwind(AssertUnwindSafe(|| self.work(&intake.link, &batch, &job, &abandon)));
            drop(under_way);
            let result = result.unwrap_or_else(|panic| Some(Err(Error::of_panic(panic.as_ref()))));
            let has_result = matches!(result, Some(Ok(_)));
            pace = if has_result { began.elapsed().mul_f32(REACH_AHEAD) } else { Duration::MAX };
            // One result at a time, so that a slow network holds the thread back.
            self.finish(leaving.replace((lease, has_result)));
            let Some(result) = result else { continue };
            let failure = result.as_ref().err().cloned();
            let _ = report.send(match result {
                Ok(done) => JobResult::Done(done),
                Err(error) => JobResult::Failed(error.to_string()),
            });
            if let Some(error) = failure {
                self.server.progress.notice(&format!("A job failed: {error}."));
                // Lets another worker have the job when it comes round again.
                std::thread::sleep(RETRY);
            }
        }
        self.finish(leaving);
        Ok(())
    }

    /// Waits until a lease ends, and counts its job if it had a result and that was stored.
    fn finish(&self, leaving: Option<(JoinHandle<bool>, bool)>) {
        if let Some((lease, has_result)) = leaving {
            let is_stored = self.server.runtime.block_on(lease).unwrap_or(false);
            self.done.fetch_add(u64::from(is_stored && has_result), Relaxed);
        }
    }

    /// The next job, or `None` once the worker is stopped.
    async fn take(&self, ahead: Option<JoinHandle<Option<Held>>>) -> Result<Option<Held>> {
        let mut held = match ahead {
            Some(ahead) => ahead.await.unwrap_or(None),
            None => None,
        };
        while held.is_none() && !self.stop.is_raised() {
            let link = tokio::select! {
                link = self.server.link() => link?,
                () = raised(&self.stop) => break,
            };
            self.server.look_for_company(&link);
            held = Intake { link, stop: self.stop.clone(), progress: self.server.progress.clone() }
                .wait()
                .await;
        }
        Ok(held)
    }

    /// A job's result, or `None` if it was abandoned.
    fn work(
        &self,
        link: &Link,
        batch: &JobBatch,
        job: &Job,
        abandon: &Stop,
    ) -> Option<Result<Vec<u8>>> {
        let task = self.server.runtime.block_on(async {
            tokio::select! {
                task = self.task(link, batch) => task,
                () = raised(abandon) => None,
            }
        })?;
        let result = task.and_then(|task| (task.perform)(job, abandon));
        (!abandon.is_raised()).then_some(result)
    }

    /// The batch's task, or `None` if its run has gone.
    async fn task(&self, link: &Link, batch: &JobBatch) -> Option<Result<Arc<Task>>> {
        let mut prepared = self.prepared.lock().await;
        if let Some((_, task)) = prepared.as_ref().filter(|(known, _)| known == batch) {
            return Some(Ok(Arc::clone(task)));
        }
        if batch.is_orphan(link).await {
            return None;
        }
        let spec = async { download(link, &batch.store(link).await?, SPEC_NAME, MAX_BYTES).await };
        let spec = match spec.await {
            Ok(bytes) => SPEC.open(&bytes),
            Err(_) if batch.is_orphan(link).await => return None,
            Err(cause) => Err(Error::new(ErrorKind::Cluster, cause.to_string())),
        };
        let spec = spec.map_err(|error| error.within("its spec"));
        Some(spec.and_then(self.prepare).map(|task| {
            if prepared.as_ref().is_none_or(|(_, last)| last.title != task.title) {
                self.server.progress.notice(&format!("Working on {}.", task.title));
            }
            Arc::clone(&prepared.insert((batch.clone(), Arc::new(task))).1)
        }))
    }
}

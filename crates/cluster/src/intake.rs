//! Taking jobs from the queue.

use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::AckKind;
use cairn_core::{Progress, Stop};
use futures_util::StreamExt;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::batch::JobBatch;
use crate::lease::Lease;
use crate::link::Link;
use crate::messages::{JOB, Job, JobResult};
use crate::waiting::Attempt;

/// How long one request for a job stands. A stop waits for it, so that no job is left hanging.
const PULL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Intake {
    pub link: Arc<Link>,
    /// The worker is told to leave.
    pub stop: Stop,
    pub progress: Progress,
}

/// A job that is this worker's until `report` is sent or dropped.
pub struct Held {
    pub intake: Intake,
    pub batch: JobBatch,
    pub job: Job,
    /// Raised when nobody would get the result any more.
    pub abandon: Stop,
    pub report: oneshot::Sender<JobResult>,
    /// Ends with whether the report was stored.
    pub lease: JoinHandle<bool>,
}

impl Intake {
    /// A job, if one comes soon.
    pub async fn wait(self) -> Option<Held> {
        self.take(true).await
    }

    /// A job that is still queued after `delay`, unless `cancel` ends first. Asking before the last
    /// one is done hides the round trip, and asking late leaves the queue to idle workers.
    pub async fn reach_ahead(self, delay: Duration, cancel: oneshot::Receiver<()>) -> Option<Held> {
        let is_cancelled = tokio::time::timeout(delay, cancel).await.is_ok();
        if is_cancelled || self.stop.is_raised() {
            return None;
        }
        self.take(false).await
    }

    async fn take(self, waits: bool) -> Option<Held> {
        let held = self.link.guard(self.pull(waits)).await;
        held.inspect_err(|cause| self.link.discard(&cause.to_string())).ok()?
    }

    async fn pull(&self, waits: bool) -> Attempt<Option<Held>> {
        let mut messages = if waits {
            self.link.jobs.batch().max_messages(1).expires(PULL).messages().await?
        } else {
            self.link.jobs.fetch().max_messages(1).messages().await?
        };
        let Some(message) = messages.next().await.transpose()? else { return Ok(None) };
        let batch = JobBatch::of_job(&message.subject).ok_or("the queue holds more than jobs")?;
        let job: Job = match JOB.open(&message.payload) {
            Ok(job) => job,
            Err(error) => {
                self.progress.notice(&format!("Dropped a job: {error}."));
                return message.ack_with(AckKind::Term).await.map(|()| None);
            }
        };
        let Self { link, stop, progress } = self.clone();
        let abandon = Stop::new();
        let lease = Lease {
            link,
            message,
            batch: batch.clone(),
            job: job.clone(),
            stop,
            abandon: abandon.clone(),
            progress,
        };
        let (report, receiver) = oneshot::channel();
        let lease = tokio::spawn(lease.run(receiver));
        Ok(Some(Held { intake: self.clone(), batch, job, abandon, report, lease }))
    }
}

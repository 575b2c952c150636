//! A worker's hold on one job, from taking it to acknowledging it.

use std::sync::Arc;

use async_nats::jetstream::{AckKind, Message};
use cairn_core::{Progress, Stop};
use tokio::sync::oneshot;

use crate::batch::JobBatch;
use crate::link::{Link, TAKEOVER};
use crate::messages::{Job, JobResult, REPORT};
use crate::waiting::{Attempt, raised};

pub struct Lease {
    pub link: Arc<Link>,
    pub message: Message,
    pub batch: JobBatch,
    pub job: Job,
    /// The worker is told to leave.
    pub stop: Stop,
    /// Raised when nobody would get the result any more.
    pub abandon: Stop,
    pub progress: Progress,
}

impl Lease {
    /// Holds the job until its report is stored, and returns whether it was. If `report` is
    /// dropped, the job is handed back.
    pub async fn run(self, report: oneshot::Receiver<JobResult>) -> bool {
        let ack = async {
            tokio::select! {
            ack = self.deliver(report) => ack, ack = self.hold() => ack, }
        };
        let ack = self.link.guard(ack).await;
        self.abandon.raise();
        // Without an acknowledgement the job is delivered again, which does no harm.
        self.link.guard(self.acknowledge(ack)).await.unwrap_or(false)
    }

    async fn deliver(&self, report: oneshot::Receiver<JobResult>) -> Attempt<AckKind> {
        let report = tokio::select! {
            biased;
            report = report => report.unwrap_or(JobResult::HandedBack),
            () = raised(&self.stop) => JobResult::HandedBack,
        };
        self.abandon.raise();
        let is_done = !matches!(report, JobResult::HandedBack);
        self.batch.report(&self.link, &self.job, &REPORT.seal(&(&self.job, report))).await?;
        Ok(if is_done { AckKind::Ack } else { AckKind::Term })
    }

    /// Keeps a long job from being taken over, for as long as its run wants it.
    async fn hold(&self) -> Attempt<AckKind> {
        loop {
            tokio::time::sleep(TAKEOVER / 5).await;
            self.message.ack_with(AckKind::Progress).await?;
            if self.batch.is_orphan(&self.link).await {
                return Ok(AckKind::Term);
            }
        }
    }

    async fn acknowledge(&self, ack: Attempt<AckKind>) -> Attempt<bool> {
        let ack = match ack {
            Ok(ack) => ack,
            Err(_) if self.batch.is_orphan(&self.link).await => AckKind::Term,
            Err(cause) => {
                self.progress.notice(&format!("A result could not be stored: {cause}."));
                return Ok(false);
            }
        };
        self.message.ack_with(ack).await?;
        self.link.client.flush().await?;
        Ok(matches!(ack, AckKind::Ack))
    }
}

//! A worker's hold on one job, from taking it to acknowledging it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_nats::jetstream::{AckKind, Message};
use tokio::sync::oneshot;

use super::batch::Batch;
use super::link::{Link, TAKEOVER};
use super::messages::{Job, REPORT, Report};
use super::{Attempt, Notify, raised};

pub struct Escort {
    pub link: Arc<Link>,
    pub message: Message,
    pub batch: Batch,
    pub job: Job,
    /// The worker is told to leave.
    pub stop: Arc<AtomicBool>,
    /// Raised when nobody would get the result any more.
    pub abandon: Arc<AtomicBool>,
    pub notify: Notify,
}

impl Escort {
    /// Holds the job until its report is stored, and returns whether it was. If `report` is
    /// dropped, the job goes back to the queue.
    pub async fn run(self, report: oneshot::Receiver<Report>) -> bool {
        let verdict = async {
            tokio::select! {
                verdict = self.deliver(report) => verdict,
                verdict = self.hold() => verdict,
                () = raised(&self.stop) => Ok(AckKind::Nak(None)),
            }
        };
        let verdict = self.link.guard(verdict).await;
        self.abandon.store(true, Ordering::Relaxed);
        // Without an acknowledgement the job is delivered again, which does no harm.
        self.link.guard(self.acknowledge(verdict)).await.unwrap_or(false)
    }

    async fn deliver(&self, report: oneshot::Receiver<Report>) -> Attempt<AckKind> {
        let Ok(report) = report.await else { return Ok(AckKind::Nak(None)) };
        self.batch.report(&self.link, &self.job, &REPORT.seal(&(&self.job, report))).await?;
        Ok(AckKind::Ack)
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

    async fn acknowledge(&self, verdict: Attempt<AckKind>) -> Attempt<bool> {
        let verdict = match verdict {
            Ok(verdict @ (AckKind::Ack | AckKind::Term)) => verdict,
            _ if self.batch.is_orphan(&self.link).await => AckKind::Term,
            Ok(verdict) => verdict,
            Err(cause) => {
                (self.notify)(&format!("A result could not be stored: {cause}."));
                return Ok(false);
            }
        };
        self.message.ack_with(verdict).await?;
        self.link.client.flush().await?;
        Ok(matches!(verdict, AckKind::Ack))
    }
}

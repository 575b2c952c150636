//! A run's side: posting jobs, and gathering their results.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use serde::Deserialize;

use super::batch::{BRIEF_NAME, Batch, download, upload};
use super::ledger::{Accept, Ledger};
use super::link::{ENDED, Link, MAX_DELIVERIES, QUEUE};
use super::messages::{BRIEF, Job, MAX_BYTES};
use super::presence::Role;
use super::server::{RETRY, Server};
use super::{Address, Attempt, Brief, Edition, GLANCE, Notify, raised};
use crate::error::{Error, Result, excerpt, require};

/// A server that is there, but lets this many attempts in a row come to nothing, stops the run.
const MAX_REFUSALS: u32 = 3;
/// While no result comes, the batch is looked over this often.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// Past its deadline, a run still waits this long for a server or a worker.
const GRACE: Duration = Duration::from_secs(5);
/// Tidying that takes longer is left to the workers.
const TIDY_TIME: Duration = Duration::from_secs(2);
/// Room in a report for its envelope, or for a reason in place of a result.
const ENVELOPE_BYTES: usize = 1 << 16;

/// The workers of one server, as a run uses them.
pub struct Cluster {
    server: Server,
    received: AtomicU64,
}

/// When to give up.
#[derive(Clone, Copy)]
pub struct Patience<'a> {
    pub stop: &'a AtomicBool,
    /// After it, work under way is finished, but a missing server or worker is an error.
    pub deadline: Option<Instant>,
}

/// Work for the cluster.
pub(super) struct Order<'a, T> {
    pub brief: Brief,
    /// Numbered from 0.
    pub jobs: Vec<Job>,
    /// The most that a sound result can have.
    pub result_bytes: usize,
    pub accept: Accept<'a, T>,
}

/// JetStream's word that it has given a job up.
#[derive(Deserialize)]
struct Advisory {
    stream_seq: u64,
}

impl Cluster {
    pub fn new(address: Address, edition: Edition, notify: Notify) -> Result<Self> {
        let server = Server::new(address, edition, Role::Run, notify)?;
        Ok(Self { server, received: AtomicU64::new(0) })
    }

    /// The bytes of all the reports so far.
    pub fn received_bytes(&self) -> u64 {
        self.received.load(Ordering::Relaxed)
    }

    /// Each job's result, in order. Returns `None` if it is stopped.
    pub(super) fn gather<T>(
        &self,
        order: &Order<'_, T>,
        patience: Patience<'_>,
    ) -> Result<Option<Vec<T>>> {
        let brief = BRIEF.seal(&order.brief);
        require!(brief.len() <= MAX_BYTES, "the models are too large to send to workers");
        let limit = order.result_bytes.saturating_add(ENVELOPE_BYTES).min(MAX_BYTES);
        let mut ledger = Ledger::new(&order.jobs, order.accept, self.server.notify);
        self.server.runtime.block_on(self.persist(&brief, limit, &mut ledger, patience))?;
        Ok(ledger.into_results())
    }

    /// Posts whatever is outstanding as a new batch, until nothing is.
    async fn persist<T>(
        &self,
        brief: &[u8],
        limit: usize,
        ledger: &mut Ledger<'_, T>,
        patience: Patience<'_>,
    ) -> Result<()> {
        let mut refusals = 0;
        while ledger.outstanding() > 0 {
            let link = tokio::select! {
                link = self.server.link() => link?,
                ended = self.run_out_of(patience) => return ended,
            };
            let (batch, outstanding) = (Batch::new(&link), ledger.outstanding());
            let work = batch.keep_alive(&link, self.attempt(&link, &batch, brief, limit, ledger));
            let outcome = tokio::select! {
                outcome = link.guard(work) => outcome,
                ended = self.run_out_of(patience) => Ok(ended),
            };
            let _ = tokio::time::timeout(TIDY_TIME, link.guard(batch.remove(&link))).await;
            let cause = match outcome {
                Ok(ended) => return ended,
                Err(cause) => cause,
            };
            // A request can fail a moment before the connection is known to have ended.
            tokio::time::sleep(RETRY / 4).await;
            let is_fruitless = !link.has_ended() && ledger.outstanding() == outstanding;
            refusals = if is_fruitless { refusals + 1 } else { 0 };
            if refusals >= MAX_REFUSALS {
                let address = &self.server.address;
                return Err(Error::failure(format!(
                    "the server at {address} keeps failing: {cause}"
                )));
            }
            link.discard(&cause.to_string());
        }
        Ok(())
    }

    async fn run_out_of(&self, Patience { stop, deadline }: Patience<'_>) -> Result<()> {
        let overdue = async {
            loop {
                let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
                let wait = self.server.wait().clone();
                match wait.filter(|wait| is_late && wait.since.elapsed() >= GRACE) {
                    Some(wait) => break wait.what,
                    None => tokio::time::sleep(GLANCE).await,
                }
            }
        };
        tokio::select! {
            () = raised(stop) => Ok(()),
            what = overdue => Err(Error::failure(format!("the time ran out while waiting for {what}"))),
        }
    }

    /// One batch, from its brief to its last result. The inner error ends the run.
    async fn attempt<T>(
        &self,
        link: &Link,
        batch: &Batch,
        brief: &[u8],
        limit: usize,
        ledger: &mut Ledger<'_, T>,
    ) -> Attempt<Result<()>> {
        let store = batch.create_store(link).await?;
        upload(link, &store, BRIEF_NAME.to_owned(), brief).await?;
        let mut reports = batch.reports(link).await?;
        let subject =
            format!("$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES.{QUEUE}.{}", link.edition);
        let mut given_up = link.client.subscribe(subject).await?;
        let mut posted: HashMap<u64, usize> = HashMap::new();
        let (mut unposted, mut was_empty) = (ledger.all_wanted(), false);
        while ledger.outstanding() > 0 {
            for job in unposted.drain(..) {
                posted.insert(batch.post(link, job).await?, job.number);
            }
            self.server.look_for_company(link);
            tokio::select! {
                report = reports.next() => {
                    let (number, report) = report.ok_or(ENDED)?;
                    let Some(job) = ledger.wanted(number) else { continue };
                    let bytes = download(&store, &report.name, limit).await;
                    let bytes = bytes.map_err(|cause| Error::input(cause.to_string()));
                    self.received.fetch_add(report.size as u64, Ordering::Relaxed);
                    let worker = excerpt(report.description.as_deref().unwrap_or("a worker"));
                    match ledger.enter(job.number, &worker, bytes) {
                        Ok(again) => unposted.extend(again),
                        Err(error) => return Ok(Err(error)),
                    }
                    was_empty = false;
                }
                Some(message) = given_up.next() => {
                    let advisory: Advisory = serde_json::from_slice(&message.payload)?;
                    let job = posted.get(&advisory.stream_seq).and_then(|&n| ledger.wanted(n));
                    if let Some(job) = job {
                        return Ok(Err(Error::failure(format!(
                            "workers took {} {MAX_DELIVERIES} times and never finished it: it may \
                             crash them, or the server may be full. Their logs say more",
                            ledger.name(job)
                        ))));
                    }
                }
                () = tokio::time::sleep(CHECK_INTERVAL) => {
                    store.info(BRIEF_NAME).await?;
                    // Twice, since the last report may be on its way.
                    let is_empty = batch.any_job(link).await?.is_none();
                    if std::mem::replace(&mut was_empty, is_empty) && is_empty {
                        return Err("the jobs have gone from the queue".into());
                    }
                }
            }
        }
        Ok(Ok(()))
    }
}

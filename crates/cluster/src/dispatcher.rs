//! A run's side: posting jobs, and gathering their results.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use cairn_core::{Budget, Error, ErrorKind, Limits, Progress, Result, excerpt, require};
use futures_util::StreamExt;
use serde::Deserialize;

use crate::address::Address;
use crate::batch::{JobBatch, SPEC_NAME, download, upload};
use crate::greeting::Role;
use crate::ledger::{Accept, Ledger};
use crate::link::{ENDED, Link, MAX_DELIVERIES, QUEUE};
use crate::messages::{BatchSpec, Edition, Job, MAX_BYTES, SPEC};
use crate::server::{RETRY, Server};
use crate::waiting::{Attempt, GLANCE};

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

/// Work for the cluster.
pub struct Order<'a, T> {
    pub spec: BatchSpec,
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
    pub fn new(address: Address, edition: Edition, progress: Progress) -> Result<Self> {
        let server = Server::new(address, edition, Role::Run, progress)?;
        Ok(Self { server, received: AtomicU64::new(0) })
    }

    /// The bytes of all the reports so far.
    pub fn received_bytes(&self) -> u64 {
        self.received.load(Relaxed)
    }

    /// Each job's result, in order, or `None` if it is stopped. Once the time is up, work under way
    /// is finished, but a missing server or worker is an error.
    pub(super) fn gather<T>(
        &self,
        order: &Order<'_, T>,
        limits: &Limits,
    ) -> Result<Option<Vec<T>>> {
        let spec = SPEC.seal(&order.spec);
        require!(spec.len() <= MAX_BYTES, "the models are too large to send to workers");
        let limit = order.result_bytes.saturating_add(ENVELOPE_BYTES).min(MAX_BYTES);
        let mut ledger = Ledger::new(&order.jobs, order.accept, &self.server.progress);
        self.server.runtime.block_on(self.persist(&spec, limit, &mut ledger, &limits.start()))?;
        Ok(ledger.into_results())
    }

    /// Posts whatever is outstanding as a new batch, until nothing is.
    async fn persist<T>(
        &self,
        spec: &[u8],
        limit: usize,
        ledger: &mut Ledger<'_, T>,
        budget: &Budget,
    ) -> Result<()> {
        let mut refusals = 0;
        while ledger.outstanding() > 0 {
            let link = tokio::select! {
                link = self.server.link() => link?,
                ended = self.run_out_of(budget) => return ended,
            };
            let batch = JobBatch::new(&link);
            let outstanding = ledger.outstanding();
            let work = batch.keep_alive(&link, self.attempt(&link, &batch, spec, limit, ledger));
            let outcome = tokio::select! {
                outcome = link.guard(work) => outcome,
                ended = self.run_out_of(budget) => Ok(ended),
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
                return Err(Error::new(
                    ErrorKind::Cluster,
                    format!("the server at {address} keeps failing: {cause}"),
                ));
            }
            link.discard(&cause.to_string());
        }
        Ok(())
    }

    async fn run_out_of(&self, budget: &Budget) -> Result<()> {
        while !budget.is_stopped() {
            let wait = self.server.wait().clone();
            if let Some(wait) =
                wait.filter(|wait| budget.is_overdue() && wait.since.elapsed() >= GRACE)
            {
                return Err(Error::new(
                    ErrorKind::Cluster,
                    format!("the time ran out while waiting for {}", wait.what),
                ));
            }
            tokio::time::sleep(GLANCE).await;
        }
        Ok(())
    }

    /// One batch, from its spec to its last result. The inner error ends the run.
    async fn attempt<T>(
        &self,
        link: &Link,
        batch: &JobBatch,
        spec: &[u8],
        limit: usize,
        ledger: &mut Ledger<'_, T>,
    ) -> Attempt<Result<()>> {
        let store = batch.create_store(link).await?;
        upload(link, &store, SPEC_NAME.to_owned(), spec).await?;
        let mut reports = batch.reports(link).await?;
        let subject =
            format!("$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES.{QUEUE}.{}", link.edition);
        let mut given_up = link.client.subscribe(subject).await?;
        let mut posted: HashMap<u64, usize> = HashMap::new();
        let mut unposted = ledger.all_wanted();
        let mut was_empty = false;
        while ledger.outstanding() > 0 {
            for job in unposted.drain(..) {
                posted.insert(batch.post(link, job).await?, job.number);
            }
            self.server.look_for_company(link);
            tokio::select! {
                report = reports.next() => {
                    let (number, report) = report.ok_or(ENDED)?;
                    let Some(job) = ledger.wanted(number) else { continue };
                    let bytes = download(link, &store, &report.name, limit).await;
                    let bytes = bytes.map_err(|cause| Error::input(cause.to_string()));
                    self.received.fetch_add(report.size as u64, Relaxed);
                    let worker = excerpt(report.description.as_deref().unwrap_or("a worker"));
                    match ledger.enter(job.number, &worker, bytes, &|| link.presence.names()) {
                        Ok(again) => unposted.extend(again),
                        Err(error) => return Ok(Err(error)),
                    }
                    was_empty = false;
                }
                Some(message) = given_up.next() => {
                    let advisory: Advisory = serde_json::from_slice(&message.payload)?;
                    let job = posted.get(&advisory.stream_seq).and_then(|&n| ledger.wanted(n));
                    if let Some(job) = job {
                        return Ok(Err(Error::new(ErrorKind::Cluster, format!(
                            "workers took {} {MAX_DELIVERIES} times and never finished it: it may \
                             crash them, or the server may be full. Their logs say more",
                            ledger.name(job)
                        ))));
                    }
                }
                () = tokio::time::sleep(CHECK_INTERVAL) => {
                    store.info(SPEC_NAME).await?;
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

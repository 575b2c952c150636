//! A batch's things on the server: its jobs in the queue, its object store, and its sign of life.

use std::collections::BTreeSet;

use async_nats::jetstream::object_store::{self, ObjectInfo, ObjectMetadata, ObjectStore};
use async_nats::jetstream::stream::{RawMessageErrorKind, StorageType};
use async_nats::{Request, RequestErrorKind};
use futures_util::{Stream, StreamExt, TryStreamExt};

use crate::link::{ENDED, Link, TAKEOVER};
use crate::messages::{JOB, Job};
use crate::waiting::Attempt;

/// The name of the spec in a batch's store. Reports are `NUMBER.WORD`.
pub const SPEC_NAME: &str = "spec";
/// The largest part of an object, and the room that a part leaves in a message.
const CHUNK_BYTES: usize = 128 << 10;
const HEADER_BYTES: usize = 512;
const JOBS: &str = "cairn.jobs.";
const BUCKET: &str = "cairn-batch_";

/// The name of a batch, `EDITION.WORD`. No two attempts share one, so runs cannot mix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobBatch(String);

impl JobBatch {
    pub fn new(link: &Link) -> Self {
        Self(format!("{}.{}", link.edition, link.unique_word()))
    }

    pub fn of_job(subject: &str) -> Option<Self> {
        subject.strip_prefix(JOBS).map(|name| Self(name.to_owned()))
    }

    fn of_stream(name: &str) -> Option<Self> {
        Some(Self(name.strip_prefix("OBJ_")?.strip_prefix(BUCKET)?.replace('_', ".")))
    }

    fn subject(&self) -> String {
        format!("{JOBS}{}", self.0)
    }

    fn bucket(&self) -> String {
        format!("{BUCKET}{}", self.0.replace('.', "_"))
    }

    fn pulse(&self) -> String {
        format!("cairn.alive.{}", self.0)
    }

    fn doorbell(&self) -> String {
        format!("cairn.stored.{}", self.0)
    }

    /// Does `work`, and meanwhile tells anyone who asks that the batch is still wanted.
    pub async fn keep_alive<T>(
        &self,
        link: &Link,
        work: impl Future<Output = Attempt<T>>,
    ) -> Attempt<T> {
        let mut questions = link.client.subscribe(self.pulse()).await?;
        let answer = async {
            while let Some(question) = questions.next().await {
                if let Some(reply) = question.reply {
                    link.client.publish(reply, "".into()).await?;
                }
            }
            Err(ENDED.into())
        };
        tokio::select! {
            outcome = work => outcome,
            ended = answer => ended,
        }
    }

    /// Whether its run has gone. A run that is merely slow to answer has not.
    pub async fn is_orphan(&self, link: &Link) -> bool {
        let question = Request::new().timeout(Some(TAKEOVER / 5));
        let answer = link.client.send_request(self.pulse(), question).await;
        answer.is_err_and(|cause| cause.kind() == RequestErrorKind::NoResponders)
    }

    /// In memory: a night's results would wear a disk out, and a lost batch is simply redone.
    pub async fn create_store(&self, link: &Link) -> Attempt<ObjectStore> {
        let (bucket, storage) = (self.bucket(), StorageType::Memory);
        let config = object_store::Config { bucket, storage, ..object_store::Config::default() };
        Ok(link.jetstream.create_object_store(config).await?)
    }

    pub async fn store(&self, link: &Link) -> Attempt<ObjectStore> {
        Ok(link.jetstream.get_object_store(self.bucket()).await?)
    }

    /// Stores a job's report, and tells the run. The store's own watch cannot do that: on server
    /// 2.9, each new object makes a watcher skip those that it has not yet been sent.
    pub async fn report(&self, link: &Link, job: &Job, bytes: &[u8]) -> Attempt<()> {
        let name = format!("{}.{}", job.number, link.unique_word());
        let info = upload(link, &self.store(link).await?, name, bytes).await?;
        Ok(link.client.publish(self.doorbell(), serde_json::to_vec(&info)?.into()).await?)
    }

    /// The reports that are stored from now on, each with the number of its job.
    pub async fn reports(
        &self,
        link: &Link,
    ) -> Attempt<impl Stream<Item = (usize, ObjectInfo)> + Unpin + use<>> {
        let read = |payload: &[u8]| -> Option<(usize, ObjectInfo)> {
            let info: ObjectInfo = serde_json::from_slice(payload).ok()?;
            Some((info.name.split('.').next()?.parse().ok()?, info))
        };
        let messages = link.client.subscribe(self.doorbell()).await?;
        Ok(messages.filter_map(move |message| std::future::ready(read(&message.payload))))
    }

    /// Queues a job, and returns its sequence number there.
    pub async fn post(&self, link: &Link, job: &Job) -> Attempt<u64> {
        Ok(link.jetstream.publish(self.subject(), JOB.seal(job).into()).await?.await?.sequence)
    }

    /// The sequence number of a job that is queued or under way.
    pub async fn any_job(&self, link: &Link) -> Attempt<Option<u64>> {
        // The first, since server 2.9 finds no last one once the very last has been removed.
        match link.queue.get_first_raw_message_by_subject(self.subject(), 0).await {
            Ok(message) => Ok(Some(message.sequence)),
            Err(cause) if cause.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
            Err(cause) => Err(cause.into()),
        }
    }

    pub async fn remove(&self, link: &Link) -> Attempt<()> {
        // Each may be gone already: workers and other runs tidy too.
        let _ = link.jetstream.delete_object_store(self.bucket()).await;
        let mut previous = None;
        // One by one, since on some servers a purge by subject disturbs other batches' jobs.
        while let Some(job) = self.any_job(link).await?.filter(|job| Some(*job) != previous) {
            let _ = link.queue.delete_message(job).await;
            previous = Some(job);
        }
        Ok(())
    }
}

/// Removes what runs that were killed or cut off have left.
pub async fn remove_orphans(link: &Link) -> Attempt<()> {
    let streams: Vec<String> = link.jetstream.stream_names().try_collect().await?;
    let subjects = link.queue.info_with_subjects(format!("{JOBS}>")).await?;
    let subjects: Vec<(String, usize)> = subjects.try_collect().await?;
    let mut batches: BTreeSet<JobBatch> =
        streams.iter().filter_map(|s| JobBatch::of_stream(s)).collect();
    batches.extend(subjects.iter().filter_map(|(subject, _)| JobBatch::of_job(subject)));
    for batch in batches {
        if batch.is_orphan(link).await {
            batch.remove(link).await?;
        }
    }
    Ok(())
}

/// Stores an object, signed with this process's name.
pub async fn upload(
    link: &Link,
    store: &ObjectStore,
    name: String,
    bytes: &[u8],
) -> Attempt<ObjectInfo> {
    let chunk_size = Some(
        link.client.server_info().max_payload.saturating_sub(HEADER_BYTES).clamp(1, CHUNK_BYTES),
    );
    let metadata =
        ObjectMetadata { name, description: Some(link.name()), chunk_size, ..Default::default() };
    Ok(store.put(metadata, &mut &*bytes).await?)
}

/// Reads an object of at most `limit` bytes, part by part. The store's own `get` would leave a
/// consumer behind for half a minute, and servers limit those.
pub async fn download(
    link: &Link,
    store: &ObjectStore,
    name: &str,
    limit: usize,
) -> Attempt<Vec<u8>> {
    let ObjectInfo { bucket, nuid, size, .. } = store.info(name).await?;
    if size > limit {
        return Err(format!("it has {size} bytes, and may have at most {limit}").into());
    }
    let stream = link.jetstream.get_stream_no_info(format!("OBJ_{bucket}")).await?;
    let mut bytes = Vec::with_capacity(size);
    let mut next = 1;
    while bytes.len() < size {
        let part =
            stream.direct_get_next_for_subject(format!("$O.{bucket}.C.{nuid}"), Some(next)).await?;
        bytes.extend_from_slice(&part.payload);
        next = part.sequence + 1;
    }
    Ok(bytes)
}

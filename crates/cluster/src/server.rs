//! The server as a run or a worker sees it: a link when there is one, and a wait when there is not.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cairn_core::{Error, ErrorKind, Progress, Result, require};
use tokio::runtime::Runtime;

use crate::address::Address;
use crate::batch::remove_orphans;
use crate::greeting::{Role, keep_in_touch};
use crate::link::{Link, Setback, open_queue};
use crate::messages::Edition;
use crate::waiting::Attempt;

pub const RETRY: Duration = Duration::from_secs(1);
/// A server that is there, and has never worked, is given up after this many tries.
const MAX_REFUSALS: i64 = 3;
const TIDY_INTERVAL: Duration = Duration::from_secs(15);
/// A wait is mentioned again after this, and then each time that it has doubled.
const REMINDER: Duration = Duration::from_secs(60);

pub struct Server {
    pub address: Address,
    pub progress: Progress,
    edition: Edition,
    role: Role,
    link: tokio::sync::Mutex<Option<Arc<Link>>>,
    wait: Mutex<Option<Wait>>,
    /// A server that has once worked is waited for, so this then lies far below 0.
    refusals: AtomicI64,
    /// Its one thread only moves messages.
    pub runtime: Runtime,
}

#[derive(Clone)]
pub struct Wait {
    pub what: String,
    pub since: Instant,
    next_mention: Duration,
}

impl Server {
    /// Tries the server once, so that wrong credentials are refused before any work begins.
    pub fn new(address: Address, edition: Edition, role: Role, progress: Progress) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(|cause| {
                Error::new(ErrorKind::Internal, format!("cannot start threads: {cause}"))
            })?;
        let server = Self {
            address,
            progress,
            edition,
            role,
            link: Default::default(),
            wait: Mutex::default(),
            refusals: AtomicI64::new(0),
            runtime,
        };
        server.runtime.block_on(server.try_link())?;
        Ok(server)
    }

    /// A sound link, however long that takes.
    pub async fn link(&self) -> Result<Arc<Link>> {
        loop {
            if let Some(link) = self.try_link().await? {
                return Ok(link);
            }
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn try_link(&self) -> Result<Option<Arc<Link>>> {
        let mut slot = self.link.lock().await;
        let address = &self.address;
        if let Some(cause) = slot.as_ref().and_then(|link| link.loss()) {
            self.progress.notice(&format!("Lost the server at {address}: {cause}."));
            *slot = None;
            *self.wait() = None;
            tokio::time::sleep(RETRY).await;
        }
        if slot.is_none() {
            match Link::open(address, &self.edition).await? {
                Ok(link) => {
                    *self.wait() = None;
                    self.refusals.store(i64::MIN, Relaxed);
                    self.progress.notice(&format!("Connected to {address}."));
                    let link = slot.insert(Arc::new(link));
                    tokio::spawn(tend(Arc::clone(link), self.role, self.progress.clone()));
                }
                Err(Setback::Refused(cause)) => {
                    let refusals = self.refusals.fetch_add(1, Relaxed) + 1;
                    require!(
                        refusals < MAX_REFUSALS,
                        Cluster: "the server at {address} cannot be used: {cause}"
                    );
                    self.wait_for(format!("the server at {address} ({cause})"));
                }
                Err(Setback::Absent(cause)) => self.wait_for(format!(
                    "a server at {address} ({cause}); `nats-server -js` starts one"
                )),
            }
        }
        Ok(slot.clone())
    }

    /// Tells the user if nobody is at the other end, and when somebody comes.
    pub fn look_for_company(&self, link: &Link) {
        let address = &self.address;
        if link.presence.is_alone() {
            self.wait_for(match self.role {
                Role::Run => format!("workers; `cairn worker --cluster {address}` starts one"),
                Role::Worker => format!("a train, arena or sweep with --cluster {address}"),
            });
        } else if self.wait().take().is_some() && self.role == Role::Run {
            self.progress.notice("A worker has joined.");
        }
    }

    pub fn wait(&self) -> MutexGuard<'_, Option<Wait>> {
        self.wait.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_for(&self, what: String) {
        let mut wait = self.wait();
        let since = Instant::now();
        let wait =
            wait.get_or_insert(Wait { what: String::new(), since, next_mention: Duration::ZERO });
        wait.what = what;
        if wait.since.elapsed() >= wait.next_mention {
            self.progress.notice(&format!("Waiting for {}.", wait.what));
            wait.next_mention = REMINDER.max(2 * wait.since.elapsed());
        }
    }
}

/// What goes on beside the work, for as long as a link lasts.
async fn tend(link: Arc<Link>, role: Role, progress: Progress) {
    let chores =
        async { tokio::try_join!(keep_in_touch(&link, role, &progress), keep_tidy(&link)) };
    if let Err(cause) = link.guard(chores).await {
        link.discard(&cause.to_string());
    }
}

async fn keep_tidy(link: &Link) -> Attempt<()> {
    loop {
        // Whatever is missed is found the next time.
        let _ = remove_orphans(link).await;
        tokio::time::sleep(TIDY_INTERVAL).await;
        open_queue(&link.jetstream, &link.edition).await?;
    }
}

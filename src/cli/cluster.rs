//! `cairn worker`, and the `--cluster` option of the commands that it works for.

use serde_json::json;

use super::console::{self, note, say};
use super::dispatch::{Games, SOLVER_BYTES};
use super::options::Global;
use super::signals;
use crate::cluster::{Address, Brief, Cluster, Edition, Worker};
use crate::error::Result;
use crate::wording::thousands;

/// Play games for a train, arena or sweep with the same --cluster, until Ctrl-C
#[derive(clap::Args)]
#[command(after_help = "Example:
  cairn worker --cluster nats://192.168.1.20:4222

Credentials are read from NATS_USER and NATS_PASSWORD, NATS_TOKEN, NATS_CREDS or NATS_NKEY, and
certificates from NATS_CA, NATS_CERT and NATS_KEY.")]
pub struct WorkerArgs {
    /// A NATS server with JetStream, as nats://HOST:PORT or tls://HOST:PORT
    #[arg(long, value_name = "URL")]
    cluster: String,
}

#[derive(clap::Args)]
pub struct ClusterArgs {
    /// Leave the games to the workers of a NATS server, as nats://HOST:PORT; see `cairn worker`
    #[arg(long, value_name = "URL")]
    cluster: Option<String>,
}

impl ClusterArgs {
    pub fn open(&self, global: &Global) -> Result<Option<Cluster>> {
        let open = |url: &str| Cluster::new(address(url)?, Edition::of(&global.program), notify);
        self.cluster.as_deref().map(open).transpose()
    }
}

impl WorkerArgs {
    pub fn run(&self, global: &Global, games: &dyn Games) -> Result<()> {
        let resources = global.resources(SOLVER_BYTES);
        let prepare = |brief: Brief| games.prepare(brief, &resources);
        let (edition, stop) = (Edition::of(&global.program), signals::stop_flag()?);
        let jobs = Worker::new(address(&self.cluster)?, edition, &prepare, stop, notify)?.run()?;
        if global.json {
            console::json(&json!({ "jobs": jobs }))
        } else {
            say!("Stopped. Jobs done: {}.", thousands(jobs))
        }
    }
}

fn address(url: &str) -> Result<Address> {
    Address::new(url, |name| std::env::var(name).ok())
}

fn notify(message: &str) {
    note!("{message}");
}

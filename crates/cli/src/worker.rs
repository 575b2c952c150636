//! `cairn worker`.

use cairn_cluster::{BatchSpec, Edition, Worker};
use cairn_core::{Result, thousands};
use cairn_solve::SolverConfig;
use serde_json::json;

use crate::cluster::address;
use crate::console::{self, say};
use crate::options::Global;
use crate::program::Program;
use crate::{progress, signals};

/// Play games for a train, arena or sweep with the same --cluster, until Ctrl-C
#[derive(clap::Args)]
#[command(after_help = "Example:
  cairn worker --cluster nats://192.168.1.20:4222

Credentials are read from NATS_USER and NATS_PASSWORD, NATS_TOKEN, NATS_CREDS or NATS_NKEY, and
certificates from NATS_CA, NATS_CERT and NATS_KEY.")]
pub struct Args {
    /// A NATS server with JetStream, as nats://HOST:PORT or tls://HOST:PORT
    #[arg(long, value_name = "URL", env = "NATS_URL", hide_env_values = true)]
    cluster: String,
}

impl Args {
    pub fn run(&self, global: &Global, program: &dyn Program) -> Result<()> {
        let config = global.solver_config(SolverConfig::default());
        let prepare = |spec: BatchSpec| program.open(&spec.game, config.clone())?.task(spec);
        let edition = Edition::of(&global.program);
        let stop = signals::stop_flag();
        let jobs =
            Worker::new(address(&self.cluster)?, edition, &prepare, stop, progress::shown())?
                .run()?;
        if global.json {
            console::json(&json!({ "jobs": jobs }))
        } else {
            say!("Stopped. Jobs done: {}.", thousands(jobs))
        }
    }
}

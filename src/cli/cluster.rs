//! The `--cluster` option.

use cairn_cluster::{Address, Cluster, Edition};
use cairn_core::Result;

use super::options::Global;
use super::progress;

#[derive(clap::Args)]
pub struct ClusterArgs {
    /// Leave the games to the workers of a NATS server, as nats://HOST:PORT; see `cairn worker`
    #[arg(long, value_name = "URL")]
    cluster: Option<String>,
}

impl ClusterArgs {
    pub fn open(&self, global: &Global) -> Result<Option<Cluster>> {
        let open = |url: &str| {
            Cluster::new(address(url)?, Edition::of(&global.program), progress::shown())
        };
        self.cluster.as_deref().map(open).transpose()
    }
}

pub fn address(url: &str) -> Result<Address> {
    Address::new(url, |name| std::env::var(name).ok())
}

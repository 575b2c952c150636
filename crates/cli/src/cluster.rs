//! The `--cluster` option.

use cairn_cluster::{Address, Cluster, Edition};
use cairn_core::{Error, Result};

use crate::options::Global;
use crate::progress;

#[derive(clap::Args)]
pub struct ClusterArgs {
    /// Leave the games to the workers of a NATS server, as nats://HOST:PORT; see `cairn worker`
    /// [default with no URL: NATS_URL]
    #[arg(long, value_name = "URL")]
    cluster: Option<Option<String>>,
}

impl ClusterArgs {
    pub fn open(&self, global: &Global) -> Result<Option<Cluster>> {
        let Some(url) = &self.cluster else { return Ok(None) };
        let Some(url) = url.clone().or_else(|| std::env::var("NATS_URL").ok()) else {
            return Err(Error::input("--cluster needs a URL, or NATS_URL"));
        };
        Cluster::new(address(&url)?, Edition::of(&global.program), progress::shown()).map(Some)
    }
}

pub fn address(url: &str) -> Result<Address> {
    Address::new(url, |name| std::env::var(name).ok())
}

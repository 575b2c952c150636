//! `cairn serve`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use cairn_core::{Error, Result};
use cairn_serve::{HostName, Page, Server};
use cairn_solve::SolverConfig;
use serde_json::json;

use crate::console::{self, note, say};
use crate::options::Global;
use crate::program::Program;
use crate::signals;

/// Explore, play and watch runs in a browser, until Ctrl-C
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn serve runs")]
pub struct Args {
    /// Runs, or folders of runs [default: runs, if it is there]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The port; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 8464)]
    port: u16,
    /// The address to listen on. Anyone who can reach it can see the runs and use the processor
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = parse_host)]
    host: IpAddr,
    /// A name by which the page is opened, such as this machine's or a proxy's. May be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<HostName>,
}

fn parse_host(text: &str) -> Result<IpAddr> {
    let address = if text == "localhost" { Ok(Ipv4Addr::LOCALHOST.into()) } else { text.parse() };
    address.map_err(|_| Error::input("give an IP address, such as 127.0.0.1 or 0.0.0.0"))
}

impl Args {
    pub fn run(&self, global: &Global, program: &'static dyn Program) -> Result<()> {
        let open = |id: &str, mut config: SolverConfig| {
            config.cache = SolverConfig::usual_cache();
            Ok(program.open(id, config)?.board())
        };
        let page = Page::new(&self.folders, global.memory, &program.catalogue(), Box::new(open))?;
        let server = Server::bind(SocketAddr::new(self.host, self.port))?;
        let stop = signals::stop_flag();
        let mut address = server.address;
        if !address.ip().is_loopback() {
            note!("Anyone who can reach {address} can see the runs and use the processor.");
        }
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let url = format!("http://{address}/");
        if global.json {
            console::json(&json!({ "url": url }))?
        } else {
            say!("{url}")?
        }
        server.run(page, &self.allow_host, &stop)
    }
}

//! `cairn bench`.

use std::path::PathBuf;
use std::time::Duration;

use cairn_core::{Game, Result, percent, thousands};
#[cfg(feature = "cluster")]
use cairn_experiment::Comparison;
use cairn_experiment::{Bench, Timings, Trainer};
use cairn_io::duration;
use cairn_net::Model;

use crate::console::{self, say};
use crate::options::Global;
use crate::train_options::{MachineArgs, SettingsArgs};

#[cfg(feature = "cluster")]
const CLUSTER_HELP: &str = "Also time self-play on the workers of a NATS server";

/// Time self-play and training, and show where the time goes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn bench kalah:6x4 --threads 1 --set net.width=1024")]
#[cfg_attr(feature = "cluster", command(mut_arg("cluster", |arg| arg.help(CLUSTER_HELP))))]
pub struct Args {
    #[command(flatten)]
    pub source: SettingsArgs,
    /// How long to go on playing iterations
    #[arg(long = "for", value_name = "TIME", default_value = "3s", value_parser = duration::parse)]
    time: Duration,
    /// A model file or a run folder to time [default: an untrained network]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    #[command(flatten)]
    machines: MachineArgs,
}

impl Args {
    pub fn run<G: Game>(&self, trainer: &Trainer<G>, global: &Global) -> Result<()> {
        let game = trainer.game();
        let config = trainer.config()?;
        config.check_size(game)?;
        let device = self.machines.device()?;
        #[cfg(feature = "cluster")]
        let cluster = self.machines.cluster.open(global)?;
        let model = match &self.model {
            Some(path) => Model::load(path)?,
            None => Model::untrained(game, &config.net, config.seed)?,
        };
        let (config, model, time) = (&config, &model, self.time);
        #[cfg_attr(not(feature = "cluster"), expect(unused_mut, reason = "a cluster adds to them"))]
        let mut timings = Bench { game, config, model, device, time }.run()?;
        #[cfg(feature = "cluster")]
        if let Some(cluster) = cluster {
            timings.cluster = Some(Comparison::measure(&cluster, game, model, config, time)?);
        }
        if global.json { console::json(&timings) } else { show(&timings) }
    }
}

fn show(timings: &Timings) -> Result<()> {
    let Timings { game, seconds, threads, kernel_gflops, .. } = timings;
    say!("{game}: {} games in {seconds:.1} s, threads: {threads}", thousands(timings.games))?;
    let lines = [
        (thousands(timings.simulations_per_cpu_second), "simulations per CPU-second"),
        (thousands(timings.evaluations_per_cpu_second), "network evaluations per CPU-second"),
        (thousands(timings.training_samples_per_cpu_second), "training samples per CPU-second"),
        (thousands(timings.training_samples_per_second), "training samples per second"),
        (thousands(timings.parameters as u64), "parameters"),
        (percent(timings.network_share), "of an iteration goes to the network "),
        (percent(timings.search_share), "to the tree and the rules"),
        (percent(timings.training_share), "to training"),
    ];
    lines.iter().try_for_each(|(figure, label)| say!("{figure:>12} {label}"))?;
    say!("{kernel_gflops:>12.0} GFLOP/s in the network")?;
    #[cfg(feature = "cluster")]
    if let Some(comparison) = &timings.cluster {
        show_comparison(comparison)?;
    }
    Ok(())
}

#[cfg(feature = "cluster")]
fn show_comparison(comparison: &Comparison) -> Result<()> {
    let lines = [
        (thousands(comparison.local_simulations_per_second), "simulations per second here"),
        (thousands(comparison.simulations_per_second), "on the workers"),
        (percent(comparison.share_of_local), "of the local speed"),
        (comparison.jobs_per_iteration.to_string(), "jobs in an iteration"),
        (format!("{:.3}", comparison.job_seconds), "seconds in a job"),
        (thousands(comparison.job_result_bytes), "bytes in a job's result"),
        (thousands(comparison.model_bytes as u64), "bytes in the model"),
    ];
    lines.iter().try_for_each(|(figure, label)| say!("{figure:>12} {label}"))
}

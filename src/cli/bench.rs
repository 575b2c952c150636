//! `cairn bench`.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use serde_json::json;

use super::console::{self, say};
use super::options::{GameCommand, Global};
use super::train::SettingsArgs;
use crate::duration;
use crate::error::Result;
use crate::game::Game;
use crate::games::Kit;
use crate::net::{Kernel, Model};
use crate::run::{Overrides, Settings};
use crate::selfplay::{SelfPlay, Tally};
use crate::wording::thousands;

/// Time the self-play loop, with an untrained network
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn bench kalah:6x4 --threads 1 --set search.cache=0")]
pub struct Args {
    #[command(flatten)]
    pub source: SettingsArgs,
    /// How long to go on playing iterations
    #[arg(long = "for", value_name = "TIME", default_value = "3s", value_parser = duration::parse)]
    time: Duration,
}

pub struct Bench<'a> {
    pub args: &'a Args,
    pub overrides: Overrides,
}

impl GameCommand for Bench<'_> {
    fn run<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<()> {
        let (game, settings) = (&kit.game, self.overrides.apply(&Settings::defaults(kit)?)?);
        settings.check_size(game)?;
        let Settings { seed, net, search, selfplay, .. } = settings;
        let model = Model::untrained(game, &net, seed)?;
        let kernel = Kernel::new(&model, game)?;
        let (wall, cpu, mut tally) = (Instant::now(), ProcessTime::now(), Tally::default());
        for iteration in 1.. {
            let selfplay =
                SelfPlay { game, kernel: &kernel, search, settings: selfplay, seed, iteration };
            tally += selfplay.run(&AtomicBool::new(false)).expect("nothing stops it").1;
            if wall.elapsed() >= self.args.time {
                break;
            }
        }
        let (seconds, cpu_seconds) =
            (wall.elapsed().as_secs_f64(), cpu.elapsed().as_secs_f64().max(1e-9));
        let [simulations, evaluations] =
            [tally.simulations, tally.evaluations].map(|count| (count as f64 / cpu_seconds) as u64);
        let (parameters, threads) =
            (model.architecture.parameter_count(), rayon::current_num_threads());
        if global.json {
            return console::json(&json!({
                "game": game.id(),
                "simulations_per_cpu_second": simulations,
                "evaluations_per_cpu_second": evaluations,
                "parameters": parameters,
                "simulations": tally.simulations,
                "games": tally.games,
                "seconds": seconds,
                "cpu_seconds": cpu_seconds,
                "threads": threads,
            }));
        }
        say!(
            "{}: {} games in {seconds:.1} s, threads: {threads}",
            game.id(),
            thousands(tally.games)
        )?;
        say!("{:>12} simulations per CPU-second", thousands(simulations))?;
        say!("{:>12} network evaluations per CPU-second", thousands(evaluations))?;
        say!("{:>12} parameters", thousands(parameters as u64))
    }
}

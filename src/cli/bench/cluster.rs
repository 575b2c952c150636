//! `cairn bench --cluster`: the same self-play here and on the workers, by the wall clock.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::cli::console::say;
use crate::cluster::{Cluster, Patience};
use crate::error::Result;
use crate::game::Game;
use crate::net::{Kernel, Model};
use crate::run::Settings;
use crate::selfplay::groups;
use crate::wording::{percent, thousands};

#[derive(Serialize)]
pub struct Comparison {
    local_simulations_per_second: u64,
    simulations_per_second: u64,
    /// The workers' speed over the local one.
    share_of_local: f64,
    jobs_per_iteration: usize,
    /// A worker's time for one job.
    job_seconds: f64,
    job_result_bytes: u64,
    model_bytes: usize,
}

impl Comparison {
    pub fn measure<G: Game>(
        cluster: &Cluster,
        game: &G,
        model: &Model,
        settings: &Settings,
        time: Duration,
    ) -> Result<Self> {
        let stop = &AtomicBool::new(false);
        let remote = |iteration: u64| {
            cluster.self_play(game, model, settings, iteration, Patience { stop, deadline: None })
        };
        // Waits for the workers, off the clock.
        remote(0)?;
        let received = cluster.received_bytes();
        let [mut here, mut there, mut in_jobs] = [Duration::ZERO; 3];
        let (mut iterations, mut simulations) = (0, 0);
        // In turns, so that a machine that slows down slows both.
        while iterations == 0 || here + there < 2 * time {
            iterations += 1;
            let began = Instant::now();
            settings.self_play(game, &Kernel::new(model, game)?, iterations).run(stop);
            here += began.elapsed();
            let began = Instant::now();
            let (_, tally) = remote(iterations)?.expect("nothing stops it");
            there += began.elapsed();
            (simulations, in_jobs) = (simulations + tally.simulations, in_jobs + tally.time);
        }
        let jobs_per_iteration = groups(settings.selfplay.games).count();
        let jobs = iterations * jobs_per_iteration as u64;
        Ok(Self {
            local_simulations_per_second: (simulations as f64 / here.as_secs_f64()) as u64,
            simulations_per_second: (simulations as f64 / there.as_secs_f64()) as u64,
            share_of_local: here.div_duration_f64(there),
            jobs_per_iteration,
            job_seconds: in_jobs.as_secs_f64() / jobs as f64,
            job_result_bytes: (cluster.received_bytes() - received) / jobs,
            model_bytes: model.to_bytes().len(),
        })
    }

    pub fn show(&self) -> Result<()> {
        let lines = [
            (thousands(self.local_simulations_per_second), "simulations per second here"),
            (thousands(self.simulations_per_second), "on the workers"),
            (percent(self.share_of_local), "of the local speed"),
            (self.jobs_per_iteration.to_string(), "jobs in an iteration"),
            (format!("{:.3}", self.job_seconds), "seconds in a job"),
            (thousands(self.job_result_bytes), "bytes in a job's result"),
            (thousands(self.model_bytes as u64), "bytes in the model"),
        ];
        lines.iter().try_for_each(|(figure, label)| say!("{figure:>12} {label}"))
    }
}

//! The same self-play here and on the workers, by the wall clock.

use std::time::{Duration, Instant};

use cairn_cluster::Cluster;
use cairn_core::{Game, Limits, Result};
use cairn_net::Model;
use cairn_run::Config;
use cairn_train::{Executor, GROUP_GAMES, Local, Round};
use serde::Serialize;

#[derive(Serialize)]
pub struct Comparison {
    pub local_simulations_per_second: u64,
    pub simulations_per_second: u64,
    /// The workers' speed over the local one.
    pub share_of_local: f64,
    pub jobs_per_iteration: usize,
    /// A worker's time for one job.
    pub job_seconds: f64,
    pub job_result_bytes: u64,
    pub model_bytes: usize,
}

impl Comparison {
    pub fn measure<G: Game>(
        cluster: &Cluster,
        game: &G,
        model: &Model,
        config: &Config,
        time: Duration,
    ) -> Result<Self> {
        let round = |iteration: u64| Round { model, config, iteration };
        let remote = |iteration: u64| cluster.self_play(game, round(iteration), &Limits::NONE);
        // Waits for the workers, off the clock.
        remote(0)?;
        let received = cluster.received_bytes();
        let [mut here, mut there, mut in_jobs] = [Duration::ZERO; 3];
        let mut iterations = 0;
        let mut simulations = 0;
        // In turns, so that a machine that slows down slows both.
        while iterations == 0 || here + there < 2 * time {
            iterations += 1;
            let began = Instant::now();
            Local.self_play(game, round(iterations), &Limits::NONE)?;
            here += began.elapsed();
            let began = Instant::now();
            let stats = remote(iterations)?.expect("nothing stops it").stats;
            there += began.elapsed();
            simulations += stats.simulations;
            in_jobs += stats.time;
        }
        let jobs_per_iteration = config.selfplay.games.div_ceil(GROUP_GAMES);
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
}

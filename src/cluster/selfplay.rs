//! An iteration's self-play as jobs: one for each group of games.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::dispatcher::{Cluster, Order, Patience};
use super::messages::{Brief, Job, Work};
use super::task::{Perform, decode, encode};
use crate::error::{Error, Result, require};
use crate::evaluator::Samples;
use crate::game::Game;
use crate::net::{Kernel, Model};
use crate::run::{Overrides, Settings};
use crate::selfplay::{GROUP_GAMES, Tally, groups, merge};

/// The most that a cell, a legal move with its target, and the rest of a sample take in a report.
const CELL_BYTES: usize = 3;
const MOVE_BYTES: usize = 6;
const SAMPLE_BYTES: usize = 17;
/// No count in a group's tally is near this, and sums of such counts cannot overflow.
const MAX_COUNT: u64 = 1 << 50;

impl Cluster {
    /// One iteration's games, played by the workers. Returns `None` if it is stopped.
    pub fn self_play<G: Game>(
        &self,
        game: &G,
        model: &Model,
        settings: &Settings,
        iteration: u64,
        patience: Patience<'_>,
    ) -> Result<Option<(Samples, Tally)>> {
        let accept = |job: &Job, bytes: &[u8]| accept(game, job, bytes);
        let order = order(game, model, settings, iteration, &accept);
        Ok(self.gather(&order, patience)?.and_then(merge))
    }
}

pub(super) fn order<'a, G: Game, T>(
    game: &G,
    model: &Model,
    settings: &Settings,
    iteration: u64,
    accept: &'a dyn Fn(&Job, &[u8]) -> Result<T>,
) -> Order<'a, T> {
    // Paths and players on this machine are of no concern to a worker.
    let Settings { seed, net, search, selfplay, .. } = settings.clone();
    let settings = Settings { seed, net, search, selfplay, ..Settings::general(game.id()) };
    let work = Work::SelfPlay { model: model.clone(), settings: settings.to_toml(), iteration };
    let job = |(number, games)| Job { number, games, openings: Vec::new() };
    let layout = game.layout();
    let sample_bytes = CELL_BYTES * layout.cells.len() + MOVE_BYTES * layout.moves + SAMPLE_BYTES;
    Order {
        brief: Brief { game: game.id(), work },
        jobs: groups(selfplay.games).enumerate().map(job).collect(),
        result_bytes: (selfplay.games.min(GROUP_GAMES) * sample_bytes)
            .saturating_mul(game.ply_cap()),
        accept,
    }
}

pub(super) fn accept<G: Game>(game: &G, job: &Job, bytes: &[u8]) -> Result<(Samples, Tally)> {
    let (samples, tally): (Samples, Tally) = decode(bytes)?;
    samples.check(&game.layout())?;
    let Tally { games, draws, capped, plies, simulations, evaluations, .. } = tally;
    let times = [tally.time.as_secs(), tally.network_time.as_secs()];
    require!(
        games == job.games.len() as u64
            && draws.max(capped) <= games
            && (games..=plies).contains(&(samples.len() as u64))
            && [plies, simulations, evaluations].iter().chain(&times).all(|&n| n < MAX_COUNT),
        "its counts do not fit the job"
    );
    Ok((samples, tally))
}

pub(super) fn prepare<G: Game>(
    game: G,
    model: &Model,
    settings: &str,
    iteration: u64,
) -> Result<Perform> {
    let settings = Settings::from_stored(&Overrides::from_toml(settings, "the run's settings")?)?;
    let kernel = Kernel::new(model, &game)?;
    Ok(Box::new(move |job: &Job, abandon: &Arc<AtomicBool>| {
        require!(job.games.len() <= GROUP_GAMES, "the job has too many games");
        let selfplay = settings.self_play(&game, &kernel, iteration);
        let group = selfplay.play_group(job.games.clone(), abandon);
        group.map(|group| encode(&group)).ok_or_else(|| Error::failure("the job was abandoned"))
    }))
}

//! An iteration's self-play as jobs: one for each group of games.

use cairn_core::{Error, ErrorKind, Game, Limits, Result, Stop, require};
use cairn_net::Model;
use cairn_run::{Config, Overrides};
use cairn_train::{Executor, GROUP_GAMES, Games, Round, SelfPlay, SelfPlayStats, groups};

use crate::dispatcher::{Cluster, Order};
use crate::messages::{BatchSpec, Job, Perform, Work, decode, encode};

/// The most that a cell, a legal move with its target, and the rest of a sample take in a report.
const CELL_BYTES: usize = 3;
const MOVE_BYTES: usize = 9;
const SAMPLE_BYTES: usize = 17;
/// No count in a group's tally is near this, and sums of such counts cannot overflow.
const MAX_COUNT: u64 = 1 << 50;

impl<G: Game> Executor<G> for Cluster {
    fn self_play(&self, game: &G, round: Round<'_>, limits: &Limits) -> Result<Option<Games>> {
        let accept = |job: &Job, bytes: &[u8]| accept(game, job, bytes);
        let order = order(game, round, &accept);
        Ok(self.gather(&order, limits)?.and_then(Games::merge))
    }

    fn is_remote(&self) -> bool {
        true
    }
}

pub fn order<'a, G: Game, T>(
    game: &G,
    Round { model, config, iteration }: Round<'_>,
    accept: &'a dyn Fn(&Job, &[u8]) -> Result<T>,
) -> Order<'a, T> {
    // Paths and players on this machine are of no concern to a worker.
    let mut sent = Config::general(game.id());
    Config { seed: sent.seed, net: sent.net, search: sent.search, selfplay: sent.selfplay, .. } =
        config.clone();
    let work = Work::SelfPlay { model: model.clone(), config: sent.to_toml(), iteration };
    let job = |(number, games)| Job { number, games, openings: Vec::new() };
    let layout = game.layout();
    let sample_bytes = CELL_BYTES * layout.cells.len() + MOVE_BYTES * layout.moves + SAMPLE_BYTES;
    Order {
        spec: BatchSpec { game: game.id(), work },
        jobs: groups(config.selfplay.games, GROUP_GAMES).enumerate().map(job).collect(),
        result_bytes: (config.selfplay.games.min(GROUP_GAMES) * sample_bytes)
            .saturating_mul(game.ply_cap()),
        accept,
    }
}

pub fn accept<G: Game>(game: &G, job: &Job, bytes: &[u8]) -> Result<Games> {
    let played: Games = decode(bytes)?;
    let Games { samples, stats } = &played;
    samples.check(&game.layout())?;
    let SelfPlayStats { games, draws, capped, plies, simulations, evaluations, .. } = *stats;
    let times = [stats.time.as_secs(), stats.network_time.as_secs()];
    require!(
        games == job.games.len() as u64
            && draws.max(capped) <= games
            && samples.len() as u64 <= plies
            && [plies, simulations, evaluations].iter().chain(&times).all(|&n| n < MAX_COUNT),
        "its counts do not fit the job"
    );
    Ok(played)
}

pub fn prepare<G: Game>(game: &G, model: &Model, config: &str, iteration: u64) -> Result<Perform> {
    let config = Config::from_stored(&Overrides::from_toml(config, "the run's settings")?)?;
    let selfplay = SelfPlay::new(game, Round { model, config: &config, iteration })?;
    Ok(Box::new(move |job: &Job, abandon: &Stop| {
        require!(job.games.len() <= GROUP_GAMES, "the job has too many games");

        let group = selfplay.play_group(job.games.clone(), &Limits::NONE.until(abandon));
        group
            .map(|group| encode(&group))
            .ok_or_else(|| Error::new(ErrorKind::Stopped, "the job was abandoned"))
    }))
}

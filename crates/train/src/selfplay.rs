//! Self-play: groups of games that share one batch of evaluations.
//!
//! A game is a pure function of its [`Round`] and its number, and samples are kept in the order of
//! the games. So they are the same however the games are grouped, and on any number of threads.

use std::collections::BTreeMap;
use std::iter;
use std::ops::{AddAssign, Range};
use std::time::{Duration, Instant};

use cairn_core::{Game, Limits, Result, require};
use cairn_net::{Kernel, Model};
use cairn_run::{Config, HeldOut};
use cairn_search::Batch;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::lane::Lane;
use crate::samples::Samples;

/// Games in flight in one group: enough to keep the kernel's weights in the cache.
const LANES: usize = 24;
/// The most games in a group, which is the unit of parallel work.
pub const GROUP_GAMES: usize = 64;
/// Groups shrink as far as this, so that each thread of a large machine has two.
const SMALLEST_GROUP: usize = 8;

/// Counts of what self-play did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SelfPlayStats {
    pub games: u64,
    pub draws: u64,
    /// Games that the ply cap stopped.
    pub capped: u64,
    pub plies: u64,
    pub simulations: u64,
    pub evaluations: u64,
    pub multiply_adds: u64,
    /// Summed over the threads: in the network, and in all.
    pub network_time: Duration,
    pub time: Duration,
}

impl AddAssign for SelfPlayStats {
    fn add_assign(&mut self, other: Self) {
        self.games += other.games;
        self.draws += other.draws;
        self.capped += other.capped;
        self.plies += other.plies;
        self.simulations += other.simulations;
        self.evaluations += other.evaluations;
        self.multiply_adds += other.multiply_adds;
        self.network_time += other.network_time;
        self.time += other.time;
    }
}

/// The numbers of the games in each group.
pub fn groups(games: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..games).step_by(size).map(move |first| first..games.min(first + size))
}

/// A position that is worth playing from again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Restart {
    /// In the game's notation.
    pub position: String,
    /// How wrong the search found the network there.
    pub surprise: f32,
}

/// What some games gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Games {
    pub samples: Samples,
    pub stats: SelfPlayStats,
    /// At most one from each game.
    pub restarts: Vec<Restart>,
}

impl Games {
    /// The groups' results as one.
    pub fn merge(groups: impl IntoIterator<Item = Self>) -> Option<Self> {
        groups.into_iter().reduce(|mut all, group| {
            all.samples.append(&group.samples);
            all.stats += group.stats;
            all.restarts.extend(group.restarts);
            all
        })
    }

    /// The `count` most surprising positions.
    pub fn best_restarts(&mut self, count: usize) -> Vec<String> {
        self.restarts.sort_by(|a, b| b.surprise.total_cmp(&a.surprise));
        self.restarts.drain(..).take(count).map(|restart| restart.position).collect()
    }
}

/// All that decides one iteration's games.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub model: &'a Model,
    pub config: &'a Config,
    pub iteration: u64,
    /// Where the first games begin, one position each.
    pub restarts: &'a [String],
}

/// A round, ready to be played.
pub struct SelfPlay<G: Game> {
    pub(crate) game: G,
    pub(crate) config: Config,
    pub(crate) iteration: u64,
    pub(crate) restarts: Vec<G::State>,
    /// The cells of a position.
    pub(crate) width: usize,
    kernel: Kernel,
}

impl<G: Game> SelfPlay<G> {
    pub fn new(game: &G, Round { model, config, iteration, restarts }: Round<'_>) -> Result<Self> {
        let restarts = restarts.iter().map(|text| game.parse_position(text));
        let restarts: Vec<G::State> = restarts.collect::<Result<_>>()?;
        require!(
            restarts.iter().all(|state| game.ending(state).is_none()),
            "a game cannot restart at its end"
        );
        let kernel = Kernel::new(model, game)?;
        Ok(Self {
            game: game.clone(),
            config: config.clone(),
            iteration,
            restarts,
            width: game.layout().cells.len(),
            kernel,
        })
    }

    /// Plays every game on the thread pool. Returns `None` if it is stopped first.
    pub fn run(&self, limits: &Limits) -> Option<Games> {
        let games = self.config.selfplay.games;
        let size = (games / (2 * rayon::current_num_threads())).clamp(SMALLEST_GROUP, GROUP_GAMES);
        let groups: Vec<Range<usize>> = groups(games, size).collect();
        let played =
            groups.into_par_iter().with_max_len(1).map(|games| self.play_group(games, limits));
        Games::merge(played.collect::<Option<Vec<Games>>>()?)
    }

    /// One of the [`groups`], on this thread.
    pub fn play_group(&self, mut numbers: Range<usize>, limits: &Limits) -> Option<Games> {
        let began = Instant::now();
        let mut evaluator = self.kernel.evaluator();
        let mut batch = Batch::new(&self.game);

        let held_out = HeldOut::of(&self.game, &self.config);
        let mut games = self.no_games();
        let mut finished: BTreeMap<usize, Games> = BTreeMap::new();
        let mut lanes: Vec<Lane<G>> =
            numbers.by_ref().take(LANES).map(|number| Lane::new(self, number)).collect();
        while !lanes.is_empty() {
            if limits.is_stopped() {
                return None;
            }
            batch.clear();
            lanes.retain_mut(|lane| {
                while !lane.advance(&mut games.stats) {
                    lane.finish(held_out, finished.entry(lane.number).or_insert(self.no_games()));
                    let Some(number) = numbers.next() else { return false };
                    *lane = Lane::new(self, number);
                }
                batch.push(&self.game, lane.leaf());
                true
            });
            let evaluating = Instant::now();
            batch.evaluate(&mut evaluator);
            games.stats.network_time += evaluating.elapsed();
            games.stats.evaluations += lanes.len() as u64;
            for (index, lane) in lanes.iter_mut().enumerate() {
                lane.expand(batch.inference(index));
            }
        }
        games.stats.multiply_adds = evaluator.multiply_adds;
        games.stats.time = began.elapsed();
        Games::merge(iter::once(games).chain(finished.into_values()))
    }

    fn no_games(&self) -> Games {
        let samples = Samples::new(self.width);
        Games { samples, stats: SelfPlayStats::default(), restarts: Vec::new() }
    }
}

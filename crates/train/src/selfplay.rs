//! Self-play: groups of games that share one batch of evaluations.
//!
//! A game is a pure function of its [`Round`] and its number, and samples are kept in the order of
//! the games. So they are the same however the games are grouped, and on any number of threads.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;
use std::time::Instant;

use cairn_core::{Game, Limits, Result};
use cairn_net::{KERNEL_BATCH, Kernel, Model};
use cairn_run::{Config, HeldOut};
use cairn_search::Batch;
use rayon::prelude::*;

use crate::episode::Episode;
use crate::games::Games;

/// Games in flight in one group. More share the kernel's weights in the cache better, but only
/// small trees leave room for them.
const IN_FLIGHT: usize = 24;
const SMALL_TREE_MOVES: usize = 1000;
/// The most games in a group, which is the unit of parallel work.
pub const GROUP_GAMES: usize = 64;
/// Groups shrink as far as this, so that each thread of a large machine has two.
const SMALLEST_GROUP: usize = 8;

/// The numbers of the games in each group.
pub fn groups(games: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..games).step_by(size).map(move |first| first..games.min(first + size))
}

/// All that decides one iteration's games.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub model: &'a Model,
    pub config: &'a Config,
    pub iteration: u64,
}

/// A round, ready to be played.
pub struct SelfPlay<G: Game> {
    game: G,
    config: Config,
    iteration: u64,
    /// The cells of a position.
    width: usize,
    in_flight: usize,
    kernel: Kernel,
}

impl<G: Game> SelfPlay<G> {
    pub fn new(game: &G, Round { model, config, iteration }: Round<'_>) -> Result<Self> {
        let kernel = Kernel::new(model, game)?;
        let tree_moves = config.search.simulations as usize * model.architecture.moves;
        Ok(Self {
            game: game.clone(),
            config: config.clone(),
            iteration,
            width: game.layout().cells.len(),
            in_flight: if tree_moves <= SMALL_TREE_MOVES { KERNEL_BATCH } else { IN_FLIGHT },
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
        let mut games = Games::none(self.width);
        let mut finished: BTreeMap<usize, Games> = BTreeMap::new();
        let mut episodes: Vec<Episode<G>> =
            numbers.by_ref().take(self.in_flight).map(|number| self.episode(number)).collect();
        while !episodes.is_empty() {
            if limits.is_stopped() {
                return None;
            }
            batch.clear();
            episodes.retain_mut(|episode| {
                while !episode.advance(&mut games.stats) {
                    let record = finished.entry(episode.number).or_insert(Games::none(self.width));
                    episode.finish(held_out, record);
                    let Some(number) = numbers.next() else { return false };
                    *episode = self.episode(number);
                }
                batch.push(&self.game, episode.leaf());
                true
            });
            let evaluating = Instant::now();
            batch.evaluate(&mut evaluator);
            games.stats.network_time += evaluating.elapsed();
            games.stats.evaluations += episodes.len() as u64;
            for (index, episode) in episodes.iter_mut().enumerate() {
                episode.expand(batch.inference(index));
            }
        }
        games.stats.multiply_adds = evaluator.multiply_adds();
        games.stats.time = began.elapsed();
        Games::merge(iter::once(games).chain(finished.into_values()))
    }

    fn episode(&self, number: usize) -> Episode<G> {
        Episode::new(&self.game, &self.config, self.iteration, number)
    }
}

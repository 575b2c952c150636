//! Self-play: groups of games that share one batch of evaluations.
//!
//! A game is a pure function of its [`Round`] and its number, and samples are kept in the order of
//! the games. So they are the same however the games are grouped, and on any number of threads.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;
use std::time::Instant;

use cairn_core::{Game, Limits, Result, require};
use cairn_net::{KERNEL_BATCH, Kernel, Model};
use cairn_run::{Config, HeldOut};
use cairn_search::Batch;
use rayon::prelude::*;

use crate::episode::Episode;
use crate::games::{Games, SelfPlayStats};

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

/// The games in a group, for this thread pool.
pub(crate) fn group_size(games: usize) -> usize {
    (games / (2 * rayon::current_num_threads())).clamp(SMALLEST_GROUP, GROUP_GAMES)
}

/// The games of a group that share the kernel's batches, in a game with this many `moves`.
pub(crate) fn in_flight(config: &Config, moves: usize) -> usize {
    let tree_moves = config.search.simulations as usize * moves;
    if tree_moves <= SMALL_TREE_MOVES { KERNEL_BATCH } else { IN_FLIGHT }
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
        Ok(Self {
            game: game.clone(),
            config: config.clone(),
            iteration,
            width: game.layout().cells.len(),
            in_flight: in_flight(config, model.architecture.moves),
            kernel,
        })
    }

    /// Plays every game on the thread pool. Returns `None` if it is stopped first.
    pub fn run(&self, limits: &Limits) -> Option<Games> {
        let games = self.config.selfplay.games;
        let groups: Vec<Range<usize>> = groups(games, group_size(games)).collect();
        let played =
            groups.into_par_iter().with_max_len(1).map(|games| self.play_group(games, limits));
        Games::merge(played.collect::<Option<Vec<Games>>>()?)
    }

    /// One of the [`groups`], on this thread.
    pub fn play_group(&self, numbers: Range<usize>, limits: &Limits) -> Option<Games> {
        let mut evaluator = self.kernel.evaluator();
        let evaluate = |batch: &mut Batch| -> Result<()> {
            batch.evaluate(&mut evaluator);
            Ok(())
        };
        let held_out = HeldOut::of(&self.game, &self.config);
        let mut finished: BTreeMap<usize, Games> = BTreeMap::new();
        let finish = |episode: &Episode<G>| {
            let record = finished.entry(episode.number).or_insert(Games::none(self.width));
            episode.finish(held_out, record);
        };
        let episodes =
            numbers.map(|number| Episode::new(&self.game, &self.config, self.iteration, number));
        let mut games = Games::none(self.width);
        games.stats =
            play_episodes(&self.game, episodes, self.in_flight, limits, evaluate, finish).ok()?;
        games.stats.multiply_adds = evaluator.multiply_adds();
        Games::merge(iter::once(games).chain(finished.into_values()))
    }
}

/// Plays games to their ends, with a leaf from each of those `in_flight` in every batch.
pub(crate) fn play_episodes<G: Game>(
    game: &G,
    mut waiting: impl Iterator<Item = Episode<G>>,
    in_flight: usize,
    limits: &Limits,
    mut evaluate: impl FnMut(&mut Batch) -> Result<()>,
    mut finish: impl FnMut(&Episode<G>),
) -> Result<SelfPlayStats> {
    let began = Instant::now();
    let mut stats = SelfPlayStats::default();
    let (mut batch, mut evaluated) = (Batch::new(game), Batch::new(game));
    let mut episodes: Vec<Episode<G>> = waiting.by_ref().take(in_flight).collect();
    let mut answers = 0..0;
    while !episodes.is_empty() {
        require!(!limits.is_stopped(), Stopped: "self-play was stopped");
        batch.clear();
        // In one pass, since many games in flight do not fit the cache together.
        episodes.retain_mut(|episode| {
            if let Some(index) = answers.next() {
                episode.expand(evaluated.inference(index));
            }
            while !episode.advance(&mut stats) {
                finish(episode);
                let Some(next) = waiting.next() else { return false };
                *episode = next;
            }
            batch.push(game, episode.leaf());
            true
        });
        let evaluating = Instant::now();
        evaluate(&mut batch)?;
        stats.network_time += evaluating.elapsed();
        stats.evaluations += episodes.len() as u64;
        std::mem::swap(&mut batch, &mut evaluated);
        answers = 0..episodes.len();
    }
    stats.time = began.elapsed();
    Ok(stats)
}

//! Self-play for somebody else's learner: the samples as plain columns, with their games.

use std::collections::BTreeMap;
use std::ops::Range;

use cairn_core::{Game, GameExt, Layout, Limits, Result};
use cairn_net::Kernel;
use cairn_run::{Config, HeldOut};
use cairn_search::{Batch, ExternalNetwork};
use rayon::prelude::*;

use crate::episode::Episode;
use crate::games::Games;
use crate::selfplay::{group_size, groups, in_flight, play_episodes};

/// Fewer games than this are not split, since each call of a network has its price.
const FEWEST_TO_SPLIT: usize = 128;

/// A row for each position that self-play searched, in the order of the games and of their moves.
/// Each is seen by its mover, and has the targets that Cairn would train on.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SelfPlayed {
    /// The [cells](Game::encode) of one position after another.
    pub cells: Vec<i16>,
    /// For each position, whether each move of the game is legal.
    pub legal: Vec<bool>,
    /// For each position, the search's chance for each move of the game.
    pub policy: Vec<f32>,
    /// The chance of a win less the chance of a loss.
    pub value: Vec<f32>,
    /// The chance of a draw.
    pub draw: Vec<f32>,
    /// The final lead in stones.
    pub margin: Vec<f32>,
    /// The number of the game, from 0.
    pub game: Vec<usize>,
    /// The index of the move that was played.
    pub played: Vec<usize>,
    /// How the game ended: 1 for a win, 0 for a draw and -1 for a loss.
    pub outcome: Vec<f32>,
}

/// What evaluates the leaves.
#[derive(Clone, Copy)]
pub enum Leaves<'a> {
    Kernel(&'a Kernel),
    External(&'a ExternalNetwork),
}

#[doc(hidden)]
impl SelfPlayed {
    /// Plays the games of a run's first iteration, on the thread pool.
    pub fn play<G: Game>(
        game: &G,
        config: &Config,
        leaves: Leaves<'_>,
        limits: &Limits,
    ) -> Result<Self> {
        let games = config.selfplay.games;
        let size = match leaves {
            Leaves::Kernel(_) => group_size(games),
            Leaves::External(_) if games < FEWEST_TO_SPLIT => games,
            // One half searches while the network is busy with the other.
            Leaves::External(_) => games.div_ceil(2),
        };
        let groups: Vec<Range<usize>> = groups(games, size).collect();
        let play = |numbers| Self::play_group(game, config, leaves, numbers, limits);
        let played: Vec<_> =
            groups.into_par_iter().with_max_len(1).map(play).collect::<Result<_>>()?;
        let mut all = Self::default();
        for one in played.into_iter().flat_map(BTreeMap::into_values) {
            all.cells.extend(one.cells);
            all.legal.extend(one.legal);
            all.policy.extend(one.policy);
            all.value.extend(one.value);
            all.draw.extend(one.draw);
            all.margin.extend(one.margin);
            all.game.extend(one.game);
            all.played.extend(one.played);
            all.outcome.extend(one.outcome);
        }
        Ok(all)
    }

    /// Each game by its number.
    fn play_group<G: Game>(
        game: &G,
        config: &Config,
        leaves: Leaves<'_>,
        numbers: Range<usize>,
        limits: &Limits,
    ) -> Result<BTreeMap<usize, Self>> {
        let (layout, held_out) = (game.layout(), HeldOut::of(game, config));
        let episodes = numbers.map(|number| Episode::new(game, config, 1, number));
        let mut finished = BTreeMap::new();
        let finish = |episode: &Episode<G>| {
            finished.insert(episode.number, Self::of_episode(episode, &layout, held_out));
        };
        match leaves {
            Leaves::Kernel(kernel) => {
                let mut evaluator = kernel.evaluator();
                let evaluate = |batch: &mut Batch| -> Result<()> {
                    batch.evaluate(&mut evaluator);
                    Ok(())
                };
                play_episodes(
                    game,
                    episodes,
                    in_flight(config, layout.moves),
                    limits,
                    evaluate,
                    finish,
                )?;
            }
            Leaves::External(network) => {
                let in_flight = network.searches_at_once(config.search.simulations);
                let evaluate = |batch: &mut Batch| network.evaluate(batch);
                play_episodes(game, episodes, in_flight, limits, evaluate, finish)?;
            }
        }
        Ok(finished)
    }

    fn of_episode<G: Game>(
        episode: &Episode<G>,
        layout: &Layout,
        held_out: Option<HeldOut>,
    ) -> Self {
        let mut games = Games::none(layout.cells.len());
        episode.finish(None, &mut games);
        let (samples, position) = (games.samples, episode.position());
        let (game, mut rows) = (position.game(), Self::default());
        let ending = position.ending().expect("the game is over");
        // The samples begin with the last move.
        for index in (0..samples.len()).rev() {
            let ply = position.plies() - 1 - index;
            let state = &position.states()[ply];
            if held_out.is_some_and(|held_out| held_out.contains(game, state)) {
                continue;
            }
            let start = rows.legal.len();
            rows.legal.resize(start + layout.moves, false);
            rows.policy.resize(start + layout.moves, 0.0);
            // Stored shares are rounded, and so add up to only about 1.
            let total: f32 = samples.policy(index).sum();
            for (mv, share) in samples.inputs().moves(index).iter().zip(samples.policy(index)) {
                rows.legal[start + mv.index()] = true;
                rows.policy[start + mv.index()] = share / total;
            }
            let estimate = samples.estimate(index).plus_stones(game.lead(state));
            rows.cells.extend_from_slice(samples.inputs().cells(index));
            rows.value.push(estimate.value);
            rows.draw.push(estimate.draw);
            rows.margin.push(estimate.margin);
            rows.game.push(episode.number);
            rows.played.push(position.played()[ply].index());
            rows.outcome.push(ending.outcome(game.mover(state)).sign() as f32);
        }
        rows
    }
}

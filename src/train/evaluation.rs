//! Measuring a checkpoint against the baselines and the optimum. None of it reaches the learner.

use std::sync::Arc;

use super::Training;
use crate::arena::{Match, OPENING_PLIES, Openings};
use crate::budget::Budget;
use crate::error::Result;
use crate::game::{Game, History};
use crate::net::Kernel;
use crate::optimum::{Sampling, Scorecard, Solving, TestSet, every_position};
use crate::oracle::OracleExt;
use crate::player::{Caps, Effort, Player};
use crate::run::{AccuracyRow, ArenaRow};
use crate::table::as_text;

/// Every run of a game meets the same openings and positions, whatever its own seed.
const SEED: u64 = 0;

pub struct Examiner<'a, G: Game> {
    training: &'a Training<'a, G>,
    opponents: Vec<Player<'a, G>>,
    openings: Vec<History<'a, G>>,
    /// Solved on first use.
    positions: Option<Positions<G>>,
}

struct Positions<G: Game> {
    /// For the network alone, and for the network with search.
    sets: [TestSet<G>; 2],
    max_stones: Option<u32>,
}

impl<'a, G: Game> Examiner<'a, G> {
    pub fn new(training: &'a Training<'a, G>) -> Result<Self> {
        let (kit, settings) = (training.kit, &training.settings.evaluation);
        let opponent = |spec: &String| Player::load(kit, spec, Effort::Steps(1));
        Ok(Self {
            training,
            opponents: settings.opponents.iter().map(opponent).collect::<Result<_>>()?,
            openings: Openings::new(&kit.game, OPENING_PLIES, SEED).draw(settings.pairs),
            positions: None,
        })
    }

    /// Whether accuracy is wanted, but no oracle can supply it. `evaluation.stones` insists.
    pub fn lacks_oracle(&self) -> bool {
        let settings = &self.training.settings.evaluation;
        settings.positions > 0 && settings.stones == 0 && !self.training.kit.oracle.is_dependable()
    }

    /// Each of the first iterations, then two to four for each doubling, up to the set interval.
    pub fn is_due(&self, iteration: u64) -> bool {
        let growing = 1 << iteration.max(2).ilog2().saturating_sub(1 + u32::from(iteration >= 32));
        iteration.is_multiple_of(self.training.settings.evaluation.interval.min(growing))
    }

    pub fn examine(
        &mut self,
        kernel: &Arc<Kernel>,
        iteration: u64,
    ) -> Result<(Vec<ArenaRow>, Vec<AccuracyRow>)> {
        Ok((self.play_opponents(kernel, iteration)?, self.measure_accuracy(kernel, iteration)?))
    }

    fn caps(&self) -> Caps {
        let nodes = Some(self.training.settings.evaluation.nodes);
        Caps { nodes, stop: Some(Arc::clone(&self.training.stop)), ..Caps::default() }
    }

    fn play_opponents(&self, kernel: &Arc<Kernel>, iteration: u64) -> Result<Vec<ArenaRow>> {
        let (kit, settings) = (self.training.kit, &self.training.settings.evaluation);
        let agent = Player::network(&kit.game, Arc::clone(kernel), settings.simulations);
        let play = |opponent: &Player<'a, G>| -> Result<ArenaRow> {
            let contest = Match {
                players: [&agent, opponent],
                openings: &self.openings,
                seed: SEED,
                caps: self.caps(),
                on_pair: &|_, _| {},
            };
            let played = contest.play(0..settings.pairs)?;
            let score = contest.score(&played);
            let (won_starts, converted) = contest.conversions(kit.oracle.as_ref(), &played).unzip();
            Ok(ArenaRow {
                iteration,
                opponent: as_text(&opponent.name),
                wins: score.wins,
                draws: score.draws,
                losses: score.losses,
                distinct_games: score.distinct_games,
                simulations: settings.simulations,
                pairs: score.pairs,
                won_starts,
                converted,
            })
        };
        self.opponents.iter().filter(|_| settings.pairs > 0).map(play).collect()
    }

    fn measure_accuracy(
        &mut self,
        kernel: &Arc<Kernel>,
        iteration: u64,
    ) -> Result<Vec<AccuracyRow>> {
        let (training, caps) = (self.training, self.caps());
        let (game, settings) = (&training.kit.game, &training.settings.evaluation);
        if settings.positions == 0 || self.lacks_oracle() {
            return Ok(Vec::new());
        }
        let Positions { sets, max_stones } =
            self.positions.get_or_insert_with(|| Positions::solve(training));
        let efforts = [0]
            .into_iter()
            .chain(Some(settings.simulations).filter(|&simulations| simulations > 0));
        let mut rows = Vec::new();
        for (simulations, set) in efforts.zip(sets.iter()) {
            let player = Player::network(game, Arc::clone(kernel), simulations);
            let Scorecard { overall, stages, seats, .. } =
                Scorecard::measure(game, set, &player, SEED, &caps)?;
            let groups = stages.into_iter().chain(seats).map(|group| (group.name, group.summary));
            rows.extend(groups.chain([(AccuracyRow::ALL.to_owned(), overall)]).map(
                |(group, summary)| AccuracyRow {
                    iteration,
                    simulations,
                    group,
                    positions: summary.positions,
                    decisive: summary.decisive,
                    unsolved: set.unsolved,
                    max_stones: *max_stones,
                    accuracy: summary.accuracy,
                    accuracy_low: summary.accuracy_low,
                    accuracy_high: summary.accuracy_high,
                    chance: summary.chance,
                    won_accuracy: summary.won_accuracy,
                    stones_lost: summary.stones_lost,
                    value_error: summary.value_error,
                    calibration_error: summary.calibration_error,
                },
            ));
        }
        Ok(rows)
    }
}

impl<G: Game> Positions<G> {
    fn solve(training: &Training<'_, G>) -> Self {
        let Training { kit, resources, settings, stop, .. } = training;
        let settings = &settings.evaluation;

        let doubtful = (!kit.oracle.is_dependable()).then(|| kit.oracle.trial_nodes());
        let budget = Budget::nodes(settings.nodes.min(doubtful.unwrap_or(u64::MAX)));
        let solving =
            Solving { budget, stop: Some(Arc::clone(stop)), on_progress: resources.on_progress };
        let stones = if settings.stones > 0 { settings.stones } else { kit.oracle.reach() };
        let max_stones = (stones < kit.game.stones_in_play(&kit.game.start())).then_some(stones);
        let set = match max_stones.is_none().then(|| every_position(kit)).flatten() {
            Some(states) => TestSet::complete(kit, &states, &solving),
            None => {
                let sampling = Sampling { count: settings.positions, stones, seed: SEED };
                TestSet::sampled(kit, sampling, &solving, resources.cache.as_deref())
            }
        };
        let thinned = set.thinned(settings.positions);
        Self { sets: [set, thinned], max_stones }
    }
}

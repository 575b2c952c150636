//! Measuring a run's models against the baselines and the optimum. None of it reaches the learner.

use cairn_core::{Game, Limits, Openings, Position, Result};
use cairn_io::as_text;
use cairn_net::Model;
use cairn_run::{AccuracyRow, ArenaRow, EvaluationConfig, Observation, Observer};
use cairn_solve::{OracleExt, Solver};

use crate::accuracy::{Evaluation, Group, Sampling, TestSet, every_position};
use crate::arena::{Match, OPENING_PLIES};
use crate::player::Player;

/// Every run of a game meets the same openings and positions, whatever its own seed.
const SEED: u64 = 0;

pub struct RunObserver<G: Game> {
    solver: Solver<G>,
    config: EvaluationConfig,
    opponents: Vec<Player<G>>,
    openings: Vec<Position<G>>,
    /// Solved on first use.
    tests: Option<Tests<G>>,
}

struct Tests<G: Game> {
    /// For the network alone, and for the network with search.
    sets: [TestSet<G>; 2],
    max_stones: Option<u32>,
}

impl<G: Game> Observer for RunObserver<G> {
    /// Each of the first iterations, then two to four for each doubling, up to the set interval.
    fn is_due(&self, iteration: u64) -> bool {
        let growing = 1 << iteration.max(2).ilog2().saturating_sub(1 + u32::from(iteration >= 32));
        iteration.is_multiple_of(self.config.interval.min(growing))
    }

    fn observe(&mut self, model: &Model, limits: &Limits) -> Result<Observation> {
        let player =
            Player::model(self.solver.game(), model, Limits::simulations(self.config.simulations))?;
        let limits = Limits::nodes(self.config.nodes).and(limits);
        let opponents = self.opponents.iter().filter(|_| self.config.pairs > 0);
        let arena =
            opponents.map(|opponent| self.play([&player, opponent], model.iteration, &limits));
        let arena = arena.collect::<Result<_>>()?;
        Ok(Observation { arena, accuracy: self.measure(&player, model.iteration, &limits)? })
    }
}

impl<G: Game> RunObserver<G> {
    /// `opponents` are those that `config` names.
    pub fn new(solver: &Solver<G>, config: &EvaluationConfig, opponents: Vec<Player<G>>) -> Self {
        let openings = Openings::new(solver.game(), OPENING_PLIES, SEED).draw(config.pairs);
        Self { solver: solver.clone(), config: config.clone(), opponents, openings, tests: None }
    }

    /// Whether accuracy is wanted, but no oracle can supply it. `evaluation.stones` insists.
    pub fn lacks_oracle(&self) -> bool {
        self.config.positions > 0
            && self.config.stones == 0
            && !self.solver.oracle().is_dependable()
    }

    fn play(&self, players: [&Player<G>; 2], iteration: u64, limits: &Limits) -> Result<ArenaRow> {
        let contest = Match {
            players,
            openings: &self.openings,
            seed: SEED,
            limits: limits.clone(),
            on_pair: &|_, _| {},
        };
        let result = contest.result(self.solver.oracle(), &contest.play(0..self.config.pairs)?);
        let mut row = ArenaRow::default();
        row.iteration = iteration;
        row.opponent = as_text(&result.b);
        row.wins = result.wins;
        row.draws = result.draws;
        row.losses = result.losses;
        row.distinct_games = result.distinct_games;
        row.simulations = self.config.simulations;
        row.pairs = result.pairs;
        row.won_starts = result.won_starts;
        row.converted = result.converted;
        Ok(row)
    }

    fn measure(
        &mut self,
        player: &Player<G>,
        iteration: u64,
        limits: &Limits,
    ) -> Result<Vec<AccuracyRow>> {
        if self.config.positions == 0 || self.lacks_oracle() {
            return Ok(Vec::new());
        }
        let tests =
            self.tests.get_or_insert_with(|| Tests::solve(&self.solver, &self.config, limits));
        let mut efforts = vec![0, self.config.simulations];
        efforts.dedup();
        let mut rows = Vec::new();
        for (simulations, set) in efforts.into_iter().zip(&tests.sets) {
            let player = player.with_simulations(simulations).expect("it has a model");
            let Evaluation { overall, stages, seats, .. } =
                Evaluation::measure(self.solver.game(), set, &player, SEED, limits)?;
            let all = Group { name: AccuracyRow::ALL.into(), summary: overall };
            for group in stages.into_iter().chain(seats).chain([all]) {
                let mut row = accuracy_row(group);
                row.iteration = iteration;
                row.simulations = simulations;
                row.unsolved = set.unsolved;
                row.max_stones = tests.max_stones;
                rows.push(row);
            }
        }
        Ok(rows)
    }
}

fn accuracy_row(Group { name, summary }: Group) -> AccuracyRow {
    let mut row = AccuracyRow::default();
    row.group = name;
    row.positions = summary.positions;
    row.decisive = summary.decisive;
    row.accuracy = summary.accuracy;
    row.accuracy_low = summary.accuracy_low;
    row.accuracy_high = summary.accuracy_high;
    row.chance = summary.chance;
    row.won_accuracy = summary.won_accuracy;
    row.stones_lost = summary.stones_lost;
    row.value_error = summary.value_error;
    row.calibration_error = summary.calibration_error;
    row
}

impl<G: Game> Tests<G> {
    fn solve(solver: &Solver<G>, config: &EvaluationConfig, limits: &Limits) -> Self {
        let game = solver.game();
        let oracle = solver.oracle();
        let doubtful =
            if oracle.is_dependable() { Limits::NONE } else { Limits::nodes(oracle.trial_nodes()) };
        let limits = limits.and(&doubtful);
        let stones = if config.stones > 0 { config.stones } else { oracle.reach() };
        let max_stones = (stones < game.stones_in_play(&game.start())).then_some(stones);
        let set = match max_stones.is_none().then(|| every_position(solver)).flatten() {
            Some(states) => TestSet::complete(solver, &states, &limits),
            None => TestSet::sampled(
                solver,
                Sampling { count: config.positions, stones, seed: SEED },
                &limits,
            ),
        };
        let thinned = set.thinned(config.positions);
        Self { sets: [set, thinned], max_stones }
    }
}

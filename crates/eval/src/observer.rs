//! Measuring a run's models against the baselines and the optimum. None of it reaches the learner.

use std::path::{Path, PathBuf};

use cairn_core::{Game, Limits, Openings, Position, Result};
use cairn_io::as_text;
use cairn_net::Model;
use cairn_run::{
    AccuracyRow, ArenaRow, Config, EvaluationConfig, HeldOut, Numbered, Observation, Observer,
    is_milestone,
};
use cairn_solve::{OracleExt, Solver};

use crate::accuracy::{Evaluation, Group, MAX_COUNT, Sampling, TestSet, every_position};
use crate::arena::{Match, OPENING_PLIES};
use crate::player::Player;

/// Every run of a game meets the same openings and positions, whatever its own seed.
const SEED: u64 = 0;

/// As a run improves, telling its models apart takes more. Test sets double whenever the
/// iterations have, from this one on, up to a multiple of their setting. So do matches with itself.
const FIRST_DOUBLING: u64 = 64;
const MOST_POSITIONS: usize = 64;
const MOST_PAIRS: usize = 8;

/// Testing more than this takes several iterations' time, and would be most of a short run.
const MANY_POSITIONS: usize = 100_000;

pub struct RunObserver<G: Game> {
    checkpoints: PathBuf,
    held_out: Option<HeldOut>,
    solver: Solver<G>,
    config: EvaluationConfig,
    opponents: Vec<Player<G>>,
    openings: Vec<Position<G>>,
    has_many_positions: bool,
    /// Solved on first use, and again whenever they double.
    tests: Option<Tests<G>>,
}

struct Tests<G: Game> {
    set: TestSet<G>,
    max_stones: Option<u32>,
    /// The positions that were asked for, unless more would not be drawn.
    count: Option<usize>,
}

impl<G: Game> Observer for RunObserver<G> {
    /// Each of the first iterations, then two to four for each doubling, up to the set interval.
    /// With many positions to test, one for each doubling.
    fn is_due(&self, iteration: u64) -> bool {
        let halvings = if self.has_many_positions { 0 } else { 1 + u32::from(iteration >= 32) };
        let growing = 1 << iteration.max(2).ilog2().saturating_sub(halvings);
        is_milestone(iteration) || iteration.is_multiple_of(self.config.interval.min(growing))
    }

    fn observe(&mut self, model: &Model, limits: &Limits) -> Result<Observation> {
        let player =
            Player::model(self.solver.game(), model, Limits::simulations(self.config.simulations))?;
        let limits = Limits::nodes(self.config.nodes).and(limits);
        let opponents = self.opponents.iter().filter(|_| self.config.pairs > 0);

        let arena = opponents.map(|opponent| {
            self.play(
                [&player, opponent],
                &self.openings,
                self.config.pairs,
                model.iteration,
                &limits,
            )
        });
        let mut arena: Vec<ArenaRow> = arena.collect::<Result<_>>()?;
        if let Some(rival) = self.rival(model.iteration) {
            let pairs = self.config.pairs * multiple(model.iteration).min(MOST_PAIRS);
            let openings = Openings::new(self.solver.game(), OPENING_PLIES, SEED).draw(pairs);
            arena.push(self.play([&player, &rival], &openings, pairs, model.iteration, &limits)?);
        }
        Ok(Observation { arena, accuracy: self.measure(&player, model.iteration, &limits)? })
    }
}

impl<G: Game> RunObserver<G> {
    /// `opponents` are those that `config` names.
    pub fn new(solver: &Solver<G>, config: &Config, opponents: Vec<Player<G>>, run: &Path) -> Self {
        let held_out = HeldOut::of(solver.game(), config);
        let config = &config.evaluation;
        let openings = Openings::new(solver.game(), OPENING_PLIES, SEED).draw(config.pairs);
        let has_many_positions = config.positions > 0
            && solver.game().layout().heap_moves.is_some()
            && every_position(solver).is_some_and(|all| all.len() > MANY_POSITIONS);
        Self {
            held_out,
            checkpoints: run.join("checkpoints"),
            solver: solver.clone(),
            config: config.clone(),
            opponents,
            openings,
            has_many_positions,
            tests: None,
        }
    }

    /// Whether accuracy is wanted, but no oracle can supply it. `evaluation.stones` insists.
    pub fn lacks_oracle(&self) -> bool {
        self.config.positions > 0
            && self.config.stones == 0
            && !self.solver.oracle().is_dependable()
    }

    /// The run's own model at the last milestone before half of `iteration`, or the one kept before it.
    fn rival(&self, iteration: u64) -> Option<Player<G>> {
        (iteration > 0 && self.config.pairs > 0).then_some(())?;
        let milestone = (iteration / 2).checked_ilog2().map_or(0, |doublings| 1 << doublings);
        let saved = Numbered::MODEL.iterations(&self.checkpoints).into_iter().rev();
        saved.filter(|&earlier| earlier <= milestone).find_map(|earlier| {
            let model = Model::load(Numbered::MODEL.path(&self.checkpoints, earlier)).ok()?;
            let player = Player::model(
                self.solver.game(),
                &model,
                Limits::simulations(self.config.simulations),
            );
            Some(player.ok()?.named(format!("{}{earlier}", ArenaRow::EARLIER)))
        })
    }

    fn play(
        &self,
        players: [&Player<G>; 2],
        openings: &[Position<G>],
        pairs: usize,
        iteration: u64,
        limits: &Limits,
    ) -> Result<ArenaRow> {
        let contest =
            Match { players, openings, seed: SEED, limits: limits.clone(), on_pair: &|_, _| {} };
        let result = contest.result(self.solver.oracle(), &contest.play(0..pairs)?);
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
        let count = (self.config.positions * multiple(iteration)).min(MAX_COUNT);
        self.tests.take_if(|tests| tests.count.is_some_and(|drawn| drawn != count));
        let tests = self
            .tests
            .get_or_insert_with(|| Tests::solve(&self.solver, &self.config, count, limits));
        let sets = [&tests.set, &tests.set.thinned(count)];
        let mut efforts = vec![0, self.config.simulations];
        efforts.dedup();
        let mut rows = Vec::new();
        for (simulations, set) in efforts.into_iter().zip(sets) {
            let player = player.with_simulations(simulations).expect("it has a model");
            let Evaluation { overall, stages, seats, held_out, .. } =
                Evaluation::measure(&self.solver, set, &player, self.held_out, SEED, 0, limits)?;
            let all = Group { name: AccuracyRow::ALL.into(), summary: overall };
            for group in stages.into_iter().chain(seats).chain(held_out).chain([all]) {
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

fn multiple(iteration: u64) -> usize {
    let doublings =
        (iteration / FIRST_DOUBLING).checked_ilog2().map_or(0, |doublings| doublings + 1);
    1 << doublings.min(MOST_POSITIONS.ilog2())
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
    fn solve(solver: &Solver<G>, config: &EvaluationConfig, count: usize, limits: &Limits) -> Self {
        let game = solver.game();
        if config.stones == 0
            && let Some(set) = TestSet::shipped(game)
        {
            return Self { set, max_stones: None, count: None };
        }
        let oracle = solver.oracle();
        let doubtful =
            if oracle.is_dependable() { Limits::NONE } else { Limits::nodes(oracle.trial_nodes()) };
        let limits = limits.and(&doubtful);
        let stones = if config.stones > 0 { config.stones } else { oracle.reach() };
        let max_stones = (stones < game.stones_in_play(&game.start())).then_some(stones);
        if max_stones.is_none()
            && let Some(states) = every_position(solver)
        {
            return Self {
                set: TestSet::complete(solver, &states, &limits),
                max_stones,
                count: None,
            };
        }
        // At the edge of the solver's reach, a large set would take much of the night.
        let count = (config.stones == 0 && max_stones.is_none()).then_some(count);
        let sampling = Sampling {
            count: count.unwrap_or(config.positions),
            stones,
            seed: SEED,
            from_games: false,
        };
        let mut set = TestSet::sampled(solver, sampling, &limits);
        if count.is_some() {
            // A stage has one curve only if it keeps its bounds when the set doubles.
            set.stones = sampling.extent(solver);
        }
        Self { set, max_stones, count }
    }
}

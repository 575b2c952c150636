//! Measuring a run's models against the baselines and the optimum. None of it reaches the learner.

use std::path::{Path, PathBuf};

use cairn_core::{Game, Limits, Openings, Result, require};
use cairn_io::as_text;
use cairn_net::Model;
use cairn_run::{
    AccuracyRow, ArenaRow, Config, EvaluationConfig, HeldOut, Numbered, Observation, Observer,
    is_milestone,
};
use cairn_solve::{OracleExt, Solver};

use crate::accuracy::{
    Evaluation, Group, MAX_COUNT, Sampling, TestSet, every_position, listed_count,
};
use crate::arena::{Match, OPENING_PLIES};
use crate::player::Player;

/// Every run of a game meets the same openings and positions, whatever its own seed.
const SEED: u64 = 0;

/// As a run improves, telling its models apart takes more. Test sets double whenever the
/// iterations have, from this one on, up to a multiple of their setting. So do matches with itself,
/// up to a number of pairs.
const FIRST_DOUBLING: u64 = 64;
const MOST_POSITIONS: usize = 64;
const MOST_PAIRS: usize = 400;

/// Testing more than this takes several iterations' time, and would be most of a short run.
const MANY_POSITIONS: usize = 100_000;

pub struct RunObserver<G: Game> {
    checkpoints: PathBuf,
    held_out: Option<HeldOut>,
    solver: Solver<G>,
    config: EvaluationConfig,
    opponents: Vec<Player<G>>,
    has_many_positions: bool,
    /// Solved on first use, and again whenever they double.
    tests: Option<Tests<G>>,
}

struct Tests<G: Game> {
    set: TestSet<G>,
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
        let mut observation = Observation::default();
        match self.fill(&mut observation, model, &Limits::nodes(self.config.nodes).and(limits)) {
            Err(error) if !limits.is_stopped() => Err(error),
            _ => Ok(observation),
        }
    }
}

impl<G: Game> RunObserver<G> {
    /// `opponents` are those that `config` names.
    pub fn new(solver: &Solver<G>, config: &Config, opponents: Vec<Player<G>>, run: &Path) -> Self {
        let held_out = HeldOut::of(solver.game(), config);
        let config = &config.evaluation;
        let has_many_positions =
            config.positions > 0 && listed_count(solver).is_some_and(|all| all > MANY_POSITIONS);
        Self {
            held_out,
            checkpoints: run.join("checkpoints"),
            solver: solver.clone(),
            config: config.clone(),
            opponents,
            has_many_positions,
            tests: None,
        }
    }

    /// Whether accuracy is wanted, but the oracle may fail and the game has no stages to tell its
    /// endings by. `evaluation.stones` insists.
    pub fn lacks_oracle(&self) -> bool {
        let game = self.solver.game();
        self.config.positions > 0
            && self.config.stones == 0
            && game.stones_in_play(&game.start()) == 0
            && !self.solver.oracle().is_dependable()
    }

    /// Adds all the matches or none, since the quick ones are the easy ones, and then the accuracy.
    fn fill(
        &mut self,
        observation: &mut Observation,
        model: &Model,
        limits: &Limits,
    ) -> Result<()> {
        let player = self.player(model)?;
        if self.config.pairs > 0 {
            observation.arena = self.matches(&player, model.iteration, limits)?;
        }
        if self.config.positions > 0 && !self.lacks_oracle() {
            observation.accuracy = self.measure(&player, model.iteration, limits)?;
        }
        Ok(())
    }

    fn player(&self, model: &Model) -> Result<Player<G>> {
        Player::model(self.solver.game(), model, Limits::simulations(self.config.simulations))
    }

    fn matches(
        &self,
        player: &Player<G>,
        iteration: u64,
        limits: &Limits,
    ) -> Result<Vec<ArenaRow>> {
        let mut rows = Vec::new();
        for opponent in &self.opponents {
            rows.push(self.play([player, opponent], self.config.pairs, iteration, limits)?);
        }
        if iteration == 0 {
            return Ok(rows);
        }
        // The last model to be evaluated is the nearest in strength, so that match says most. One
        // from half as far into the run keeps small errors from adding up along that chain.
        let half = iteration / 2;
        let distant = self.earlier(if half == 0 { 0 } else { 1 << half.ilog2() });
        if let Some(previous) = self.earlier(iteration - 1)
            && distant.as_ref().is_none_or(|distant| distant.name() != previous.name())
        {
            rows.push(self.play([player, &previous], self.config.pairs, iteration, limits)?);
        }
        if let Some(distant) = distant {
            let least = self.config.pairs;
            let pairs = (least * multiple(iteration)).min(MOST_PAIRS).max(least);
            rows.push(self.play([player, &distant], pairs, iteration, limits)?);
        }
        Ok(rows)
    }

    /// The run's own model of this iteration, or else the last one kept before it.
    fn earlier(&self, iteration: u64) -> Option<Player<G>> {
        for saved in Numbered::MODEL.iterations(&self.checkpoints).into_iter().rev() {
            if saved <= iteration
                && let Ok(model) = Model::load(Numbered::MODEL.path(&self.checkpoints, saved))
                && let Ok(player) = self.player(&model)
            {
                return Some(player.named(format!("{}{saved}", ArenaRow::EARLIER)));
            }
        }
        None
    }

    fn play(
        &self,
        players: [&Player<G>; 2],
        pairs: usize,
        iteration: u64,
        limits: &Limits,
    ) -> Result<ArenaRow> {
        let openings = &Openings::new(self.solver.game(), OPENING_PLIES, SEED).draw(pairs);
        let contest =
            Match { players, openings, seed: SEED, limits: limits.clone(), on_pair: &|_, _| {} };
        let result = contest.result(self.solver.oracle(), &contest.play(0..pairs)?);
        check_not_stopped(limits)?;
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
        let count = (self.config.positions * multiple(iteration)).min(MAX_COUNT);
        let tests = match self.tests.take() {
            Some(tests) if tests.count.is_none_or(|drawn| drawn == count) => tests,
            _ => {
                let tests = Tests::solve(&self.solver, &self.config, count, limits);
                check_not_stopped(limits)?;
                if tests.set.cases.is_empty() {
                    let notice =
                        "Not even the last stage was solved, so this run charts no accuracy.";
                    self.solver.config().progress.notice(notice);
                }
                tests
            }
        };
        let tests = self.tests.insert(tests);
        let sets = [&tests.set, &tests.set.thinned(count)];
        let mut efforts = vec![0, self.config.simulations];
        efforts.dedup();
        let mut rows = Vec::new();
        for (simulations, set) in efforts.into_iter().zip(sets) {
            let player = player.with_simulations(simulations).expect("it has a model");
            let Evaluation { overall, stages, seats, held_out, move_share, .. } =
                Evaluation::measure(&self.solver, set, &player, self.held_out, SEED, 0, limits)?;
            let all = Group { name: AccuracyRow::ALL.into(), move_share, summary: overall };
            for group in stages.into_iter().chain(seats).chain(held_out).chain([all]) {
                let mut row = accuracy_row(group);
                row.iteration = iteration;
                row.simulations = simulations;
                row.unsolved = set.unsolved;
                row.undecided = set.undecided;
                row.max_stones = set.max_stones;
                rows.push(row);
            }
        }
        Ok(rows)
    }
}

/// The solver leaves positions unsolved when it is stopped, and does not fail.
fn check_not_stopped(limits: &Limits) -> Result<()> {
    require!(!limits.is_stopped(), Stopped: "the evaluation was stopped");
    Ok(())
}

fn multiple(iteration: u64) -> usize {
    if iteration < FIRST_DOUBLING {
        return 1;
    }
    let doublings = (iteration / FIRST_DOUBLING).ilog2() + 1;
    1 << doublings.min(MOST_POSITIONS.ilog2())
}

fn accuracy_row(Group { name, move_share, summary }: Group) -> AccuracyRow {
    let mut row = AccuracyRow::default();
    row.group = name;
    row.move_share = move_share;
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
            return Self { set, count: None };
        }
        let oracle = solver.oracle();
        let doubtful =
            if oracle.is_dependable() { Limits::NONE } else { Limits::nodes(oracle.trial_nodes()) };
        let limits = limits.and(&doubtful);
        let mut sampling = Sampling {
            count: config.positions,
            stones: config.stones,
            seed: SEED,
            from_games: false,
        };
        if config.stones == 0 {
            sampling =
                Sampling { stones: oracle.reach(), ..sampling }.within_reach(solver, &limits);
        }
        let is_whole = sampling.stones >= game.stones_in_play(&game.start());
        if is_whole && let Some(states) = every_position(solver) {
            return Self { set: TestSet::complete(solver, &states, &limits), count: None };
        }
        // At the edge of the solver's reach, a large set would take much of the night.
        let count = (config.stones == 0 && is_whole && oracle.is_dependable()).then_some(count);
        sampling.count = count.unwrap_or(config.positions);
        let mut set = TestSet::sampled(solver, sampling, &limits);
        if count.is_some() {
            // A stage has one curve only if it keeps its bounds when the set doubles.
            set.stones = sampling.extent(solver);
        }
        Self { set, count }
    }
}

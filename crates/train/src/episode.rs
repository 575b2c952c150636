//! One game of self-play, from its first position to its samples.

use std::ops::Range;

use cairn_core::{Game, Move, Position, Purpose, Stream};
use cairn_run::{Config, HeldOut, SelfPlayConfig};
use cairn_search::{Estimate, Inference, Mcts};

use crate::games::{Games, SelfPlayStats};
use crate::samples::MoveTarget;

/// What the search made of one position of a game.
struct Step {
    ply: usize,
    targets: Range<usize>,
    estimate: Estimate,
    /// Whether the game went on with the search's best move.
    followed: bool,
}

/// One game in flight.
pub struct Episode<G: Game> {
    pub number: usize,
    config: SelfPlayConfig,
    position: Position<G>,
    search: Mcts<G>,
    random: Stream,
    searching: bool,
    steps: Vec<Step>,
    /// For the legal moves of every step.
    targets: Vec<MoveTarget>,
    /// Working memory.
    policy: Vec<f32>,
}

impl<G: Game> Episode<G> {
    /// Game `number` of an iteration.
    pub fn new(game: &G, config: &Config, iteration: u64, number: usize) -> Self {
        let mut random = Stream::new(config.seed, Purpose::SelfPlay, &[iteration, number as u64]);
        let position = opening(game, &config.selfplay, &mut random);
        Self {
            number,
            config: config.selfplay,
            position,
            search: Mcts::new(game, config.search),
            random,
            searching: false,
            steps: Vec::new(),
            targets: Vec::new(),
            policy: Vec::new(),
        }
    }

    /// Plays on until it stands at a [`leaf`](Self::leaf) that needs evaluating. Returns false if
    /// the game is over first.
    pub fn advance(&mut self, stats: &mut SelfPlayStats) -> bool {
        loop {
            if !self.searching {
                if self.position.ending().is_some() {
                    return false;
                }
                let noise = Some(self.random.fork());
                match self.steps.last() {
                    Some(step) => self.search.begin_after(self.position.played()[step.ply], noise),
                    None => self.search.begin(noise),
                }
                self.searching = true;
            }
            if self.search.next_leaf(&mut self.position) {
                return true;
            }
            stats.simulations += u64::from(self.search.simulations());
            self.searching = false;
            let mv = self.conclude_search();
            self.position.push(mv);
        }
    }

    /// The game so far.
    pub fn position(&self) -> &Position<G> {
        &self.position
    }

    pub fn leaf(&self) -> &G::State {
        self.position.state()
    }

    pub fn expand(&mut self, inference: Inference<'_>) {
        self.search.expand(&mut self.position, inference);
    }

    fn conclude_search(&mut self) -> Move {
        let best_move = self.search.best_move();
        let mv = if self.random.unit() < self.config.random_moves {
            self.random.pick(&self.position.legal_moves())
        } else if self.position.plies() < self.config.sampled_plies {
            self.search.sample(best_move, &mut self.random)
        } else {
            best_move.mv
        };
        let greedy = self.search.greedy_move(best_move);
        self.policy.clear();
        self.search.write_policy(&mut self.policy);
        let start = self.targets.len();
        for (&share, (_, estimate)) in self.policy.iter().zip(self.search.root_moves()) {
            self.targets.push(MoveTarget { share, margin: estimate.map(|found| found.margin) });
        }
        self.steps.push(Step {
            ply: self.position.plies(),
            targets: start..self.targets.len(),
            estimate: greedy.estimate,
            followed: mv == greedy.mv,
        });
        mv
    }

    /// Turns the game into samples. Value targets are TD(lambda) over the searches' estimates,
    /// cut wherever the game left the best move, since what follows says nothing about it.
    pub fn finish(&self, held_out: Option<HeldOut>, games: &mut Games) {
        let ending = self.position.ending();
        let game = self.position.game();
        let mut owner = self.position.mover();
        let mut later = ending.map(|ending| Estimate::exact(&ending, owner));
        for step in self.steps.iter().rev() {
            let state = &self.position.states()[step.ply];
            let mover = game.mover(state);
            let share = if step.followed { self.config.lambda } else { 0.0 };
            let mut target = step.estimate;
            if let Some(later) = later {
                target = target.towards(mover.sees(owner, later), share);
            }
            later = Some(target);
            owner = mover;
            if !held_out.is_some_and(|held_out| held_out.contains(game, state)) {
                games.samples.push(game, state, &self.targets[step.targets.clone()], target);
            }
        }
        games.stats.games += 1;
        games.stats.draws += u64::from(ending.is_some_and(|ending| ending.winner().is_none()));
        games.stats.capped += u64::from(self.position.is_capped());
        games.stats.plies += self.position.plies() as u64;
    }
}

/// An unfinished position from which a new game is searched.
fn opening<G: Game>(game: &G, config: &SelfPlayConfig, random: &mut Stream) -> Position<G> {
    let is_varied = random.unit() < config.varied_starts;
    let start = if is_varied { game.varied_start(random) } else { game.start() };
    let mut position = Position::new(game, start);
    for _ in 0..random.below(config.opening_plies + 1) {
        if position.ending().is_none() {
            position.push(random.pick(&position.legal_moves()));
        }
    }
    if position.ending().is_some() {
        position.restart(game.start());
    }
    position
}

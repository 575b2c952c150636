//! Self-play: groups of games that share one batch of evaluations.
//!
//! A game is a pure function of the model, the settings, the seed, the iteration and its number,
//! so the samples are the same on any number of threads.

use std::ops::{AddAssign, Range};
use std::time::{Duration, Instant};

use cairn_core::{Ending, Game, Limits, Move, Position, Purpose, Stream};
use cairn_net::Kernel;
use cairn_run::{Config, SelfPlayConfig};
use cairn_search::{Batch, Cached, Estimate, Mcts, SearchConfig};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::samples::Samples;

/// Games in flight in one group: enough to keep the kernel's weights in the cache.
const LANES: usize = 24;
/// Games in one group, which is the unit of parallel work.
pub const GROUP_GAMES: usize = 64;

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
    /// Summed over the threads: in the network and its cache, and in all.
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
pub fn groups(games: usize) -> impl Iterator<Item = Range<usize>> {
    (0..games).step_by(GROUP_GAMES).map(move |first| first..games.min(first + GROUP_GAMES))
}

/// The groups' results as one.
pub fn merge(groups: Vec<(Samples, SelfPlayStats)>) -> Option<(Samples, SelfPlayStats)> {
    groups.into_iter().reduce(|(mut samples, mut stats), (more, count)| {
        samples.append(&more);
        stats += count;
        (samples, stats)
    })
}

/// The games of one iteration.
pub struct SelfPlay<'a, G: Game> {
    pub game: &'a G,
    pub kernel: &'a Kernel,
    pub search: SearchConfig,
    pub config: SelfPlayConfig,
    pub seed: u64,
    pub iteration: u64,
}

impl<'a, G: Game> SelfPlay<'a, G> {
    pub fn new(game: &'a G, kernel: &'a Kernel, config: &Config, iteration: u64) -> Self {
        let Config { seed, search, selfplay, .. } = *config;
        Self { game, kernel, search, config: selfplay, seed, iteration }
    }

    /// Plays every game on the thread pool. Returns `None` if it is stopped first.
    pub fn run(&self, limits: &Limits) -> Option<(Samples, SelfPlayStats)> {
        let groups: Vec<Range<usize>> = groups(self.config.games).collect();
        let played =
            groups.into_par_iter().with_max_len(1).map(|games| self.play_group(games, limits));
        merge(played.collect::<Option<_>>()?)
    }

    /// One of the [`groups`], on this thread.
    pub fn play_group(
        &self,
        mut games: Range<usize>,
        limits: &Limits,
    ) -> Option<(Samples, SelfPlayStats)> {
        let (layout, began) = (self.game.layout(), Instant::now());
        let mut evaluator = Cached::new(self.kernel.evaluator(), &layout, self.search.cache);
        let mut batch = Batch::new(self.game);
        let (mut samples, mut stats) = (Samples::new(layout.cells.len()), SelfPlayStats::default());
        let mut lanes: Vec<Lane<G>> =
            games.by_ref().take(LANES).map(|number| Lane::new(self, number)).collect();
        while !lanes.is_empty() {
            if limits.is_stopped() {
                return None;
            }
            batch.clear();
            lanes.retain_mut(|lane| {
                while let Some(ending) = lane.advance(&self.config, &mut stats) {
                    lane.finish(ending, self.config.lambda, &mut samples, &mut stats);
                    let Some(number) = games.next() else { return false };
                    *lane = Lane::new(self, number);
                }
                batch.push(self.game, lane.position.state());
                true
            });
            let evaluating = Instant::now();
            batch.evaluate(&mut evaluator);
            stats.network_time += evaluating.elapsed();
            for (index, lane) in lanes.iter_mut().enumerate() {
                lane.search.expand(&mut lane.position, batch.inference(index));
            }
        }
        stats.evaluations = evaluator.evaluations();
        (stats.multiply_adds, stats.time) = (evaluator.inner().multiply_adds, began.elapsed());
        Some((samples, stats))
    }
}

/// What the search made of one position of a game.
struct Step {
    ply: usize,
    policy: Range<usize>,
    estimate: Estimate,
    /// Whether the game went on with the search's best move.
    followed: bool,
}

/// One game in flight.
struct Lane<G: Game> {
    position: Position<G>,
    search: Mcts<G>,
    random: Stream,
    searching: bool,
    steps: Vec<Step>,
    policies: Vec<f32>,
}

impl<G: Game> Lane<G> {
    fn new(selfplay: &SelfPlay<'_, G>, number: usize) -> Self {
        let SelfPlay { game, config, seed, iteration, .. } = *selfplay;
        let mut random = Stream::new(seed, Purpose::SelfPlay, &[iteration, number as u64]);
        let varied = random.unit() < config.varied_starts;
        let start = if varied { game.varied_start(&mut random) } else { game.start() };
        let mut position = Position::new(game, start);
        for _ in 0..random.below(config.opening_plies + 1) {
            if position.ending().is_none() {
                position.push(random.pick(&position.legal_moves()));
            }
        }
        if position.ending().is_some() {
            position.restart(game.start());
        }
        let search = Mcts::new(game, selfplay.search);
        Self { position, search, random, searching: false, steps: Vec::new(), policies: Vec::new() }
    }

    /// Plays on until the position stands at a leaf that needs evaluating, or the game ends.
    fn advance(&mut self, config: &SelfPlayConfig, stats: &mut SelfPlayStats) -> Option<Ending> {
        loop {
            if !self.searching {
                if let Some(ending) = self.position.ending() {
                    return Some(ending);
                }
                let noise = Some(self.random.fork());
                match self.steps.last() {
                    Some(step) => self.search.begin_after(self.position.played()[step.ply], noise),
                    None => self.search.begin(noise),
                }
                self.searching = true;
            }
            if self.search.next_leaf(&mut self.position) {
                return None;
            }
            stats.simulations += u64::from(self.search.simulations());
            self.searching = false;
            let mv = self.conclude_search(config);
            self.position.push(mv);
        }
    }

    fn conclude_search(&mut self, config: &SelfPlayConfig) -> Move {
        let best_move = self.search.best_move();
        let mv = if self.random.unit() < config.random_moves {
            self.random.pick(&self.position.legal_moves())
        } else {
            self.search.sample(best_move, &mut self.random)
        };
        let start = self.policies.len();
        self.search.write_policy(&mut self.policies);
        self.steps.push(Step {
            ply: self.position.plies(),
            policy: start..self.policies.len(),
            estimate: best_move.estimate,
            followed: mv == best_move.mv,
        });
        mv
    }

    /// Turns the game into samples. Value targets are TD(lambda) over the searches' estimates,
    /// cut wherever the game left the best move, since what follows says nothing about it.
    fn finish(
        &self,
        ending: Ending,
        lambda: f32,
        samples: &mut Samples,
        stats: &mut SelfPlayStats,
    ) {
        let game = self.position.game();
        let mut owner = self.position.mover();
        let mut target = Estimate::exact(&ending, owner);
        for step in self.steps.iter().rev() {
            let state = &self.position.states()[step.ply];
            let mover = game.mover(state);
            let share = if step.followed { lambda } else { 0.0 };
            (target, owner) = (step.estimate.towards(mover.sees(owner, target), share), mover);
            samples.push(game, state, &self.policies[step.policy.clone()], target);
        }
        stats.games += 1;
        stats.draws += u64::from(ending.winner().is_none());
        stats.capped += u64::from(self.position.is_capped());
        stats.plies += self.position.plies() as u64;
    }
}

#[cfg(test)]
mod tests {
    use cairn_net::{Model, NetConfig};
    use cairn_search::SearchKind;
    use cairn_testkit::{Loop, kalah};

    use super::*;

    fn untrained<G: Game>(game: &G) -> Kernel {
        let net = NetConfig { width: 16, depth: 1, ..NetConfig::default() };
        Kernel::new(&Model::untrained(game, &net, 1).unwrap(), game).unwrap()
    }

    fn selfplay<'a, G: Game>(game: &'a G, kernel: &'a Kernel, games: usize) -> SelfPlay<'a, G> {
        let config = SelfPlayConfig { games, ..SelfPlayConfig::default() };
        SelfPlay { game, kernel, search: SearchConfig::default(), config, seed: 1, iteration: 1 }
    }

    #[test]
    fn the_cache_saves_evaluations_and_changes_no_sample() {
        let game = kalah("kalah:4x3");
        let kernel = untrained(&game);
        for kind in [SearchKind::Gumbel, SearchKind::Puct] {
            let [plain, tiny, large] = [0, 7, 5000].map(|cache| {
                let search = SearchConfig { kind, cache, reuse: false, ..SearchConfig::default() };
                SelfPlay { search, ..selfplay(&game, &kernel, 70) }.run(&Limits::NONE).unwrap()
            });
            assert!(plain.0 == tiny.0 && plain.0 == large.0);
            assert!(large.1.evaluations < plain.1.evaluations * 3 / 4);
        }
    }

    #[test]
    fn a_game_is_the_same_alone_and_among_others() {
        let game = kalah("kalah:4x3");
        let kernel = untrained(&game);
        let selfplay = selfplay(&game, &kernel, 30);
        let rows = |samples: Samples| -> Vec<String> {
            let row = |i| {
                format!(
                    "{:?}",
                    (
                        samples.inputs().cells(i),
                        samples.policy(i).collect::<Vec<_>>(),
                        samples.estimate(i)
                    )
                )
            };
            (0..samples.len()).map(row).collect()
        };
        let mut together = rows(selfplay.run(&Limits::NONE).unwrap().0);
        let mut alone: Vec<_> = (0..30)
            .flat_map(|n| rows(selfplay.play_group(n..n + 1, &Limits::NONE).unwrap().0))
            .collect();
        together.sort();
        alone.sort();
        assert_eq!(together, alone);
    }

    #[test]
    fn a_level_finish_is_a_draw_in_the_targets() {
        let game = kalah("kalah:1x1");
        let kernel = untrained(&game);
        let (samples, stats) = selfplay(&game, &kernel, 3).run(&Limits::NONE).unwrap();
        assert_eq!((stats.draws, samples.estimate(0).chances()), (3, [0.0, 1.0, 0.0]));
    }

    #[test]
    fn games_at_the_ply_cap_are_scored_and_counted() {
        let game = Loop { ends_on_repetition: false, ply_cap: 40 };
        let kernel = untrained(&game);
        let (_, stats) = selfplay(&game, &kernel, 5).run(&Limits::NONE).unwrap();
        assert_eq!((stats.games, stats.capped, stats.draws, stats.plies), (5, 5, 5, 200));
    }
}

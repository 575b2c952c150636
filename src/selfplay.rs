//! Self-play: groups of games that share one batch of evaluations.
//!
//! A game is a pure function of the model, the settings, the seed, the iteration and its number,
//! so the samples are the same on any number of threads.

use std::ops::{AddAssign, Range};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::evaluator::{Batch, Cached, Estimate, Samples};
use crate::game::{Ending, Game, History, Move};
use crate::net::Kernel;
use crate::search::{Search, SearchSettings};
use crate::seed::{Purpose, Stream};

/// Games in flight in one group: enough to keep the kernel's weights in the cache.
const LANES: usize = 24;
/// Games in one group, which is the unit of parallel work.
pub const GROUP_GAMES: usize = 64;

/// The `[selfplay]` settings; `docs/settings.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelfPlaySettings {
    pub games: usize,
    pub varied_starts: f32,
    pub opening_plies: usize,
    pub random_moves: f32,
    pub lambda: f32,
}

impl Default for SelfPlaySettings {
    fn default() -> Self {
        Self { games: 1024, varied_starts: 1.0, opening_plies: 8, random_moves: 0.25, lambda: 0.5 }
    }
}

/// Counts of what self-play did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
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

impl AddAssign for Tally {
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
pub fn merge(groups: Vec<(Samples, Tally)>) -> Option<(Samples, Tally)> {
    groups.into_iter().reduce(|(mut samples, mut tally), (more, count)| {
        samples.append(&more);
        tally += count;
        (samples, tally)
    })
}

/// The games of one iteration.
pub struct SelfPlay<'a, G: Game> {
    pub game: &'a G,
    pub kernel: &'a Kernel,
    pub search: SearchSettings,
    pub settings: SelfPlaySettings,
    pub seed: u64,
    pub iteration: u64,
}

impl<G: Game> SelfPlay<'_, G> {
    /// Plays every game on the thread pool. Returns `None` if `stop` is raised first.
    pub fn run(&self, stop: &AtomicBool) -> Option<(Samples, Tally)> {
        let groups: Vec<Range<usize>> = groups(self.settings.games).collect();
        let played =
            groups.into_par_iter().with_max_len(1).map(|games| self.play_group(games, stop));
        merge(played.collect::<Option<_>>()?)
    }

    /// One of the [`groups`], on this thread.
    pub fn play_group(
        &self,
        mut games: Range<usize>,
        stop: &AtomicBool,
    ) -> Option<(Samples, Tally)> {
        let (layout, began) = (self.game.layout(), Instant::now());
        let mut evaluator = Cached::new(self.kernel.evaluator(), &layout, self.search.cache);
        let mut batch = Batch::new(self.game);
        let (mut samples, mut tally) = (Samples::new(layout.cells.len()), Tally::default());
        let mut lanes: Vec<Lane<'_, G>> =
            games.by_ref().take(LANES).map(|number| Lane::new(self, number)).collect();
        while !lanes.is_empty() {
            if stop.load(Ordering::Relaxed) {
                return None;
            }
            batch.clear();
            lanes.retain_mut(|lane| {
                while let Some(ending) = lane.advance(&self.settings, &mut tally) {
                    lane.finish(ending, self.settings.lambda, &mut samples, &mut tally);
                    let Some(number) = games.next() else { return false };
                    *lane = Lane::new(self, number);
                }
                batch.push(self.game, lane.history.state());
                true
            });
            let evaluating = Instant::now();
            batch.evaluate(&mut evaluator);
            tally.network_time += evaluating.elapsed();
            for (index, lane) in lanes.iter_mut().enumerate() {
                lane.search.expand(&mut lane.history, batch.prediction(index));
            }
        }
        tally.evaluations = evaluator.evaluations();
        (tally.multiply_adds, tally.time) = (evaluator.inner().multiply_adds, began.elapsed());
        Some((samples, tally))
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
struct Lane<'g, G: Game> {
    history: History<'g, G>,
    search: Search<G>,
    random: Stream,
    searching: bool,
    steps: Vec<Step>,
    policies: Vec<f32>,
}

impl<'g, G: Game> Lane<'g, G> {
    fn new(selfplay: &SelfPlay<'g, G>, number: usize) -> Self {
        let SelfPlay { game, settings, seed, iteration, .. } = *selfplay;
        let mut random = Stream::new(seed, Purpose::SelfPlay, &[iteration, number as u64]);
        let varied = random.unit() < settings.varied_starts;
        let start = if varied { game.varied_start(&mut random) } else { game.start() };
        let mut history = History::new(game, start);
        for _ in 0..random.below(settings.opening_plies + 1) {
            if history.ending().is_none() {
                history.play(random.pick(&history.legal_moves()));
            }
        }
        if history.ending().is_some() {
            history.restart(game.start());
        }
        let search = Search::new(game, selfplay.search);
        Self { history, search, random, searching: false, steps: Vec::new(), policies: Vec::new() }
    }

    /// Plays on until the history stands at a leaf that needs evaluating, or the game ends.
    fn advance(&mut self, settings: &SelfPlaySettings, tally: &mut Tally) -> Option<Ending> {
        loop {
            if !self.searching {
                if let Some(ending) = self.history.ending() {
                    return Some(ending);
                }
                let noise = Some(self.random.fork());
                match self.steps.last() {
                    Some(step) => self.search.begin_after(self.history.played()[step.ply], noise),
                    None => self.search.begin(noise),
                }
                self.searching = true;
            }
            if self.search.next_leaf(&mut self.history) {
                return None;
            }
            tally.simulations += u64::from(self.search.simulations());
            self.searching = false;
            let mv = self.conclude_search(settings);
            self.history.play(mv);
        }
    }

    fn conclude_search(&mut self, settings: &SelfPlaySettings) -> Move {
        let verdict = self.search.verdict();
        let mv = if self.random.unit() < settings.random_moves {
            self.random.pick(&self.history.legal_moves())
        } else {
            self.search.sample(verdict, &mut self.random)
        };
        let start = self.policies.len();
        self.search.write_policy(&mut self.policies);
        self.steps.push(Step {
            ply: self.history.plies(),
            policy: start..self.policies.len(),
            estimate: verdict.estimate,
            followed: mv == verdict.best,
        });
        mv
    }

    /// Turns the game into samples. Value targets are TD(lambda) over the searches' estimates,
    /// cut wherever the game left the best move, since what follows says nothing about it.
    fn finish(&self, ending: Ending, lambda: f32, samples: &mut Samples, tally: &mut Tally) {
        let game = self.history.game();
        let mut owner = self.history.mover();
        let mut target = Estimate::exact(&ending, owner);
        for step in self.steps.iter().rev() {
            let state = &self.history.states()[step.ply];
            let mover = game.mover(state);
            let share = if step.followed { lambda } else { 0.0 };
            (target, owner) = (step.estimate.towards(mover.sees(owner, target), share), mover);
            samples.push(game, state, &self.policies[step.policy.clone()], target);
        }
        tally.games += 1;
        tally.draws += u64::from(ending.winner().is_none());
        tally.capped += u64::from(self.history.is_capped());
        tally.plies += self.history.plies() as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::SearchKind;
    use crate::testing::{Loop, kalah, untrained};

    fn selfplay<'a, G: Game>(game: &'a G, kernel: &'a Kernel, games: usize) -> SelfPlay<'a, G> {
        let settings = SelfPlaySettings { games, ..SelfPlaySettings::default() };
        SelfPlay {
            game,
            kernel,
            search: SearchSettings::default(),
            settings,
            seed: 1,
            iteration: 1,
        }
    }

    #[test]
    fn the_cache_saves_evaluations_and_changes_no_sample() {
        let game = kalah("kalah:4x3").game;
        let kernel = untrained(&game);
        for kind in [SearchKind::Gumbel, SearchKind::Puct] {
            let [plain, tiny, large] = [0, 7, 5000].map(|cache| {
                let search =
                    SearchSettings { kind, cache, reuse: false, ..SearchSettings::default() };
                SelfPlay { search, ..selfplay(&game, &kernel, 70) }
                    .run(&AtomicBool::new(false))
                    .unwrap()
            });
            assert!(plain.0 == tiny.0 && plain.0 == large.0);
            assert!(large.1.evaluations < plain.1.evaluations * 3 / 4);
        }
    }

    #[test]
    fn a_game_is_the_same_alone_and_among_others() {
        let game = kalah("kalah:4x3").game;
        let kernel = untrained(&game);
        let (selfplay, stop) = (selfplay(&game, &kernel, 30), AtomicBool::new(false));
        let rows = |samples: Samples| -> Vec<String> {
            let row = |i| {
                format!(
                    "{:?}",
                    (
                        samples.positions().cells(i),
                        samples.policy(i).collect::<Vec<_>>(),
                        samples.estimate(i)
                    )
                )
            };
            (0..samples.len()).map(row).collect()
        };
        let mut together = rows(selfplay.run(&stop).unwrap().0);
        let mut alone: Vec<_> =
            (0..30).flat_map(|n| rows(selfplay.play_group(n..n + 1, &stop).unwrap().0)).collect();
        together.sort();
        alone.sort();
        assert_eq!(together, alone);
    }

    #[test]
    fn a_level_finish_is_a_draw_in_the_targets() {
        let game = kalah("kalah:1x1").game;
        let kernel = untrained(&game);
        let (samples, tally) = selfplay(&game, &kernel, 3).run(&AtomicBool::new(false)).unwrap();
        assert_eq!((tally.draws, samples.estimate(0).chances()), (3, [0.0, 1.0, 0.0]));
    }

    #[test]
    fn games_at_the_ply_cap_are_scored_and_counted() {
        let game = Loop { ends_on_repetition: false, ply_cap: 40 };
        let kernel = untrained(&game);
        let (_, tally) = selfplay(&game, &kernel, 5).run(&AtomicBool::new(false)).unwrap();
        assert_eq!((tally.games, tally.capped, tally.draws, tally.plies), (5, 5, 5, 200));
    }
}

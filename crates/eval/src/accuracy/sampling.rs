//! Choosing the positions to measure on.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use cairn_core::{Budget, Game, GameExt, Limits, Move, Position, Purpose, Stream};
use cairn_search::Minimax;
use cairn_solve::Solver;
use rustc_hash::FxHashSet;

use super::groups::Extent;
use super::test_set::TestSet;

/// A game is measured on all its positions if an oracle lists at most this many, or a walk from
/// the start, which costs more, finds at most that many.
const MAX_LISTED: usize = 1_000_000;
const MAX_WALKED: usize = 200_000;
/// Each move of a listed position keeps its margin, so wide games list fewer.
const MAX_LISTED_MOVES: usize = 50_000_000;
/// Sampled positions come from games between minimax players of this depth, who move at random
/// this often. Sensible play keeps many of them close, and so decisive.
const DEPTH: u32 = 3;
const RANDOM_MOVES: f32 = 0.25;
/// Few such games are still open near their end. So where only endings can be solved, the player
/// who is ahead makes all the random moves, this often. It takes many games, so they are quicker.
const LEADERS_RANDOM_MOVES: f32 = 0.6;
const CLOSE_DEPTH: u32 = 2;
/// The positions that show how far back from the end an oracle solves them all.
const PILOT_COUNT: usize = 300;
/// The games that show how a game's moves are spread over its stages.
const SHARE_GAMES: usize = 300;
/// Games in a row that give no new position before sampling gives up.
const PATIENCE: usize = 200;

/// Whether the oracle can list positions, and draw them uniformly.
fn is_listed<G: Game>(solver: &Solver<G>) -> bool {
    solver.oracle().any_position(&mut Stream::new(0, Purpose::TestPositions, &[])).is_some()
}

fn most_listed<G: Game>(game: &G) -> usize {
    MAX_LISTED.min(MAX_LISTED_MOVES / game.layout().moves)
}

/// How many positions [`every_position`] lists, if the game's heaps only shrink.
pub fn listed_count<G: Game>(solver: &Solver<G>) -> Option<usize> {
    let (game, layout) = (solver.game(), solver.game().layout());
    if layout.heap_moves?.splitting_stones().is_some() || !is_listed(solver) {
        return None;
    }
    let mut heaps = vec![0; layout.cells.len()];
    game.encode(&game.start(), &mut heaps);
    let mut count: usize = 1;
    for size in heaps {
        count = count.checked_mul(size as usize + 1)?;
    }
    (count <= most_listed(game)).then_some(count)
}

/// Every unfinished position, if the game is small enough.
pub fn every_position<G: Game>(solver: &Solver<G>) -> Option<Vec<G::State>> {
    let game = solver.game();
    if is_listed(solver) {
        return solver.oracle().all_positions(most_listed(game));
    }
    let mut found = vec![game.start()];
    let mut seen: FxHashSet<G::State> = found.iter().copied().collect();
    let mut next = 0;
    while let Some(&state) = found.get(next) {
        let children = game.moves(&state).into_iter().map(|mv| game.play(&state, mv));
        found.extend(children.filter(|child| game.ending(child).is_none() && seen.insert(*child)));
        if found.len() > MAX_WALKED {
            return None;
        }
        next += 1;
    }
    Some(found)
}

/// Keeps a seeded choice of `count` items, if there are more.
pub fn keep_sample<T>(items: &mut Vec<T>, count: usize, seed: u64) {
    if items.len() <= count {
        return;
    }
    let mut random = Stream::new(seed, Purpose::TestPositions, &[]);
    for place in 0..count {
        let chosen = place + random.below(items.len() - place);
        items.swap(place, chosen);
    }
    items.truncate(count);
}

/// A seeded sample of a game's positions.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub count: usize,
    /// Only positions with at most this many stones in play.
    pub stones: u32,
    pub seed: u64,
    /// From random games, where the oracle could draw positions uniformly.
    pub from_games: bool,
}

/// Whether an oracle solves only the last moves of a game.
fn solves_only_endings<G: Game>(solver: &Solver<G>) -> bool {
    !solver.oracle().knows_margins() || !solver.oracle().is_dependable()
}

impl Sampling {
    /// With fewer stones, if the oracle may fail and a small sample shows that it does.
    pub fn within_reach<G: Game>(mut self, solver: &Solver<G>, limits: &Limits) -> Self {
        while !solver.oracle().is_dependable() && !limits.is_stopped() {
            let pilot =
                TestSet::sampled(solver, Self { count: PILOT_COUNT, seed: 0, ..self }, limits);
            match pilot.max_stones.filter(|_| !pilot.cases.is_empty()) {
                _ if pilot.unsolved == 0 => break,
                Some(stones) => self.stones = stones,
                // Too few positions have fewer stones to tell.
                None => break,
            }
        }
        self
    }

    /// Gives fewer than `count` if no more turn up, or if `budget` is stopped.
    pub fn draw<G: Game>(self, solver: &Solver<G>, budget: &Budget) -> Vec<G::State> {
        self.positions(solver, budget).take(self.count).collect()
    }

    /// The fewest and the most stones in play that a sample of any size can have.
    pub fn extent<G: Game>(self, solver: &Solver<G>) -> Extent {
        let game = solver.game();
        let most = self.stones.min(game.stones_in_play(&game.start()));
        // In games, the last few stones play themselves.
        (if is_listed(solver) && !self.from_games { 0 } else { most / 4 }, most)
    }

    /// Distinct positions, whatever the count.
    pub fn positions<G: Game>(
        self,
        solver: &Solver<G>,
        budget: &Budget,
    ) -> impl Iterator<Item = G::State> {
        let game = solver.game();
        let (fewest, most) = self.extent(solver);
        let mut random = Stream::new(self.seed, Purpose::TestPositions, &[]);
        let mut minimax = Minimax::new(DEPTH);
        let (mut seen, is_ending) = (FxHashSet::default(), solves_only_endings(solver));
        let play = if is_ending { close_game } else { noisy_game };
        let mut attempt = move || -> Option<G::State> {
            let mut candidates = match solver.oracle().any_position(&mut random) {
                _ if self.from_games => random_game(game, &mut random),
                Some(state) => vec![state],
                None => play(game, &mut minimax, &mut random),
            };
            candidates.retain(|state| {
                (fewest..=most).contains(&game.stones_in_play(state))
                    && game.ending(state).is_none()
                    && game.moves(state).len() > 1
                    && !seen.contains(state)
                    // No move matters once the stores have settled the result.
                    && !(is_ending && game.lead(state).unsigned_abs() > game.stones_in_play(state))
            });
            // One position from each game, so that they are independent and the interval holds.
            if candidates.is_empty() {
                return None;
            }
            let state = random.pick(&candidates);
            seen.insert(state);
            Some(state)
        };
        std::iter::from_fn(move || {
            (0..PATIENCE).take_while(|_| !budget.is_late()).find_map(|_| attempt())
        })
    }
}

/// How the moves of close games are spread over the stones in play. Clones share the count.
#[derive(Clone, Default)]
pub struct MoveShares(Arc<OnceLock<Vec<u32>>>);

impl MoveShares {
    /// The share of the moves that are made with between these many stones in play.
    pub fn within<G: Game>(&self, game: &G, (fewest, most): Extent) -> f64 {
        let stones = self.0.get_or_init(|| {
            let mut random = Stream::new(0, Purpose::TestPositions, &[]);
            let (mut minimax, mut stones) = (Minimax::new(DEPTH), Vec::new());
            for _ in 0..SHARE_GAMES {
                let mut states = match game.layout().heap_rule {
                    Some(_) => random_game(game, &mut random),
                    None => close_game(game, &mut minimax, &mut random),
                };
                states.pop();
                stones.extend(states.iter().map(|state| game.stones_in_play(state)));
            }
            stones
        });
        let moves = stones.iter().filter(|stones| (fewest..=most).contains(stones)).count();
        moves as f64 / stones.len().max(1) as f64
    }
}

fn game_of<G: Game>(game: &G, mut choose: impl FnMut(&Position<G>) -> Move) -> Vec<G::State> {
    let mut position = Position::start(game);
    while position.ending().is_none() {
        position.push(choose(&position));
    }
    position.states().to_vec()
}

fn random_game<G: Game>(game: &G, random: &mut Stream) -> Vec<G::State> {
    game_of(game, |position| random.pick(&position.legal_moves()))
}

fn noisy_game<G: Game>(game: &G, minimax: &mut Minimax<G>, random: &mut Stream) -> Vec<G::State> {
    game_of(game, |position| match random.unit() < RANDOM_MOVES {
        true => random.pick(&position.legal_moves()),
        false => minimax.search(position, DEPTH, Limits::nodes(100_000).start()).best,
    })
}

fn close_game<G: Game>(game: &G, minimax: &mut Minimax<G>, random: &mut Stream) -> Vec<G::State> {
    game_of(game, |position| {
        let chance = match game.advantage(position.state()).cmp(&0) {
            Ordering::Less => 0.0,
            Ordering::Equal => RANDOM_MOVES,
            Ordering::Greater => LEADERS_RANDOM_MOVES,
        };
        match random.unit() < chance {
            true => random.pick(&position.legal_moves()),
            false => minimax.search(position, CLOSE_DEPTH, Limits::nodes(100_000).start()).best,
        }
    })
}

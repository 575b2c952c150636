//! Choosing the positions to measure on.

use cairn_core::{Budget, Game, GameExt, Limits, Position, Purpose, Stream};
use cairn_search::Minimax;
use cairn_solve::Solver;
use rustc_hash::FxHashSet;

use super::groups::Extent;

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

impl Sampling {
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
        let mut seen = FxHashSet::default();
        let mut attempt = move || -> Option<G::State> {
            let mut candidates = match solver.oracle().any_position(&mut random) {
                _ if self.from_games => noisy_game(game, None, &mut random),
                Some(state) => vec![state],
                None => noisy_game(game, Some(&mut minimax), &mut random),
            };
            candidates.retain(|state| {
                (fewest..=most).contains(&game.stones_in_play(state))
                    && game.ending(state).is_none()
                    && game.moves(state).len() > 1
                    && !seen.contains(state)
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

fn noisy_game<G: Game>(
    game: &G,
    mut minimax: Option<&mut Minimax<G>>,
    random: &mut Stream,
) -> Vec<G::State> {
    let mut position = Position::start(game);
    while position.ending().is_none() {
        if let Some(minimax) = &mut minimax
            && random.unit() >= RANDOM_MOVES
        {
            position.push(minimax.search(&position, DEPTH, Limits::nodes(100_000).start()).best);
        } else {
            position.push(random.pick(&position.legal_moves()));
        }
    }
    position.states().to_vec()
}

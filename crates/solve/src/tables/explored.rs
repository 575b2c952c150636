//! Endgame tables for any game that ends on repetition: all the positions that can follow some.

use cairn_core::{Budget, DEFAULT_PLY_CAP, Game, GameExt, Position};
use rustc_hash::FxHashMap;

use super::guarantees::{Guarantees, Packing};
use super::ranking::MOST_STONES;
use super::retrograde::{Cycles, Graph, MOST_MOVES, Successor, analyse};
use crate::layer_cache::on_threads_of_its_own;
use crate::oracle::Bounds;

/// These take a few seconds.
const MOST_POSITIONS: usize = 600_000;

/// The positions that one exploration found. Play that leaves them never comes back.
#[derive(Default)]
struct Region {
    vertices: Vec<Vertex>,
    widest: i32,
}

#[derive(Default)]
struct Vertex {
    /// The best of the moves that leave the region.
    exit: Option<Bounds>,
    /// The other moves from it and to it, each with whether the mover stays the same.
    next: Vec<(u32, bool)>,
    previous: Vec<(u32, bool)>,
    if_repeated: i32,
}

impl Graph for Region {
    fn positions(&self) -> usize {
        self.vertices.len()
    }

    fn widest(&self) -> i32 {
        self.widest
    }

    fn successors(&self, position: usize, mut found: impl FnMut(Successor)) {
        let Vertex { exit, next, .. } = &self.vertices[position];
        if let Some(exit) = *exit {
            found(Successor::Exit(exit));
        }
        for &(position, again) in next {
            found(Successor::Within { position: position as usize, again });
        }
    }

    fn predecessors(&self, position: usize, mut found: impl FnMut(usize, bool)) {
        for &(position, again) in &self.vertices[position].previous {
            found(position as usize, again);
        }
    }

    fn if_repeated(&self, position: usize) -> i32 {
        self.vertices[position].if_repeated
    }
}

pub struct Explored<G: Game> {
    /// Each position's region, and its number there.
    places: FxHashMap<G::State, (u32, u32)>,
    regions: Vec<(Region, Guarantees)>,
    capacity: usize,
    /// The fewest stones in play from which too many positions have followed.
    too_many: u32,
}

impl<G: Game> Explored<G> {
    pub fn new(memory_bytes: u64) -> Self {
        // Hash tables and lists that are growing hold each item more than once.
        let bytes = 3 * size_of::<G::State>() + 2 * size_of::<Vertex>();
        let capacity = (memory_bytes as usize / bytes).min(MOST_POSITIONS);
        Self { places: FxHashMap::default(), regions: Vec::new(), capacity, too_many: u32::MAX }
    }

    /// Whether it holds a position, unless exploring might change that.
    pub fn holds(&self, game: &G, state: &G::State) -> Option<bool> {
        let holds = self.places.contains_key(state);
        (holds || game.stones_in_play(state) >= self.too_many).then_some(holds)
    }

    /// Solves all that can follow an unfinished position, unless that is too much.
    pub fn explore(&mut self, game: &G, state: G::State, budget: &Budget) -> bool {
        if let Some(holds) = self.holds(game, &state) {
            return holds;
        }
        let solve = |region: Region| -> Option<(Region, Guarantees)> {
            let go_on = |_| !budget.is_late();
            let entries = on_threads_of_its_own(|| analyse(&region, Cycles::Repeat, &go_on))?;
            let packing = Packing::new(region.widest);
            Some((region, Guarantees { packing, entries }))
        };
        if let Some(solved) = self.region(game, state, budget).and_then(solve) {
            self.regions.push(solved);
            return true;
        }
        self.places.retain(|_, (region, _)| (*region as usize) < self.regions.len());
        if !budget.is_late() {
            self.too_many = game.stones_in_play(&state);
        }
        false
    }

    fn region(&mut self, game: &G, root: G::State, budget: &Budget) -> Option<Region> {
        let own = self.regions.len() as u32;
        let (mut region, mut states) = (Region::default(), vec![root]);
        self.places.insert(root, (own, 0));
        while let Some(&state) = states.get(region.vertices.len()) {
            let (mover, moves) = (game.mover(&state), game.moves(&state));
            if moves.len() > MOST_MOVES || self.places.len() > self.capacity || budget.is_late() {
                return None;
            }
            let if_repeated = game.adjudicate(&state).margin(mover);
            let mut vertex = Vertex { if_repeated, ..Vertex::default() };
            for next in moves.into_iter().map(|mv| game.play(&state, mv)) {
                let exit = if let Some(ending) = game.ending(&next) {
                    Bounds::exactly(ending.margin(mover))
                } else {
                    let (home, number) = *self.places.entry(next).or_insert_with(|| {
                        states.push(next);
                        (own, states.len() as u32 - 1)
                    });
                    let Some((other, guarantees)) = self.regions.get(home as usize) else {
                        vertex.next.push((number, game.mover(&next) == mover));
                        continue;
                    };
                    let number = number as usize;
                    let bounds = guarantees.fresh(number, || other.if_repeated(number));
                    mover.sees(game.mover(&next), bounds)
                };
                vertex.exit = Some(exit.or_better(vertex.exit.unwrap_or(exit)));
            }
            let Bounds { lower, upper } = vertex.exit.unwrap_or(Bounds::exactly(0));
            region.widest = region.widest.max(if_repeated.abs()).max(-lower).max(upper);
            region.vertices.push(vertex);
        }
        for number in 0..region.vertices.len() {
            for (next, again) in region.vertices[number].next.clone() {
                region.vertices[next as usize].previous.push((number as u32, again));
            }
        }
        (region.widest <= MOST_STONES as i32).then_some(region)
    }

    /// The mover's margin, with the history allowed for.
    pub fn known(&self, position: &Position<G>, patience: usize) -> Option<Bounds> {
        let game = position.game();
        let &(home, number) = self.places.get(position.state())?;
        let (region, guarantees) = &self.regions[home as usize];
        // No position comes twice, so a game is no longer than there are positions. Beyond that
        // the ply cap is left out only if it is a mere safeguard, and far off.
        let (plies, cap) = (position.plies(), game.ply_cap());
        if plies + self.places.len() >= cap && (cap < DEFAULT_PLY_CAP || plies > cap / 4) {
            return None;
        }
        let mut earlier = Vec::new();
        for state in position.recurrable() {
            if let Some(&(_, number)) = self.places.get(state).filter(|place| place.0 == home) {
                earlier.push((number as usize, game.mover(state) == position.mover()));
            }
        }
        Some(guarantees.after(region, number as usize, &earlier, patience))
    }
}

//! The moves that the network must make: a walk of the strategy that the search has found.
//!
//! The search also corrects moves that lie below a move that failed. This walk meets none of those.

use std::collections::hash_map::Entry;

use cairn_core::{Game, GameExt, Limits, Move, Position, Result, argmax, require};
use cairn_net::Kernel;
use cairn_search::Estimate;
use cairn_walk::{Advice, Adviser, Answer, Book, Goal, Key, Walk};
use rustc_hash::FxHashMap;

use super::search::{Task, hope, infer};
use crate::samples::{MoveTarget, Samples};

/// Where the network gives the goal more than this chance, nearly any move holds. Such positions
/// are most of a strategy, and holding the network to them would leave it no room to learn.
const CERTAIN: f32 = 0.997;
/// With a book of fewer moves there is room for those too. A network that then takes in every
/// lesson plays the strategy exactly, and the next round is the last.
const FEW: usize = 200;
/// What a lesson takes besides its sample, while the map grows.
const MAP_BYTES: usize = 80;

struct Lesson {
    /// Lower is more urgent.
    rank: (i32, bool),
    plies: u32,
    /// Its place among the samples.
    place: u32,
}

pub struct Lessons<'a, G: Game> {
    game: &'a G,
    kernel: &'a Kernel,
    book: Book,
    memory_bytes: usize,
    /// Each has its move as the whole policy, and the network's own estimate as the result.
    samples: Samples,
    /// For all that the policy sees of a position, its most urgent lesson.
    by_input: FxHashMap<Key, Lesson>,
    /// The network's positions in the strategy, and those where it has another move.
    pub positions: u64,
    pub corrections: u64,
}

impl<'a, G: Game> Lessons<'a, G> {
    pub fn new(game: &'a G, kernel: &'a Kernel, book: Book, memory_bytes: u64) -> Self {
        Self {
            game,
            kernel,
            book,
            memory_bytes: memory_bytes as usize,
            samples: Samples::new(game.layout().cells.len()),
            by_input: FxHashMap::default(),
            positions: 0,
            corrections: 0,
        }
    }

    /// Plays the book's move, or else the network's, against every defence.
    pub fn collect(&mut self, mut walk: Walk, goals: &[Task<'_, G>]) -> Result<()> {
        for &(opening, goal) in goals {
            let answer = walk.ask(opening, goal, &mut Teacher { lessons: self, goal })?;
            require!(
                !matches!(answer, Some(Answer::Fails(_))),
                Internal: "a strategy that held once has failed, so the rules do not always play \
                    alike"
            );
        }
        Ok(())
    }

    /// The lessons, with those nearest the start first.
    pub fn into_samples(self) -> Samples {
        let mut lessons: Vec<Lesson> = self.by_input.into_values().collect();
        lessons.sort_unstable_by_key(|lesson| (lesson.plies, lesson.place));
        let mut kept = Samples::new(self.samples.inputs().width());
        for lesson in lessons {
            kept.push_from(&self.samples, lesson.place as usize);
        }
        kept
    }

    fn add(&mut self, position: &Position<G>, goal: Goal, found: &Found) {
        self.positions += 1;
        self.corrections += u64::from(found.is_correction);
        // Half of the memory is for corrections alone. A later round sees to what is left out.
        let bytes = 3 * self.samples.bytes() + MAP_BYTES * self.by_input.len();
        let room = if found.is_correction { self.memory_bytes } else { self.memory_bytes / 2 };
        let is_needed = found.is_correction || found.hope <= CERTAIN || self.book.len() < FEW;
        if bytes > room || !is_needed {
            return;
        }
        // A policy that is blind to the stores needs the move that holds with the least lead.
        let rank = (self.game.lead(position.state()) - goal.margin, !found.is_correction);
        let lesson =
            Lesson { rank, plies: position.plies() as u32, place: self.samples.len() as u32 };
        match self.by_input.entry(found.input) {
            Entry::Occupied(known) if known.get().rank <= rank => return,
            entry => _ = entry.insert_entry(lesson),
        }
        let target = |place| MoveTarget { share: f32::from(place == found.place), margin: None };
        let targets: Vec<MoveTarget> = (0..found.moves).map(target).collect();
        self.samples.push(self.game, position.state(), &targets, found.estimate);
    }
}

/// The strategy's move in a position, and what the network makes of it.
struct Found {
    mv: Move,
    place: usize,
    moves: usize,
    is_correction: bool,
    hope: f32,
    estimate: Estimate,
    input: Key,
}

struct Teacher<'a, 'k, G: Game> {
    lessons: &'a mut Lessons<'k, G>,
    goal: Goal,
}

impl<G: Game> Adviser<G> for Teacher<'_, '_, G> {
    fn advise(&mut self, positions: &[Position<G>], _: &Limits) -> Result<Vec<Option<Advice>>> {
        let Lessons { game, kernel, book, samples, .. } = &*self.lessons;
        let found = infer(kernel, positions, |position, inference| {
            let own = argmax(inference.logits);
            let booked = book.get(&Key::of_position(position, self.goal));
            let place = inference.moves.iter().position(|mv| Some(mv) == booked).unwrap_or(own);
            let mut cells = vec![0; samples.inputs().width()];
            game.encode(position.state(), &mut cells);
            if let Some(cell) = kernel.unseen_cell() {
                cells[cell] = 0;
            }
            Found {
                mv: inference.moves[place],
                place,
                moves: inference.moves.len(),
                is_correction: place != own,
                hope: hope(self.goal, position, inference.estimate),
                estimate: inference.estimate,
                input: Key::of(&cells),
            }
        });
        let mut advice = Vec::new();
        for (position, found) in positions.iter().zip(found) {
            self.lessons.add(position, self.goal, &found);
            advice.push(Some(Advice::Try { moves: vec![found.mv], is_sure: true }));
        }
        Ok(advice)
    }
}

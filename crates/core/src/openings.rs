//! Seeded, distinct openings. Deterministic players get all their variety from these.

use rustc_hash::FxHashSet;

use crate::game::Game;
use crate::position::Position;
use crate::seed::{Purpose, Stream};

/// Draws in a row that find nothing new before openings get a ply longer.
const PATIENCE: usize = 40;
/// Plies that openings may grow by.
const MAX_EXTRA_PLIES: usize = 40;

/// Random lines from the start that reach distinct, unfinished positions.
pub struct Openings<G: Game> {
    game: G,
    random: Stream,
    seen: FxHashSet<G::State>,
    /// The lengths still to try: the one asked for, then longer ones, then shorter.
    lengths: Vec<usize>,
}

impl<G: Game> Openings<G> {
    /// Yields at least one opening, even if it is the start itself.
    pub fn new(game: &G, plies: usize, seed: u64) -> Self {
        // Asking for no opening means the start position and nothing else.
        let extra = if plies == 0 { 0 } else { MAX_EXTRA_PLIES };
        let lengths = (0..plies).chain((plies..=plies + extra).rev()).collect();
        Self {
            game: game.clone(),
            random: Stream::new(seed, Purpose::Openings, &[]),
            seen: FxHashSet::default(),
            lengths,
        }
    }

    /// Up to `count` openings, of one length if they can be: a game from a short opening may pass
    /// through a longer one, and then the two are the same game.
    pub fn draw(self, count: usize) -> Vec<Position<G>> {
        let of_one_length = |&plies: &usize| -> Option<Vec<Position<G>>> {
            let openings = Self {
                lengths: vec![plies],
                random: self.random.clone(),
                seen: FxHashSet::default(),
                game: self.game.clone(),
            };
            Some(openings.take(count).collect::<Vec<_>>()).filter(|found| found.len() == count)
        };
        let found = self.lengths.iter().rev().find_map(of_one_length);
        found.unwrap_or_else(|| self.take(count).collect())
    }
}

impl<G: Game> Iterator for Openings<G> {
    type Item = Position<G>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(&plies) = self.lengths.last() {
            for _ in 0..PATIENCE {
                let mut position = Position::start(&self.game);
                while position.plies() < plies && position.ending().is_none() {
                    position.push(self.random.pick(&position.legal_moves()));
                }
                if position.ending().is_none() && self.seen.insert(*position.state()) {
                    return Some(position);
                }
            }
            self.lengths.pop();
        }
        None
    }
}

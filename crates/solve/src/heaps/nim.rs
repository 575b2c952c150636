//! Bouton's solution of Nim (1901), and its extension to subtraction games.

use cairn_core::{Budget, Game, Position, Stream};
use cairn_games::{Heaps, Nim};

use super::grundy::{grundy_numbers, written_sum};
use super::misere::MisereSearch;
use crate::general::SEARCH_NODES;
use crate::oracle::{Bounds, Oracle, Question};

/// The stones within which the misère search is quick on any number of heaps.
const MISERE_STONES: u32 = 40;

pub struct NimOracle {
    game: Nim,
    /// For each size of a heap.
    grundy: Vec<usize>,
    /// For misère subtraction games.
    search: Option<MisereSearch<Nim>>,
    /// Whether every position can be solved.
    is_total: bool,
}

impl NimOracle {
    pub fn new(game: Nim, memory_bytes: u64) -> Self {
        let largest = game.largest();
        let grundy = match &game.takes {
            Some(takes) => grundy_numbers(largest, |size, leave| {
                for &take in takes.iter().filter(|&&take| take as usize <= size) {
                    leave(0, size - take as usize);
                }
            }),
            None => (0..=largest).collect(),
        };
        let needs_search = game.misere && game.takes.is_some();
        let search = needs_search.then(|| MisereSearch::new(sorted, memory_bytes));
        let is_total = search.as_ref().is_none_or(|own| sorted_positions(&game) < own.capacity);
        Self { game, grundy, search, is_total }
    }

    fn xor(&self, state: &Heaps) -> usize {
        self.game.sizes(state).fold(0, |xor, size| xor ^ self.grundy[size])
    }

    /// Misère Nim turns the rule round once no heap has two stones.
    fn is_reversed(&self, state: &Heaps) -> bool {
        self.game.misere && self.game.sizes(state).all(|size| size < 2)
    }
}

fn sorted(game: &Nim, state: &Heaps) -> Heaps {
    let mut sizes: Vec<usize> = game.sizes(state).collect();
    sizes.sort_unstable();
    game.position(sizes)
}

fn sorted_positions(game: &Nim) -> usize {
    let mut heaps = game.heaps.to_vec();
    heaps.sort_unstable();
    // By the size of their last heap.
    let mut ending_in: Vec<usize> = vec![1];
    for heap in heaps {
        ending_in.resize(usize::from(heap) + 1, 0);
        for size in 1..ending_in.len() {
            ending_in[size] = ending_in[size].saturating_add(ending_in[size - 1]);
        }
    }
    ending_in.into_iter().fold(0, usize::saturating_add)
}

impl Oracle<Nim> for NimOracle {
    fn bounds(&self, position: &Position<Nim>, _: Question, budget: &mut Budget) -> Bounds {
        let state = position.state();
        match &self.search {
            Some(search) => search.bounds(&self.game, state, budget),
            None => Bounds::of_win((self.xor(state) == 0) == self.is_reversed(state)),
        }
    }

    fn reach(&self) -> u32 {
        if self.is_total { u32::MAX } else { MISERE_STONES }
    }

    fn usual_nodes(&self) -> Option<u64> {
        (!self.is_total).then_some(SEARCH_NODES)
    }

    fn all_positions(&self, limit: usize) -> Option<Vec<Heaps>> {
        let radices = || self.game.heaps.iter().map(|&full| usize::from(full) + 1);
        let count = radices().try_fold(1, usize::checked_mul).filter(|&count| count <= limit)?;
        let nth = |mut index: usize| -> Heaps {
            self.game.position(radices().map(|radix| {
                let size = index % radix;
                index /= radix;
                size
            }))
        };
        Some((0..count).map(nth).filter(|state| self.game.ending(state).is_none()).collect())
    }

    fn any_position(&self, random: &mut Stream) -> Option<Heaps> {
        let sizes = self.game.heaps.iter().map(|&full| random.below(usize::from(full) + 1));
        self.is_total.then(|| self.game.position(sizes))
    }

    fn grundy(&self, state: &Heaps) -> Option<u32> {
        (!self.game.misere).then(|| self.xor(state) as u32)
    }

    fn explain(&self, state: &Heaps) -> Option<String> {
        if self.search.is_some() {
            return None;
        }
        let sizes: Vec<usize> = self.game.sizes(state).collect();
        let mut lines = vec![written_sum(&sizes, &self.grundy, self.game.takes.is_some())];
        lines.push(String::from(match (self.is_reversed(state), self.game.misere) {
            (true, _) => {
                "  No heap has two stones, so in misère the mover loses when the XOR is 1."
            }
            (false, true) => "  While a heap has two stones, the mover loses when the XOR is 0.",
            (false, false) => "  The mover loses when the XOR is 0.",
        }));
        Some(lines.join("\n"))
    }
}

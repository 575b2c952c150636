//! The oracle of the games whose moves may split a heap.

use cairn_core::{Budget, Game, Position, Stream};
use cairn_games::{Octal, SplitHeaps};

use super::grundy::{grundy_numbers, written_sum};
use super::misere::MisereSearch;
use crate::general::SEARCH_NODES;
use crate::oracle::{Bounds, Oracle, Question};

/// A position has many moves, so fewer are listed than in Nim.
const MAX_LISTED: usize = 50_000;

pub struct OctalOracle {
    game: Octal,
    /// For each size of a heap, in normal play.
    grundy: Vec<usize>,
    search: Option<MisereSearch<Octal>>,
    /// The most stones at which every position is solved.
    reach: u32,
}

impl OctalOracle {
    pub fn new(game: Octal, memory_bytes: u64) -> Self {
        let grundy = grundy_numbers(game.largest(), |size, leave| game.each_option(size, leave));
        let search = game.misere.then(|| MisereSearch::new(live_heaps, memory_bytes));
        let reach = search.as_ref().map_or(u32::MAX, |own| misere_reach(&game, own.capacity));
        Self { game, grundy, search, reach }
    }

    fn xor(&self, state: &SplitHeaps) -> usize {
        state.sizes().fold(0, |xor, size| xor ^ self.grundy[size])
    }
}

fn live_heaps(game: &Octal, state: &SplitHeaps) -> SplitHeaps {
    let mut sizes: Vec<usize> = state.sizes().filter(|&size| game.is_live(size)).collect();
    sizes.sort_unstable();
    SplitHeaps::new(sizes)
}

/// The most stones whose sets of heaps the search can all remember.
fn misere_reach(game: &Octal, capacity: usize) -> u32 {
    let stones: usize = game.heaps.iter().sum();
    // The sets with at most each number of stones.
    let mut sets = vec![1usize; stones + 1];
    for size in (1..=game.largest()).filter(|&size| game.is_live(size)) {
        for total in size..=stones {
            sets[total] = sets[total].saturating_add(sets[total - size]);
        }
    }
    match sets.iter().position(|&count| count > capacity) {
        Some(too_many) => too_many as u32 - 1,
        None => u32::MAX,
    }
}

impl Oracle<Octal> for OctalOracle {
    fn bounds(&self, position: &Position<Octal>, _: Question, budget: &mut Budget) -> Bounds {
        match &self.search {
            Some(search) => search.bounds(&self.game, position.state(), budget),
            None => Bounds::of_win(self.xor(position.state()) != 0),
        }
    }

    fn reach(&self) -> u32 {
        self.reach
    }

    fn usual_nodes(&self) -> Option<u64> {
        (self.reach < u32::MAX).then_some(SEARCH_NODES)
    }

    fn all_positions(&self, limit: usize) -> Option<Vec<SplitHeaps>> {
        let radices = || self.game.heaps.iter().map(|full| full + 1);
        let count = radices()
            .try_fold(1, usize::checked_mul)
            .filter(|&count| count <= limit.min(MAX_LISTED) && self.reach == u32::MAX)?;
        let nth = |mut index: usize| {
            SplitHeaps::new(radices().map(|radix| {
                let size = index % radix;
                index /= radix;
                size
            }))
        };
        Some((0..count).map(nth).filter(|state| self.game.ending(state).is_none()).collect())
    }

    /// Beyond its reach, every heap is scaled down to fit.
    fn any_position(&self, random: &mut Stream) -> Option<SplitHeaps> {
        let stones: usize = self.game.heaps.iter().sum();
        let share = |full: usize| full * stones.min(self.reach as usize) / stones;
        Some(SplitHeaps::new(self.game.heaps.iter().map(|&full| random.below(share(full) + 1))))
    }

    fn grundy(&self, state: &SplitHeaps) -> Option<u32> {
        (!self.game.misere).then(|| self.xor(state) as u32)
    }

    fn explain(&self, state: &SplitHeaps) -> Option<String> {
        let sizes: Vec<usize> = state.sizes().collect();
        (!self.game.misere).then(|| {
            written_sum(&sizes, &self.grundy, true) + "\n  The mover loses when the XOR is 0."
        })
    }
}

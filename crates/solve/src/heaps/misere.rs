//! Who wins in misère play, where no number for each heap decides it.

use std::sync::{Mutex, PoisonError};

use cairn_core::{Budget, Exhausted, Game, GameExt};
use rustc_hash::FxHashMap;

use crate::oracle::Bounds;

/// The most memory that is worth filling, however much is allowed.
const MAX_BYTES: u64 = 600_000_000;

/// One form for all the positions that are the same set of heaps.
type Canonical<G> = fn(&G, &<G as Game>::State) -> <G as Game>::State;

pub struct MisereSearch<G: Game> {
    canonical: Canonical<G>,
    /// Whether the mover wins.
    known: Mutex<FxHashMap<G::State, bool>>,
    /// The positions that it can remember. With more, it starts afresh.
    pub capacity: usize,
}

impl<G: Game> MisereSearch<G> {
    pub fn new(canonical: Canonical<G>, memory_bytes: u64) -> Self {
        // A hash map has a power of two of slots, and fills seven in eight. While it grows, it
        // also holds the old half as many.
        let slot_bytes = (size_of::<(G::State, bool)>() + 1) * 3 / 2;
        let slots = (memory_bytes.min(MAX_BYTES) as usize / slot_bytes).max(8);
        Self { canonical, known: Mutex::default(), capacity: (1 << slots.ilog2()) / 8 * 7 }
    }

    pub fn bounds(&self, game: &G, state: &G::State, budget: &mut Budget) -> Bounds {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        match self.wins(game, state, &mut known, budget) {
            Ok(wins) => Bounds::of_win(wins),
            Err(Exhausted) => Bounds { lower: -1, upper: 1 },
        }
    }

    fn wins(
        &self,
        game: &G,
        state: &G::State,
        known: &mut FxHashMap<G::State, bool>,
        budget: &mut Budget,
    ) -> Result<bool, Exhausted> {
        let key = (self.canonical)(game, state);
        if let Some(&wins) = known.get(&key) {
            return Ok(wins);
        }
        budget.spend()?;
        let moves = game.moves(state);
        let mut mover_wins = moves.is_empty();
        for mv in moves.into_iter().rev() {
            if !self.wins(game, &game.play(state, mv), known, budget)? {
                mover_wins = true;
                break;
            }
        }
        if known.len() >= self.capacity {
            known.clear();
        }
        known.insert(key, mover_wins);
        Ok(mover_wins)
    }
}

#[cfg(test)]
mod tests {
    use cairn_core::Limits;
    use cairn_games::{Heaps, Nim};
    use cairn_testkit::nim;

    use super::*;

    #[test]
    fn the_table_stays_within_its_memory_and_the_answer_is_the_same() {
        let game = nim("nim:9,10,11:take=1,3,4:misere");
        let solve = |memory_bytes: u64| {
            let search = MisereSearch::<Nim>::new(|_, state| *state, memory_bytes);
            let bounds = search.bounds(&game, &game.start(), &mut Limits::nodes(1 << 22).start());
            let slots = search.known.into_inner().unwrap().capacity() / 7 * 8;
            (bounds.margin().unwrap(), slots * (size_of::<(Heaps, bool)>() + 1) * 3 / 2)
        };
        let (small, large) = (solve(70_000), solve(MAX_BYTES));
        assert_eq!(small.0, large.0);
        assert!(small.1 <= 70_000 && large.1 > 70_000, "{small:?} {large:?}");
    }
}

//! Who wins in misère play, where no number for each heap decides it.

use std::sync::{Mutex, PoisonError};

use cairn_core::{Exhausted, Game, GameExt, Meter};
use rustc_hash::FxHashMap;

use crate::oracle::Bounds;

/// What the positions that are remembered may take, before the search starts afresh. Their table
/// takes up to twice that.
const MAX_BYTES: usize = 250_000_000;

/// One form for all the positions that are the same set of heaps.
type Canonical<G> = fn(&G, &<G as Game>::State) -> <G as Game>::State;

pub struct MisereSearch<G: Game> {
    canonical: Canonical<G>,
    /// Whether the mover wins.
    known: Mutex<FxHashMap<G::State, bool>>,
}

impl<G: Game> MisereSearch<G> {
    pub const MAX_REMEMBERED: usize = MAX_BYTES / size_of::<G::State>();

    pub fn new(canonical: Canonical<G>) -> Self {
        Self { canonical, known: Mutex::default() }
    }

    pub fn bounds(&self, game: &G, state: &G::State, meter: &mut Meter) -> Bounds {
        let wins = self.wins(
            game,
            state,
            &mut self.known.lock().unwrap_or_else(PoisonError::into_inner),
            meter,
        );
        wins.map_or(Bounds { lower: -1, upper: 1 }, Bounds::of_win)
    }

    fn wins(
        &self,
        game: &G,
        state: &G::State,
        known: &mut FxHashMap<G::State, bool>,
        meter: &mut Meter,
    ) -> Result<bool, Exhausted> {
        let key = (self.canonical)(game, state);
        if let Some(&wins) = known.get(&key) {
            return Ok(wins);
        }
        meter.spend()?;
        let moves = game.moves(state);
        let mut mover_wins = moves.is_empty();
        for mv in moves.into_iter().rev() {
            if !self.wins(game, &game.play(state, mv), known, meter)? {
                mover_wins = true;
                break;
            }
        }
        if known.len() >= Self::MAX_REMEMBERED {
            known.clear();
        }
        known.insert(key, mover_wins);
        Ok(mover_wins)
    }
}

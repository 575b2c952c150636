//! The oracle of a game that has none of its own, and the provers that threads share.

use std::sync::{Mutex, OnceLock, PoisonError};

use cairn_core::{Budget, Game, Limits, Position};

use crate::oracle::{Bounds, Oracle, Question};
use crate::prover::Prover;

/// The usual budget for one position, which takes some seconds.
pub const SEARCH_NODES: u64 = 20_000_000;
/// A game is small if its start is solved within this.
const SMALL_GAME_NODES: u64 = 300_000;
/// In a larger game, positions with this many stones are the ones worth trying.
const ENDGAME_STONES: u32 = 12;

/// Provers that threads borrow, so that one question's results serve the next.
pub struct Provers<G: Game> {
    idle: Mutex<Vec<Prover<G>>>,
    memory_bytes: u64,
}

impl<G: Game> Provers<G> {
    pub fn new(memory_bytes: u64) -> Self {
        Self { idle: Mutex::default(), memory_bytes }
    }

    /// The entries for which the memory has room, in all the provers together.
    fn entries(&self) -> usize {
        // A hash table that is growing holds up to four slots for each entry.
        self.memory_bytes as usize / (4 * Prover::<G>::ENTRY_BYTES)
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Prover<G>) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let entries = (self.entries() / rayon::current_num_threads()).max(1000);
        let mut prover = idle().pop().unwrap_or_else(|| Prover::new(entries));
        let result = work(&mut prover);
        idle().push(prover);
        result
    }
}

/// The oracle of a game that has none of its own.
pub struct SearchOracle<G: Game> {
    game: G,
    provers: Provers<G>,
    is_small: OnceLock<bool>,
}

impl<G: Game> SearchOracle<G> {
    pub fn new(game: G, provers: Provers<G>) -> Self {
        Self { game, provers, is_small: OnceLock::new() }
    }

    fn solves_the_start(&self) -> bool {
        let start = Position::start(&self.game);
        if self.game.can_recur(start.state(), start.state()) {
            return false;
        }
        // A new prover, so that the answer does not depend on earlier questions.
        let mut prover = Prover::new(self.provers.entries());
        let mut budget = Limits::nodes(SMALL_GAME_NODES).start();
        prover.bounds(&start, Question::Margin, &|_| None, &mut budget).margin().is_some()
    }
}

impl<G: Game> Oracle<G> for SearchOracle<G> {
    fn bounds(&self, position: &Position<G>, question: Question, budget: &mut Budget) -> Bounds {
        self.provers.with(|prover| prover.bounds(position, question, &|_| None, budget))
    }

    fn reach(&self) -> u32 {
        if self.is_dependable() { u32::MAX } else { ENDGAME_STONES }
    }

    fn is_dependable(&self) -> bool {
        *self.is_small.get_or_init(|| self.solves_the_start())
    }

    fn usual_nodes(&self) -> Option<u64> {
        (!self.is_dependable()).then_some(SEARCH_NODES)
    }
}

#[cfg(test)]
mod tests {
    use cairn_core::Openings;
    use cairn_testkit::{Loop, brute_force, kalah, mancala, nim, over_every_path};

    use super::*;

    fn prove<G: Game>(oracle: &SearchOracle<G>, position: &Position<G>, nodes: u64) -> Bounds {
        oracle.bounds(position, Question::Margin, &mut Limits::nodes(nodes).start())
    }

    fn equals_brute_force<G: Game>(game: G) {
        let oracle = SearchOracle::new(game.clone(), Provers::new(1 << 24));
        assert!(oracle.is_dependable());
        for (state, margin) in
            brute_force(&game).into_iter().filter(|(s, _)| game.ending(s).is_none())
        {
            assert_eq!(
                prove(&oracle, &Position::new(&game, state), u64::MAX).margin(),
                Some(margin)
            );
        }
    }

    #[test]
    fn games_without_cycles_are_solved_through_extra_turns() {
        equals_brute_force(kalah("kalah:3x3"));
        equals_brute_force(nim("nim:2,5,7:take=1,3:misere"));
    }

    #[test]
    fn values_that_depend_on_history_equal_a_search_of_every_path() {
        for id in ["oware:2x2", "wari:2x3", "oware:3x1", "awari:2x2", "oware:2x3"] {
            let game = mancala(id);
            // One table throughout, so that a proof used with the wrong history would show.
            let oracle = SearchOracle::new(game, Provers::new(1 << 26));
            let mut compared = 0;
            for position in (0..12).flat_map(|plies| Openings::new(&game, plies, 1).take(10)) {
                for position in [Position::new(&game, *position.state()), position] {
                    let Some(exact) = over_every_path(&position) else { continue };
                    let found = prove(&oracle, &position, 5_000_000);
                    assert_eq!(found.margin(), Some(exact), "{id} {}", position.line());
                    compared += 1;
                }
            }
            assert!(compared > 30, "{id}: {compared}");
        }
    }

    #[test]
    fn what_is_too_large_is_unknown() {
        let game = mancala("oware");
        let oracle = SearchOracle::new(game, Provers::new(1 << 20));
        assert_eq!(prove(&oracle, &Position::start(&game), 50_000).outcome(), None);
        assert!(!oracle.is_dependable());
    }

    #[test]
    fn a_loop_ends_by_repetition_or_at_the_cap() {
        for ends_on_repetition in [true, false] {
            let game = Loop { ends_on_repetition, ply_cap: 9 };
            let oracle = SearchOracle::new(game.clone(), Provers::new(1 << 20));
            assert_eq!(prove(&oracle, &Position::start(&game), 100_000).margin(), Some(0));
        }
    }
}

//! The oracle of a game that has none of its own, and the provers that threads share.

use std::sync::{Mutex, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use cairn_core::{Budget, Game, Limits, Position};

use crate::oracle::{Bounds, Oracle, Question};
use crate::prover::Prover;
use crate::tables::Explored;

/// The usual budget for one position, which takes some seconds.
pub const SEARCH_NODES: u64 = 20_000_000;
/// A game is small if its start is solved within this.
const SMALL_GAME_NODES: u64 = 300_000;
/// In a larger game, positions with this many stones are the ones worth trying.
const ENDGAME_STONES: u32 = 16;
/// What a usual budget spends on a position that tables leave open, since more seldom helps.
const DOUBT_NODES: u64 = 200_000;
/// What is spent on each of many such positions.
pub const GLANCE_NODES: u64 = 2000;
/// The positions that are looked at to show that a table's strategy avoids the game's history.
pub const PATIENCE: usize = 100_000;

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

/// What tables know of a position, after looking at up to some number of positions.
type Known<'a, G> = &'a dyn Fn(&Position<G>, usize) -> Option<Bounds>;

/// Searches for what tables do not know. If they hold the position, it gives up early, unless it
/// `insists` or the budget's nodes have been raised.
pub fn within_tables<G: Game>(
    provers: &Provers<G>,
    position: &Position<G>,
    question: Question,
    known: Known<'_, G>,
    insists: bool,
    budget: &mut Budget,
) -> Bounds {
    let bounds = known(position, PATIENCE);
    let mut nodes = budget.limit().saturating_sub(budget.spent());
    let is_raised = budget.limit() > SEARCH_NODES && !budget.is_unlimited();
    if bounds.is_some() && !insists && !is_raised {
        nodes = nodes.min(DOUBT_NODES);
    }
    let mut share = budget.share(nodes);
    let hint = |later: &Position<G>| known(later, 0);
    let mut search =
        |prover: &mut Prover<G>| prover.bounds(position, question, bounds, &hint, &mut share);
    // A prover of its own, so that what a glance settles does not depend on earlier questions.
    let is_glance = bounds.is_some() && nodes <= GLANCE_NODES;
    let bounds =
        if is_glance { search(&mut Prover::new(usize::MAX)) } else { provers.with(search) };
    budget.charge(share.spent());
    bounds
}

/// The oracle of a game that has none of its own.
pub struct SearchOracle<G: Game> {
    game: G,
    provers: Provers<G>,
    /// Long cycles defeat the search however few the stones are, so such endings get tables.
    explored: RwLock<Explored<G>>,
    is_small: OnceLock<bool>,
}

impl<G: Game> SearchOracle<G> {
    pub fn new(game: G, memory_bytes: u64) -> Self {
        let tables = if has_cycles(&game) { memory_bytes / 2 } else { 0 };
        let (provers, explored) = (Provers::new(memory_bytes - tables), Explored::new(tables));
        Self { game, provers, explored: RwLock::new(explored), is_small: OnceLock::new() }
    }

    fn explored(&self) -> RwLockReadGuard<'_, Explored<G>> {
        self.explored.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn solves_the_start(&self) -> bool {
        let start = Position::start(&self.game);
        if has_cycles(&self.game) {
            return false;
        }
        // A new prover, so that the answer does not depend on earlier questions.
        let mut prover = Prover::new(self.provers.entries());
        let mut budget = Limits::nodes(SMALL_GAME_NODES).start();
        prover.bounds(&start, Question::Margin, None, &|_| None, &mut budget).margin().is_some()
    }
}

fn has_cycles<G: Game>(game: &G) -> bool {
    game.can_recur(&game.start(), &game.start())
}

impl<G: Game> Oracle<G> for SearchOracle<G> {
    fn bounds(&self, position: &Position<G>, question: Question, budget: &mut Budget) -> Bounds {
        let search = |budget: &mut Budget| -> Bounds {
            let explored = self.explored();
            let known = |position: &Position<G>, patience| explored.known(position, patience);
            within_tables(&self.provers, position, question, &known, false, budget)
        };
        // A full budget waits for tables, if a short search does not do.
        if has_cycles(&self.game) && budget.limit() >= SEARCH_NODES {
            let mut trial = budget.share(DOUBT_NODES / 10);
            let bounds = search(&mut trial);
            budget.charge(trial.spent());
            if question.is_settled_by(bounds) {
                return bounds;
            }
            self.prepare(position.state(), budget);
        }
        search(budget)
    }

    fn prepare(&self, state: &G::State, budget: &Budget) -> bool {
        if !has_cycles(&self.game) || self.game.stones_in_play(state) > ENDGAME_STONES {
            return false;
        }
        let holds = self.explored().holds(&self.game, state);
        holds.unwrap_or_else(|| {
            let mut explored = self.explored.write().unwrap_or_else(PoisonError::into_inner);
            explored.explore(&self.game, *state, budget)
        })
    }

    fn knows_margins(&self) -> bool {
        !has_cycles(&self.game)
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
        let oracle = SearchOracle::new(game.clone(), 1 << 24);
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
            let oracle = SearchOracle::new(game, 1 << 26);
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
        let oracle = SearchOracle::new(game, 1 << 20);
        assert_eq!(prove(&oracle, &Position::start(&game), 50_000).outcome(), None);
        assert!(!oracle.is_dependable());
    }

    #[test]
    fn a_loop_ends_by_repetition_or_at_the_cap() {
        for ends_on_repetition in [true, false] {
            let game = Loop { ends_on_repetition, ply_cap: 9 };
            let oracle = SearchOracle::new(game.clone(), 1 << 20);
            assert_eq!(prove(&oracle, &Position::start(&game), 100_000).margin(), Some(0));
        }
    }
}

//! Exact search for any game. It proves what it can within a budget, and never guesses.
//!
//! Where repetition ends a game, a position's value depends on how it was reached. So a proof is
//! kept only if no earlier position can recur, or if it never rests on a repetition. The second
//! kind holds on any path: followed by its shortest lines, it meets no position twice.

use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::budget::{Budget, Exhausted, Meter};
use crate::game::{Game, GameExt, History, Move};
use crate::minimax::push_children;
use crate::oracle::{Bounds, Oracle, Question};

/// The usual budget for one position, which takes some seconds.
pub const SEARCH_NODES: u64 = 20_000_000;
/// A game is small if its start is solved within this.
const SMALL_GAME: Budget = Budget::nodes(300_000);
/// In a larger game, positions with this many stones are the ones worth trying.
const ENDGAME_STONES: u32 = 12;
/// The deepest line, which bounds the recursion.
const MAX_DEPTH: u32 = 2000;
const MAX_ENTRIES: usize = 3_000_000;
/// The height of a proof that rests on the ply cap, so that it is never used again.
const AT_THE_CAP: usize = usize::MAX / 2;

/// Bounds on the mover's margin from another source, such as a table, that respect the history.
pub type Hint<'a, G> = &'a dyn Fn(&History<'_, G>) -> Option<Bounds>;

/// The answer to whether the mover's margin reaches a target.
#[derive(Clone, Copy)]
struct Proof {
    holds: bool,
    /// The plies in its longest line.
    height: usize,
    needs_history: bool,
}

/// The histories with which an entry may be used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Context {
    /// No earlier position can recur.
    Fresh,
    /// Only positions within the search can.
    Searched,
    /// Positions from before this question can.
    Question(u32),
}

#[derive(Clone, Copy)]
struct Entry {
    bounds: Bounds,
    height: u32,
    best: Option<Move>,
    /// The pass in which a search was too shallow, and its depth.
    unsettled: (u32, u32),
}

impl Entry {
    const NEW: Self = Self {
        bounds: Bounds { lower: i32::MIN, upper: i32::MAX },
        height: 0,
        best: None,
        unsettled: (0, 0),
    };
}

/// What one thread has proved.
pub struct Prover<G: Game> {
    table: FxHashMap<(G::State, Context), Entry>,
    capacity: usize,
    /// Counts the searches to one depth for one target.
    pass: u32,
}

impl<G: Game> Prover<G> {
    pub fn new(entries: usize) -> Self {
        Self { table: FxHashMap::default(), capacity: entries.min(MAX_ENTRIES), pass: 0 }
    }

    /// Bounds on the mover's margin in an unfinished position. The result is sought first.
    pub fn bounds(
        &mut self,
        history: &History<'_, G>,
        question: Question,
        hint: Hint<'_, G>,
        meter: &mut Meter,
    ) -> Bounds {
        let mut bounds = hint(history).unwrap_or_else(|| plain_bounds(history));
        let past = (!history.is_fresh()).then(|| (*history.state(), Context::Question(self.pass)));
        let mut attempt =
            Attempt { prover: self, hint, meter, past, moves: Vec::new(), children: Vec::new() };
        let mut depth = 2;
        while !question.is_settled_by(bounds) {
            let target = match (question, bounds.outcome()) {
                (Question::AtLeast(margin), _) => margin,
                (_, None) => bounds.upper.min(1),
                (_, Some(_)) => (bounds.lower + bounds.upper + 1).div_euclid(2),
            };
            attempt.prover.pass += 1;
            match attempt.test(&mut history.clone(), target, depth) {
                Ok(Some(proof)) if proof.holds => bounds.lower = target,
                Ok(Some(_)) => bounds.upper = target - 1,
                Ok(None) if depth < MAX_DEPTH => depth = MAX_DEPTH.min(depth + 2.max(depth / 4)),
                Ok(None) | Err(Exhausted) => break,
            }
        }
        bounds
    }

    fn entry(&mut self, key: (G::State, Context)) -> &mut Entry {
        if self.table.len() >= self.capacity {
            self.table.retain(|_, entry| entry.bounds != Entry::NEW.bounds);
            if self.table.len() > self.capacity / 2 {
                self.table.clear();
            }
        }
        self.table.entry(key).or_insert(Entry::NEW)
    }
}

/// What follows from the stones alone.
fn plain_bounds<G: Game>(history: &History<'_, G>) -> Bounds {
    let (game, state) = (history.game(), history.state());
    let swing = game.score(state).map_or(1, |_| game.stones_in_play(state) as i32);
    Bounds { lower: game.lead(state) - swing, upper: game.lead(state) + swing }
}

fn settle(bounds: Bounds, target: i32) -> Option<bool> {
    Question::AtLeast(target).is_settled_by(bounds).then_some(bounds.lower >= target)
}

/// The search for one question.
struct Attempt<'a, G: Game> {
    prover: &'a mut Prover<G>,
    hint: Hint<'a, G>,
    meter: &'a mut Meter,
    /// The position asked about, if ones before it can recur, and the context that stands for them.
    past: Option<(G::State, Context)>,
    moves: Vec<Move>,
    /// The moves of every node on the current line, each with its rank and result.
    children: Vec<(i32, Move, G::State)>,
}

impl<G: Game> Attempt<'_, G> {
    /// Whether the mover's margin is at least `target`; `None` if `depth` plies do not tell.
    fn test(
        &mut self,
        history: &mut History<'_, G>,
        target: i32,
        depth: u32,
    ) -> Result<Option<Proof>, Exhausted> {
        self.meter.spend()?;
        if let Some(proof) = self.at_a_glance(history, target) {
            return Ok(Some(proof));
        }
        let (game, state) = (history.game(), *history.state());
        let context = match self.past {
            _ if history.is_fresh() => Context::Fresh,
            Some((root, context)) if game.can_recur(&root, &state) => context,
            _ => Context::Searched,
        };
        let entry = self.prover.table.get(&(state, context)).copied().unwrap_or(Entry::NEW);
        let height = entry.height as usize;
        if let Some(holds) = settle(entry.bounds, target)
            && history.plies() + height < game.ply_cap()
        {
            return Ok(Some(Proof { holds, height, needs_history: false }));
        }
        if depth == 0 || (entry.unsettled.0 == self.prover.pass && entry.unsettled.1 >= depth) {
            return Ok(None);
        }

        let (mut proof, best) = self.try_moves(history, target, depth, entry.best)?;
        let pass = self.prover.pass;
        let entry = self.prover.entry((state, context));
        entry.best = best.or(entry.best);
        let Some(found) = &mut proof else {
            entry.unsettled = (pass, depth);
            return Ok(None);
        };
        found.needs_history &= context != Context::Fresh;
        if !found.needs_history && found.height < AT_THE_CAP {
            entry.height = entry.height.max(found.height as u32);
            match found.holds {
                true => entry.bounds.lower = entry.bounds.lower.max(target),
                false => entry.bounds.upper = entry.bounds.upper.min(target - 1),
            }
        }
        Ok(proof)
    }

    /// The answer, if it needs no search.
    fn at_a_glance(&self, history: &History<'_, G>, target: i32) -> Option<Proof> {
        if let Some(ending) = history.ending() {
            let needs_history = history.game().ending(history.state()).is_none();
            let height = if needs_history && history.is_capped() { AT_THE_CAP } else { 0 };
            return Some(Proof {
                holds: ending.margin(history.mover()) >= target,
                height,
                needs_history,
            });
        }
        let (holds, needs_history) = match settle(plain_bounds(history), target) {
            Some(holds) => (holds, false),
            None => (settle((self.hint)(history)?, target)?, !history.is_fresh()),
        };
        Some(Proof { holds, height: 0, needs_history })
    }

    /// The answer by way of each move, and the move that reaches the target if one does.
    fn try_moves(
        &mut self,
        history: &mut History<'_, G>,
        target: i32,
        depth: u32,
        guess: Option<Move>,
    ) -> Result<(Option<Proof>, Option<Move>), Exhausted> {
        let (mover, first) = (history.mover(), self.children.len());
        push_children(history, guess, &mut self.moves, &mut self.children);
        let mut refutation = Some(Proof { holds: false, height: 0, needs_history: false });
        for index in first..self.children.len() {
            let (_, mv, next) = self.children[index];
            history.advance(mv, next);
            let is_again = history.mover() == mover;
            let reply =
                self.test(history, if is_again { target } else { 1 - target }, depth - 1)?;
            history.undo();
            let reply = reply.map(|reply| Proof {
                holds: reply.holds == is_again,
                height: reply.height + 1,
                ..reply
            });
            if reply.is_some_and(|reply| reply.holds) {
                self.children.truncate(first);
                return Ok((reply, Some(mv)));
            }
            refutation = refutation.zip(reply).map(|(all, one)| Proof {
                holds: false,
                height: all.height.max(one.height),
                needs_history: all.needs_history || one.needs_history,
            });
        }
        self.children.truncate(first);
        Ok((refutation, None))
    }
}

/// Provers that threads borrow, so that one question's proofs serve the next.
pub struct Provers<G: Game> {
    idle: Mutex<Vec<Prover<G>>>,
    memory_bytes: u64,
}

impl<G: Game> Provers<G> {
    pub fn new(memory_bytes: u64) -> Self {
        Self { idle: Mutex::default(), memory_bytes }
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Prover<G>) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        // A hash table that is growing holds up to four slots for each entry.
        let entry_bytes = 4 * size_of::<((G::State, Context), Entry)>();
        let entries = self.memory_bytes as usize / rayon::current_num_threads() / entry_bytes;
        let mut prover = idle().pop().unwrap_or_else(|| Prover::new(entries.max(1000)));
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
    pub fn new(game: G, memory_bytes: u64) -> Self {
        Self { game, provers: Provers::new(memory_bytes), is_small: OnceLock::new() }
    }
}

impl<G: Game> Oracle<G> for SearchOracle<G> {
    fn bounds(&self, history: &History<'_, G>, question: Question, meter: &mut Meter) -> Bounds {
        self.provers.with(|prover| prover.bounds(history, question, &|_| None, meter))
    }

    fn reach(&self) -> u32 {
        if self.is_dependable() { u32::MAX } else { ENDGAME_STONES }
    }

    fn is_dependable(&self) -> bool {
        let start = History::from_start(&self.game);
        let is_solved = || -> bool {
            let mut prover = Prover::new(usize::MAX);
            let bounds =
                prover.bounds(&start, Question::Margin, &|_| None, &mut SMALL_GAME.start());
            bounds.margin().is_some()
        };
        *self
            .is_small
            .get_or_init(|| !self.game.can_recur(start.state(), start.state()) && is_solved())
    }

    fn usual_nodes(&self) -> Option<u64> {
        (!self.is_dependable()).then_some(SEARCH_NODES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::Openings;
    use crate::testing::{Loop, brute_force, kalah, mancala, nim, over_every_path};

    fn prove<G: Game>(oracle: &SearchOracle<G>, history: &History<'_, G>, nodes: u64) -> Bounds {
        oracle.bounds(history, Question::Margin, &mut Budget::nodes(nodes).start())
    }

    fn equals_brute_force<G: Game>(game: G) {
        let oracle = SearchOracle::new(game.clone(), 1 << 20);
        assert!(oracle.is_dependable());
        for (state, margin) in
            brute_force(&game).into_iter().filter(|(s, _)| game.ending(s).is_none())
        {
            assert_eq!(
                prove(&oracle, &History::new(&game, state), u64::MAX).margin(),
                Some(margin)
            );
        }
    }

    #[test]
    fn games_without_cycles_are_solved_through_extra_turns() {
        equals_brute_force(kalah("kalah:3x3").game);
        equals_brute_force(nim("nim:2,5,7:take=1,3:misere").game);
    }

    #[test]
    fn values_that_depend_on_history_equal_a_search_of_every_path() {
        for id in ["oware:2x2", "wari:2x3", "oware:3x1", "awari:2x2", "oware:2x3"] {
            let game = mancala(id).game;
            // One table throughout, so that a proof used with the wrong history would show.
            let oracle = SearchOracle::new(game, 1 << 26);
            let mut compared = 0;
            for history in (0..12).flat_map(|plies| Openings::new(&game, plies, 1).take(10)) {
                for history in [History::new(&game, *history.state()), history] {
                    let Some(exact) = over_every_path(&history) else { continue };
                    let found = prove(&oracle, &history, 5_000_000);
                    assert_eq!(found.margin(), Some(exact), "{id} {}", history.line());
                    compared += 1;
                }
            }
            assert!(compared > 30, "{id}: {compared}");
        }
    }

    #[test]
    fn what_is_too_large_is_unknown() {
        let game = mancala("oware").game;
        let oracle = SearchOracle::new(game, 1 << 20);
        assert_eq!(prove(&oracle, &History::from_start(&game), 50_000).outcome(), None);
        assert!(!oracle.is_dependable());
    }

    #[test]
    fn a_loop_ends_by_repetition_or_at_the_cap() {
        for ends_on_repetition in [true, false] {
            let game = Loop { ends_on_repetition, ply_cap: 9 };
            let oracle = SearchOracle::new(game.clone(), 1 << 20);
            assert_eq!(prove(&oracle, &History::from_start(&game), 100_000).margin(), Some(0));
        }
    }
}

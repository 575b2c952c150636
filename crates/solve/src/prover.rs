//! Exact search for any game. It proves what it can within a budget, and never guesses.
//!
//! Where repetition ends a game, a position's value depends on how it was reached. So a proof is
//! kept only if no earlier position can recur, or if it never rests on a repetition. The second
//! kind holds on any path: followed by its shortest lines, it meets no position twice.

use cairn_core::{Budget, Exhausted, Game, GameExt, Move, Position, Result};
use cairn_search::push_children;
use rustc_hash::FxHashMap;

use crate::oracle::{Bounds, Question};

/// The deepest line, which bounds the recursion.
const MAX_DEPTH: u32 = 2000;
const MAX_ENTRIES: usize = 3_000_000;
/// The height of a proof that rests on the ply cap, so that it is never used again.
const AT_THE_CAP: usize = usize::MAX / 2;

/// Bounds on the mover's margin from another source, such as a table, that respect the history.
pub type Hint<'a, G> = &'a dyn Fn(&Position<G>) -> Option<Bounds>;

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
    pub const ENTRY_BYTES: usize = size_of::<((G::State, Context), Entry)>();

    pub fn new(entries: usize) -> Self {
        Self { table: FxHashMap::default(), capacity: entries.min(MAX_ENTRIES), pass: 0 }
    }

    /// Bounds on the mover's margin in an unfinished position, within any that are `known`. The
    /// result is sought first.
    pub fn bounds(
        &mut self,
        position: &Position<G>,
        question: Question,
        known: Option<Bounds>,
        hint: Hint<'_, G>,
        budget: &mut Budget,
    ) -> Bounds {
        let mut bounds = known.unwrap_or_else(|| plain_bounds(position));
        let past =
            (!position.is_fresh()).then(|| (*position.state(), Context::Question(self.pass)));
        let mut attempt =
            Attempt { prover: self, hint, budget, past, moves: Vec::new(), children: Vec::new() };
        let mut depth = 2;
        while !question.is_settled_by(bounds) {
            let target = match (question, bounds.outcome()) {
                (Question::AtLeast(margin), _) => margin,
                (_, None) => bounds.upper.min(1),
                (_, Some(_)) => (bounds.lower + bounds.upper + 1).div_euclid(2),
            };
            attempt.prover.pass += 1;
            match attempt.test(&mut position.clone(), target, depth) {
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
fn plain_bounds<G: Game>(position: &Position<G>) -> Bounds {
    let (game, state) = (position.game(), position.state());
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
    budget: &'a mut Budget,
    /// The position asked about, if ones before it can recur, and the context that stands for them.
    past: Option<(G::State, Context)>,
    moves: Vec<Move>,
    /// The moves of every node on the current line, each with its rank and result.
    children: Vec<(i32, Move)>,
}

impl<G: Game> Attempt<'_, G> {
    /// Whether the mover's margin is at least `target`; `None` if `depth` plies do not tell.
    fn test(
        &mut self,
        position: &mut Position<G>,
        target: i32,
        depth: u32,
    ) -> Result<Option<Proof>, Exhausted> {
        self.budget.spend()?;
        if let Some(proof) = self.at_a_glance(position, target) {
            return Ok(Some(proof));
        }
        let game = position.game();
        let state = *position.state();
        let context = match self.past {
            _ if position.is_fresh() => Context::Fresh,
            Some((root, context)) if game.can_recur(&root, &state) => context,
            _ => Context::Searched,
        };
        let entry = self.prover.table.get(&(state, context)).copied().unwrap_or(Entry::NEW);
        let height = entry.height as usize;
        if let Some(holds) = settle(entry.bounds, target)
            && position.plies() + height < game.ply_cap()
        {
            return Ok(Some(Proof { holds, height, needs_history: false }));
        }
        if depth == 0 || (entry.unsettled.0 == self.prover.pass && entry.unsettled.1 >= depth) {
            return Ok(None);
        }

        let (mut proof, best) = self.try_moves(position, target, depth, entry.best)?;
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
    fn at_a_glance(&self, position: &Position<G>, target: i32) -> Option<Proof> {
        if let Some(ending) = position.ending() {
            let needs_history = position.game().ending(position.state()).is_none();
            let height = if needs_history && position.is_capped() { AT_THE_CAP } else { 0 };
            return Some(Proof {
                holds: ending.margin(position.mover()) >= target,
                height,
                needs_history,
            });
        }
        let (holds, needs_history) = match settle(plain_bounds(position), target) {
            Some(holds) => (holds, false),
            None => (settle((self.hint)(position)?, target)?, !position.is_fresh()),
        };
        Some(Proof { holds, height: 0, needs_history })
    }

    /// The answer by way of each move, and the move that reaches the target if one does.
    fn try_moves(
        &mut self,
        position: &mut Position<G>,
        target: i32,
        depth: u32,
        guess: Option<Move>,
    ) -> Result<(Option<Proof>, Option<Move>), Exhausted> {
        let (mover, first) = (position.mover(), self.children.len());
        push_children(position, guess, &mut self.moves, &mut self.children);
        let mut refutation = Some(Proof { holds: false, height: 0, needs_history: false });
        for index in first..self.children.len() {
            let (_, mv) = self.children[index];
            position.push(mv);
            let is_again = position.mover() == mover;
            let reply =
                self.test(position, if is_again { target } else { 1 - target }, depth - 1)?;
            position.pop();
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

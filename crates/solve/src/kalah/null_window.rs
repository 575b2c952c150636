//! One thread's search: null-window alpha-beta to the end of the game or to the endgame tables.

use arrayvec::ArrayVec;
use cairn_core::{Budget, Exhausted, Result};
use cairn_games::MAX_PITS;

use super::ordering::priority;
use super::packed::{Packed, Row, Step};
use super::tables::Tables;
use super::transposition::{Entry, TranspositionTable};
use crate::oracle::Bounds;

/// Nodes between two looks at whether a larger endgame table would pay.
const GROWTH_INTERVAL: u64 = 1 << 14;
/// With this many stones above the tables, a proof is worth keeping other threads out of.
const SHARED_HEIGHT: i32 = 4;

pub struct NullWindowSearch<'a, R> {
    tables: &'a Tables<R>,
    table: &'a TranspositionTable,
    budget: &'a mut Budget,
    /// Stones in play at the root.
    stones: usize,
    unreported: u64,
}

type Candidates<R> = ArrayVec<Candidate<R>, MAX_PITS>;

/// A position's stones and index, from `PackedRules::index`.
type Place = (usize, u64);

/// A position with what the tables say of it.
#[derive(Clone, Copy)]
struct Probe<R> {
    packed: Packed<R>,
    /// Its key in the transposition table, unless the board is too large to have one.
    index: Option<u64>,
    entry: Entry,
}

impl<R> Probe<R> {
    /// The bound that settles a test, if the entry has one.
    fn answer(&self, target: i32) -> Option<i32> {
        match self.entry.bounds {
            Bounds { lower, .. } if lower >= target => Some(lower),
            Bounds { upper, .. } if upper < target => Some(upper),
            _ => None,
        }
    }
}

/// A move that the tables do not settle.
struct Candidate<R> {
    priority: i32,
    pit: u8,
    step: Step<R>,
    next: Probe<R>,
}

impl<'a, R: Row> NullWindowSearch<'a, R> {
    pub fn new(tables: &'a Tables<R>, stones: usize, budget: &'a mut Budget) -> Self {
        tables.account(0, stones, budget);
        Self { tables, table: tables.table(), budget, stones, unreported: 0 }
    }

    /// Whether the future margin reaches `target`: a lower bound that does, or an upper bound that
    /// does not.
    pub fn test(&mut self, packed: Packed<R>, target: i32) -> Result<i32, Exhausted> {
        let probe = self.probe(packed, self.tables.rules.index(packed));
        match probe.answer(target) {
            Some(bound) => Ok(bound),
            None => self.search(&probe, target),
        }
    }

    #[inline(always)]
    fn probe(&self, packed: Packed<R>, (stones, index): Place) -> Probe<R> {
        let Tables { rules, endgames, .. } = self.tables;
        let within = |bounds: Bounds| Entry { bounds, pit: None, work: 0 };
        if let Some(margin) = endgames.get(rules, stones, index) {
            return Probe { packed, index: None, entry: within(Bounds::exactly(margin)) };
        }
        let index = (rules.layer(stones).end <= self.table.keys()).then_some(index);
        let mut entry = within(Bounds { lower: -(stones as i32), upper: stones as i32 });
        if let Some(index) = index
            && let Some(stored) = self.table.get(index)
        {
            let lower = stored.bounds.lower.max(entry.bounds.lower);
            let upper = stored.bounds.upper.min(entry.bounds.upper);
            entry = Entry { bounds: Bounds { lower, upper }, ..stored };
        }
        Probe { packed, index, entry }
    }

    fn search(&mut self, node: &Probe<R>, target: i32) -> Result<i32, Exhausted> {
        let spent = self.budget.spent();
        self.budget.spend()?;
        self.unreported += 1;
        if self.unreported == GROWTH_INTERVAL {
            self.tables.account(std::mem::take(&mut self.unreported), self.stones, self.budget);
        }
        let (bound, pit) = self.try_moves(node, target)?;
        if let Some(index) = node.index {
            let mut entry = node.entry;
            entry.work = entry.work.max((self.budget.spent() - spent).ilog2() + 1);
            entry.pit = pit.or(entry.pit);
            *(if pit.is_some() { &mut entry.bounds.lower } else { &mut entry.bounds.upper }) =
                bound;
            self.table.put(index, entry);
        }
        Ok(bound)
    }

    /// A lower bound with the pit that reaches the target, or an upper bound over all the pits.
    #[inline(always)]
    fn try_moves(&mut self, node: &Probe<R>, target: i32) -> Result<(i32, Option<u8>), Exhausted> {
        let Tables { rules, endgames, claims, .. } = self.tables;
        let mut steps = ArrayVec::<(u8, Step<R>, Place), MAX_PITS>::new();
        // The entries are fetched together, so that the waits for memory overlap.
        for pit in (0..rules.pits).rev() {
            if let Some(step) = rules.play(node.packed, pit) {
                let (stones, index) = step.next.map_or((0, 0), |next| rules.index(next));
                if !endgames.prefetch(rules, stones, index) {
                    self.table.prefetch(index);
                }
                steps.push((pit as u8, step, (stones, index)));
            }
        }

        // Every move is looked up before any is searched: a lookup may already pass the test.
        let mut upper = i32::MIN;
        let mut candidates = Candidates::new();
        for &(pit, step, place) in &steps {
            let next = step.next.map(|packed| self.probe(packed, place));
            let bounds = next.map_or(Bounds::exactly(0), |next| next.entry.bounds);
            let bounds = if step.again { bounds } else { -bounds };
            match next {
                _ if step.gain + bounds.lower >= target => {
                    return Ok((step.gain + bounds.lower, Some(pit)));
                }
                Some(next) if step.gain + bounds.upper >= target => {
                    let priority = if node.entry.pit == Some(pit) {
                        i32::MAX
                    } else {
                        priority(&step, pit, target)
                    };
                    candidates.push(Candidate { priority, pit, step, next });
                }
                _ => upper = upper.max(step.gain + bounds.upper),
            }
        }
        let stones = node.packed.own.stones() + node.packed.other.stones();
        let is_shared = stones - endgames.frontier() as i32 >= SHARED_HEIGHT;
        let mut is_eldest = true;
        while !candidates.is_empty() {
            // The eldest move usually decides, so every thread joins its search.
            let avoids_claims = is_shared && !std::mem::take(&mut is_eldest);
            let (mut first, mut best) = (0, i64::MIN);
            for (place, Candidate { priority, next, .. }) in candidates.iter().enumerate() {
                let is_claimed =
                    avoids_claims && next.index.is_some_and(|index| claims.is_claimed(index));
                let rank = i64::from(*priority) - (i64::from(is_claimed) << 32);
                if rank > best {
                    (first, best) = (place, rank);
                }
            }
            let Candidate { pit, step, next, .. } = candidates.swap_remove(first);
            let needed = if step.again { target - step.gain } else { step.gain - target + 1 };
            let reply = if is_shared {
                self.test_claimed(&next, needed)
            } else {
                self.search(&next, needed)
            };
            let bound = step.worth(reply?);
            if bound >= target {
                return Ok((bound, Some(pit)));
            }
            upper = upper.max(bound);
        }
        Ok((upper, None))
    }

    /// Looks the position up again, since another thread may have settled it by now.
    fn test_claimed(&mut self, next: &Probe<R>, target: i32) -> Result<i32, Exhausted> {
        let claims = &self.tables.claims;
        next.index.inspect(|&index| claims.claim(index));
        let bound = self.test(next.packed, target);
        next.index.inspect(|&index| claims.release(index));
        bound
    }
}

impl<R> Drop for NullWindowSearch<'_, R> {
    fn drop(&mut self) {
        self.tables.count(self.unreported);
    }
}

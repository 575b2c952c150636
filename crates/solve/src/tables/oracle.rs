//! The oracle of a game with tables. A search takes over where history or size goes beyond them.

use std::sync::RwLockReadGuard;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::{Budget, Game, GameExt, Limits, Move, Position, Seat};
use cairn_games::{Board, Mancala};

use super::family::{Family, Majority};
use super::guarantees::Node;
use super::layer::{Layer, Table, Tables, Values};
use super::part::Key;
use super::retrograde::Cycles;
use super::store::Store;
use crate::config::SolverConfig;
use crate::general::{GLANCE_NODES, PATIENCE, Provers, SEARCH_NODES, within_tables};
use crate::oracle::{Bounds, Oracle, OracleExt, Question};

/// The work that takes seconds, as the store counts it: 14 stones in Awari, or all of its 4x3.
const QUICK_WORK: u64 = 120_000_000;
/// The work that a small budget waits for, for each of its nodes.
const WORK_PER_NODE: u64 = 1200;
/// The work for tables of one lead, which give margins where a majority ends the game.
const MARGIN_WORK: u64 = 15_000_000;
/// The work that takes minutes: 20 seeds in Oware.
const PLAYER_WORK: u64 = 3_000_000_000;
/// Togyzkumalak has a table for each pair of tuzdyks, so a player takes smaller ones.
const PLAYER_TUZDYK_STONES: u32 = 14;
/// A search seldom gets to the tables from more stones above them than this.
const SEARCH_STONES: u8 = 8;

pub struct TableOracle {
    game: Mancala,
    pub(super) store: Store,
    provers: Provers<Mancala>,
}

impl TableOracle {
    pub fn new(game: Mancala, config: &SolverConfig) -> Option<Self> {
        let searching = config.memory_bytes / 8;
        let tables = SolverConfig { memory_bytes: 7 * searching, ..config.clone() };
        let store = Store::new(Family::of(game)?, tables);
        Some(Self { game, store, provers: Provers::new(searching) })
    }

    fn key(&self, board: &Board, with_lead: bool) -> Key {
        let lead = Seat::First.sees(board.mover, self.game.lead(board)) as i16;
        let stones = self.game.stones_in_play(board) as u8;
        Key { stones, tuzdyks: board.tuzdyks, lead: with_lead.then_some(lead) }
    }

    fn has_majority_rule(&self) -> bool {
        self.store.family.majority != Majority::PlaysOn
    }

    /// The most stones whose tables take no more than `work`, with one tuzdyk if there are any.
    fn stones_within(&self, work: u64) -> u32 {
        let tuzdyks = [self.store.family.has_tuzdyks.into(), 0];
        let fits =
            |&stones: &u8| self.store.plan(Key { stones, tuzdyks, lead: None }, work).is_some();
        (0..=self.game.size.stones() as u8).take_while(fits).last().unwrap_or(0).into()
    }

    /// The best tables for a question that the budget allows. Only a full budget waits for slow
    /// ones, and only if they hold the position itself.
    pub(super) fn tables(
        &self,
        board: &Board,
        question: Question,
        budget: &Budget,
    ) -> Option<RwLockReadGuard<'_, Tables>> {
        let (key, nodes) = (self.key(board, false), budget.limit());
        let quick = nodes.saturating_mul(WORK_PER_NODE).min(QUICK_WORK);
        if self.has_majority_rule() && !matches!(question, Question::AtLeast(0 | 1)) {
            let is_raised = nodes > SEARCH_NODES && !budget.is_unlimited();
            let work = if is_raised { nodes.saturating_mul(4) } else { quick.min(MARGIN_WORK) };
            if let Some(tables) = self.store.with(self.key(board, true), work, budget) {
                return Some(tables);
            }
        }
        let is_patient = nodes >= SEARCH_NODES && self.store.plan(key, u64::MAX).is_some();
        let work = if is_patient { u64::MAX } else { quick };
        let mut nearest = (key.stones.saturating_sub(SEARCH_STONES)..=key.stones).rev();
        nearest.find_map(|stones| self.store.with(Key { stones, ..key }, work, budget))
    }

    /// The table that holds a position, and its number there.
    fn find<'a>(
        &self,
        tables: &'a Tables,
        position: &Position<Mancala>,
        with_lead: bool,
    ) -> Option<(&'a Table, usize)> {
        // The tables leave the ply cap out, so they serve only while it is far off.
        if position.plies() > self.game.ply_cap() / 4 {
            return None;
        }
        let key = self.key(position.state(), with_lead);
        let table = tables.get(&key.upright())?;
        Some((table, table.part.position(position.state(), key)))
    }

    /// The mover's final margin by one kind of table, with the history allowed for.
    fn look_up(
        &self,
        tables: &Tables,
        position: &Position<Mancala>,
        with_lead: bool,
        patience: usize,
    ) -> Option<Bounds> {
        let (Table { part, values }, number) = self.find(tables, position, with_lead)?;
        let gain = match values {
            Values::Exact(margins) => Bounds::exactly(margins[number].load(Relaxed).into()),
            Values::Bounded(guarantees) => {
                let key = self.key(position.state(), with_lead);
                let mut earlier = Vec::new();
                for board in position.recurrable() {
                    earlier.push((part.position(board, key), board.mover == position.mover()));
                }
                let layer = Layer { family: &self.store.family, part, smaller: tables };
                guarantees.after(&layer, number, &earlier, patience)
            }
        };
        Some(gain.plus(self.game.lead(position.state())))
    }

    /// What the tables prove of the mover's margin.
    pub(super) fn known(
        &self,
        tables: &Tables,
        position: &Position<Mancala>,
        patience: usize,
    ) -> Option<Bounds> {
        if self.has_majority_rule()
            && let Some(bounds) = self.look_up(tables, position, true, patience)
        {
            return Some(bounds);
        }
        Some(self.with_majority(position.state(), self.look_up(tables, position, false, patience)?))
    }

    /// From the margin of a game that is played out to that of one which a majority may end.
    fn with_majority(&self, board: &Board, played_out: Bounds) -> Bounds {
        let (size, stones) = (self.game.size, self.game.size.stones() as i32);
        let least = |seat: Seat, margin: i32| -> i32 {
            let banked = i32::from(size.score(board)[seat.index()]);
            let most_for_other = (stones - margin) / 2;
            match (self.store.family.majority, margin) {
                (Majority::PlaysOn, _) | (_, 0) => margin,
                (Majority::Gathers, 1..) => 2,
                (Majority::Gathers, _) => 2 * banked - stones,
                (Majority::Stands, 1..) => stones / 2 + 1 - most_for_other,
                (Majority::Stands, _) => banked - most_for_other,
            }
        };
        Bounds {
            lower: least(board.mover, played_out.lower),
            upper: -least(board.mover.other(), -played_out.upper),
        }
    }

    /// The move that is sure of the most and, among those, nearest to it, so that play never
    /// circles. With it come the position's bounds, of which the move keeps the lower.
    fn surest(
        &self,
        tables: &Tables,
        position: &mut Position<Mancala>,
        with_lead: bool,
    ) -> Option<(Move, Bounds)> {
        let (stones, mut best) = (self.game.stones_in_play(position.state()), None);
        let mut upper = i32::MIN;
        self.find(tables, position, with_lead)?;
        for mv in position.legal_moves() {
            let mut next = position.clone();
            next.push(mv);
            let (bounds, merit) = if let Some(ending) = next.ending() {
                let margin = ending.margin(position.mover());
                // Where only the result counts, nothing betters a win.
                let is_final = margin > 0 && self.has_majority_rule() && !with_lead;
                (Bounds::exactly(margin), (if is_final { i32::MAX } else { margin }, u16::MAX))
            } else {
                let reply = self.look_up(tables, &next, with_lead, PATIENCE)?;
                let (table, number) = self.find(tables, &next, with_lead)?;
                let nearness = match &table.values {
                    Values::Bounded(sure) if u32::from(table.part.key.stones) == stones => {
                        sure.entries[Node::new(number, false).index()]
                    }
                    _ => u16::MAX,
                };
                let real = if with_lead { reply } else { self.with_majority(next.state(), reply) };
                (-real, (-reply.upper, nearness))
            };
            upper = upper.max(bounds.upper);
            best = best.max(Some((merit, mv, bounds.lower)));
        }
        best.map(|(_, mv, lower)| (mv, Bounds { lower, upper }))
    }
}

impl Oracle<Mancala> for TableOracle {
    fn bounds(
        &self,
        position: &Position<Mancala>,
        question: Question,
        budget: &mut Budget,
    ) -> Bounds {
        // If the time ends first, the search gives what the stones alone prove.
        let tables = self.tables(position.state(), question, budget);
        let known = |position: &Position<Mancala>, patience: usize| {
            self.known(tables.as_ref()?, position, patience)
        };
        let Bounds { lower, upper } =
            within_tables(&self.provers, position, question, &known, self.knows_margins(), budget);
        match self.store.family.majority {
            // Every stone ends in a store, so the margin is even.
            Majority::Gathers => Bounds { lower: (lower + 1) & !1, upper: upper & !1 },
            Majority::PlaysOn | Majority::Stands => Bounds { lower, upper },
        }
    }

    fn best_move(
        &self,
        position: &mut Position<Mancala>,
        budget: &mut Budget,
    ) -> Option<(Move, i32)> {
        if let Some(tables) = self.tables(position.state(), Question::Margin, budget)
            && let Some((mv, bounds)) = self.surest(&tables, position, self.has_majority_rule())
            && (bounds.margin().is_some() || self.knows_margins())
        {
            return Some((mv, bounds.lower));
        }
        self.last_best_move(position, budget)
    }

    fn surest_move(
        &self,
        position: &mut Position<Mancala>,
        budget: &mut Budget,
    ) -> Option<(Move, Bounds)> {
        let tables = self.tables(position.state(), Question::AtLeast(1), budget)?;
        let (mut best, mut bounds) = self.surest(&tables, position, false)?;
        drop(tables);
        // A short search may settle what the tables leave open.
        if bounds.outcome().is_none() {
            let mut upper = i32::MIN;
            for mv in position.legal_moves() {
                let found = self.result_after(position, mv, GLANCE_NODES, budget);
                if found.lower.signum() > bounds.lower.signum() {
                    (best, bounds.lower) = (mv, found.lower);
                }
                upper = upper.max(found.upper);
            }
            bounds.upper = bounds.upper.min(upper);
        }
        Some((best, bounds))
    }

    fn prepare(&self, board: &Board, budget: &Budget) -> bool {
        self.store.with(self.key(board, false), u64::MAX, budget).is_some()
    }

    fn table_group(&self, board: &Board) -> u32 {
        let [south, north] = self.key(board, false).upright().tuzdyks;
        u16::from_be_bytes([south, north]).into()
    }

    fn knows_margins(&self) -> bool {
        self.store.family.cycles == Cycles::Level
    }

    fn table_stones(&self) -> Option<u32> {
        self.store.loaded(&Limits::NONE.start())?.keys().map(|key| key.stones.into()).max()
    }

    fn player_stones(&self) -> Option<u32> {
        let most = if self.store.family.has_tuzdyks { PLAYER_TUZDYK_STONES } else { u32::MAX };
        Some(self.stones_within(PLAYER_WORK).min(most))
    }

    fn reach(&self) -> u32 {
        self.stones_within(QUICK_WORK)
    }

    fn usual_nodes(&self) -> Option<u64> {
        Some(SEARCH_NODES)
    }
}

//! The tables that are in memory, and what it costs to add more.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicI8;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError, TryLockResult};
use std::time::Duration;

use cairn_core::Budget;

use super::family::Family;
use super::guarantees::{Guarantees, Packing};
use super::layer::{Layer, Table, Tables, Values};
use super::part::{Key, Part};
use super::ranking::MOST_STONES;
use super::retrograde::{Cycles, analyse};
use super::sweep::{MOST_TUZDYK_STONES, sweep};
use crate::config::SolverConfig;
use crate::layer_cache::LayerCache;

/// Traps are sought in parts of up to this many boards. In larger ones, which players can nearly
/// always leave, a cycle counts as anything.
const TRAP_BOARDS: u64 = 80_000;
/// Work is counted in boards that have a tuzdyk. A thread does about this many in a second.
const WORK_PER_SECOND: f64 = 1.2e7;
/// How much quicker a table is read than built.
const READING: u64 = 20;

pub struct Store {
    pub family: Family,
    config: SolverConfig,
    tables: RwLock<Tables>,
}

/// Waits for a lock, unless `budget` runs late first.
fn wait<T>(budget: &Budget, lock: impl Fn() -> TryLockResult<T>) -> Option<T> {
    loop {
        match lock() {
            Ok(guard) => return Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => return Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) if budget.is_late() => return None,
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(200)),
        }
    }
}

impl Store {
    pub fn new(family: Family, config: SolverConfig) -> Self {
        Self { family, config, tables: RwLock::default() }
    }

    /// The tables as they are.
    pub fn loaded(&self, budget: &Budget) -> Option<RwLockReadGuard<'_, Tables>> {
        wait(budget, || self.tables.try_read())
    }

    /// The tables with `key` among them. It is built if that takes no more than `work` and fits
    /// the memory, and the time that is left.
    pub fn with(
        &self,
        key: Key,
        work: u64,
        budget: &Budget,
    ) -> Option<RwLockReadGuard<'_, Tables>> {
        let (key, tables) = (key.upright(), self.loaded(budget)?);
        if tables.contains_key(&key) {
            return Some(tables);
        }
        let plan = self.plan(key, if self.is_cached(key) { u64::MAX } else { work })?;
        let missing = plan.iter().filter(|key| !tables.contains_key(key));
        let missing: u64 = missing
            .map(|&key| self.work(key) / if self.is_cached(key) { READING } else { 1 })
            .sum();
        let seconds = missing as f64 / WORK_PER_SECOND / rayon::current_num_threads() as f64;
        if budget.time_left().is_some_and(|left| left.as_secs_f64() < 2.0 * seconds) {
            return None;
        }
        drop(tables);

        let mut tables = wait(budget, || self.tables.try_write())?;
        self.make_room(&mut tables, &plan);
        for &key in &plan {
            if !tables.contains_key(&key) {
                let table = self.read_or_build(key, &tables, budget)?;
                tables.insert(key, table);
            }
        }
        Some(RwLockWriteGuard::downgrade(tables))
    }

    /// A part and all that it needs, the smallest first. `None` if they take more than `work`,
    /// or more than the memory.
    pub fn plan(&self, key: Key, work: u64) -> Option<BTreeSet<Key>> {
        let most = if self.family.has_tuzdyks { MOST_TUZDYK_STONES } else { MOST_STONES as u8 };
        if key.stones > most || key.positions(&self.family) > u64::from(u32::MAX / 2) {
            return None;
        }
        let (mut work, mut memory) = (work, self.config.memory_bytes);
        memory = memory.checked_sub(self.building_bytes(key))?;
        let (mut plan, mut stack) = (BTreeSet::new(), vec![key.upright()]);
        while let Some(key) = stack.pop() {
            if plan.insert(key) {
                work = work.checked_sub(self.work(key))?;
                memory = memory.checked_sub(self.bytes(key))?;
                stack.extend(key.next(&self.family));
            }
        }
        Some(plan)
    }

    fn cycles(&self, key: Key) -> Cycles {
        match self.family.cycles {
            Cycles::Repeat if key.boards(&self.family) > TRAP_BOARDS => Cycles::Unknown,
            cycles => cycles,
        }
    }

    fn work(&self, key: Key) -> u64 {
        if key.is_acyclic() {
            return key.boards(&self.family);
        }
        let weight = match self.cycles(key) {
            Cycles::Level => 10,
            Cycles::Unknown => 12,
            Cycles::Repeat => 80,
        };
        weight * key.positions(&self.family)
    }

    fn bytes(&self, key: Key) -> u64 {
        let ranking = 1024 * self.family.game.size.pits as u64;
        ranking + key.positions(&self.family) * if key.is_acyclic() { 1 } else { 4 }
    }

    /// What the lists of nodes take while a part is built.
    fn building_bytes(&self, key: Key) -> u64 {
        match self.cycles(key) {
            _ if key.is_acyclic() => key.positions(&self.family) / 8,
            Cycles::Repeat => 12 * key.positions(&self.family),
            Cycles::Level | Cycles::Unknown => 4 * key.positions(&self.family),
        }
    }

    /// Drops other tables until those of `plan` fit. The fullest boards go first, so a table
    /// never outlasts one that it needs.
    fn make_room(&self, tables: &mut Tables, plan: &BTreeSet<Key>) {
        let mut others: Vec<Key> =
            tables.keys().filter(|key| !plan.contains(key)).copied().collect();
        others.sort_unstable();
        let mut bytes: u64 = plan.iter().chain(&others).map(|&key| self.bytes(key)).sum();
        bytes += plan.last().map_or(0, |&key| self.building_bytes(key));
        while bytes > self.config.memory_bytes
            && let Some(key) = others.pop()
        {
            tables.remove(&key);
            bytes -= self.bytes(key);
        }
    }

    /// Tables for one lead are small and many, so they are not kept.
    fn cache(&self, key: Key) -> LayerCache {
        let Family { name, game, has_tuzdyks, .. } = self.family;
        let [south, north] = key.tuzdyks;
        let rules = match has_tuzdyks {
            true => format!("{name}-tuzdyks-{south}-{north}"),
            false => format!("{name}-{}-pits", game.size.pits),
        };
        let cache = self.config.cache.clone().filter(|_| key.lead.is_none());
        LayerCache::new(rules, &SolverConfig { cache, ..self.config.clone() })
    }

    fn is_cached(&self, key: Key) -> bool {
        key.lead.is_none() && self.cache(key).has(key.stones.into())
    }

    fn read_or_build(&self, key: Key, smaller: &Tables, budget: &Budget) -> Option<Table> {
        let (part, cache) = (Part::new(&self.family, key), self.cache(key));
        let (stones, positions) = (usize::from(key.stones), part.positions);
        let layer = Layer { family: &self.family, part: &part, smaller };
        let values = if key.is_acyclic() {
            let margins = cache.read_or_build(stones, positions, budget, |on| sweep(&layer, on))?;
            Values::Exact(margins.into_iter().map(AtomicI8::new).collect())
        } else {
            let entries = cache.read_or_build(stones, 2 * positions, budget, |go_on| {
                analyse(&layer, self.cycles(key), &|done| go_on(2 * done))
            })?;
            Values::Bounded(Guarantees { packing: Packing::new(stones as i32), entries })
        };
        Some(Table { part, values })
    }
}

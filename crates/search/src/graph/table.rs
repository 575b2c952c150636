//! The graph's nodes, in a table that threads share and that grows with the search.

use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cairn_core::fingerprint;
use rustc_hash::FxHashMap;

use super::node::Node;

/// Each shard has its own lock and grows by itself, so no search waits for the whole table.
const SHARDS: usize = 256;
/// A node that this many searches in a row have not come to makes room for others.
const STALE_AFTER: u32 = 3;

/// A position's [`fingerprint`], in halves so that an edge need not align it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key([u64; 2]);

impl Key {
    pub fn of(state: &impl Hash) -> Self {
        let whole = fingerprint(state);
        Self([whole as u64, (whole >> 64) as u64])
    }
}

struct Entry<S> {
    /// The last search that came here.
    search: u32,
    node: Node<S>,
}

struct Shard<S> {
    entries: FxHashMap<Key, Entry<S>>,
    bytes: usize,
}

impl<S> Shard<S> {
    /// A hash map has about two slots for each entry.
    fn bytes_of(node: &Node<S>) -> usize {
        2 * size_of::<(Key, Entry<S>)>() + node.edge_bytes()
    }

    fn retain(&mut self, keeps: impl Fn(&Entry<S>) -> bool) {
        self.entries.retain(|_, entry| {
            let is_kept = keeps(entry);
            if !is_kept {
                self.bytes -= Self::bytes_of(&entry.node);
            }
            is_kept
        });
    }
}

pub struct Table<S> {
    shards: Vec<Mutex<Shard<S>>>,
    shard_bytes: usize,
    /// Counts the searches.
    search: u32,
}

impl<S> Table<S> {
    /// An empty table that will take at most about `max_bytes`.
    pub fn new(max_bytes: usize) -> Self {
        let shard = |_| Mutex::new(Shard { entries: FxHashMap::default(), bytes: 0 });
        let shards = (0..SHARDS).map(shard).collect();
        Self { shards, shard_bytes: max_bytes / SHARDS, search: 0 }
    }

    pub fn begin_search(&mut self) {
        self.search += 1;
    }

    fn shard(&self, key: Key) -> MutexGuard<'_, Shard<S>> {
        self.shards[key.0[0] as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with_node<T>(&self, key: Key, work: impl FnOnce(&mut Node<S>) -> T) -> Option<T> {
        let mut shard = self.shard(key);
        let entry = shard.entries.get_mut(&key)?;
        entry.search = self.search;
        Some(work(&mut entry.node))
    }

    /// Adds a node, unless another thread has just added one for the position.
    pub fn insert(&self, key: Key, node: Node<S>) {
        let mut shard = self.shard(key);
        if shard.entries.contains_key(&key) {
            return;
        }
        if shard.entries.len() == shard.entries.capacity() {
            shard.retain(|entry| self.search - entry.search < STALE_AFTER);
        }
        if shard.bytes > self.shard_bytes {
            // Earlier searches' nodes go first, and then the least visited.
            let mut least_visits = 0.0;
            while shard.bytes > self.shard_bytes / 4 * 3 {
                shard.retain(|entry| {
                    entry.search == self.search && entry.node.visits >= least_visits
                });
                least_visits = 2.0 * least_visits + 1.0;
            }
        }
        shard.bytes += Shard::<S>::bytes_of(&node);
        shard.entries.insert(key, Entry { search: self.search, node });
    }

    #[cfg(test)]
    pub fn bytes(&self) -> usize {
        self.shards.iter().map(|shard| shard.lock().unwrap().bytes).sum()
    }
}

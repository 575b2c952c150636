//! What a proof has found so far: a winning move, or none, in each position that it has settled.
//!
//! A position of the winner's that a proved move leads to, and that is not here, is one that exact
//! search settled.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

use cairn_core::{Game, GameExt, Move, Position, Result, Seat};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::certificate::is_timeless;

const SHARDS: usize = 251;

/// A board, and a hash of as much of its history as counts.
pub type Key<G> = (<G as Game>::State, u64);

pub fn key<G: Game>(position: &Position<G>) -> Key<G> {
    if is_timeless(position) {
        return (*position.state(), 0);
    }
    let mut hasher = DefaultHasher::new();
    position.recurrable().for_each(|state| state.hash(&mut hasher));
    position.plies().hash(&mut hasher);
    (*position.state(), hasher.finish())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Finding {
    Won { by: Move, is_saved: bool },
    Lost,
}

pub struct Strategy<G: Game> {
    pub winner: Seat,
    shards: Vec<Mutex<FxHashMap<Key<G>, Finding>>>,
}

impl<G: Game> Strategy<G> {
    pub fn new(winner: Seat) -> Self {
        Self { winner, shards: (0..SHARDS).map(|_| Mutex::default()).collect() }
    }

    fn shard(&self, key: &Key<G>) -> MutexGuard<'_, FxHashMap<Key<G>, Finding>> {
        self.shards[FxBuildHasher.hash_one(key) as usize % SHARDS]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, position: &Position<G>) -> Option<Finding> {
        let key = key(position);
        self.shard(&key).get(&key).copied()
    }

    /// The first finding stands, since other proofs may rest on it.
    pub fn add(&self, position: &Position<G>, finding: Finding) {
        let key = key(position);
        self.shard(&key).entry(key).or_insert(finding);
    }

    pub fn mark_saved(&self, position: &Position<G>, by: Move) {
        let key = key(position);
        self.shard(&key).insert(key, Finding::Won { by, is_saved: true });
    }

    pub fn len(&self) -> u64 {
        self.shards
            .iter()
            .map(|shard| shard.lock().unwrap_or_else(PoisonError::into_inner).len() as u64)
            .sum()
    }

    /// Whether the winner has won, if the game is over or the stores decide it.
    pub fn is_won(&self, position: &Position<G>) -> Option<bool> {
        let least = |seat: Seat| position.game().least_margin(position.state(), seat);
        match position.ending() {
            Some(ending) => Some(ending.winner() == Some(self.winner)),
            None if least(self.winner) > Some(0) => Some(true),
            None => (least(self.winner.other()) >= Some(0)).then_some(false),
        }
    }

    /// Goes through every defence, in a certificate's order. At each of the winner's positions,
    /// `answer` gives the move to go on with, if any.
    pub fn walk(
        &self,
        position: &mut Position<G>,
        answer: &mut dyn FnMut(&Position<G>) -> Result<Option<Move>>,
    ) -> Result<()> {
        if self.is_won(position).is_some() {
            return Ok(());
        }
        let moves = if position.mover() == self.winner {
            Vec::from_iter(answer(position)?)
        } else {
            position.legal_moves()
        };
        for mv in moves {
            position.push(mv);
            self.walk(position, answer)?;
            position.pop();
        }
        Ok(())
    }
}

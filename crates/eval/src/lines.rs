//! The positions that a walk has reached, and the moves between them.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use cairn_core::{Game, Move, Position};
use rustc_hash::FxHashMap;

/// A position's board and ply, unless its history counts too.
pub type Key<S> = Option<(S, usize)>;

/// Positions are numbered as they are found, from the start's 0.
pub struct Graph<S> {
    /// For each position, the one that it first came from, and the move.
    links: Vec<(u32, Move)>,
    /// The other moves, each from one position to another.
    crossings: Vec<(u32, u32)>,
    numbers: FxHashMap<(S, u32), u32>,
    /// Whether a board is another position at another ply.
    keeps_plies: bool,
}

impl<S: Eq + Hash> Graph<S> {
    pub fn new(keeps_plies: bool) -> Self {
        Self {
            links: vec![(0, Move::new(0))],
            crossings: Vec::new(),
            numbers: FxHashMap::default(),
            keeps_plies,
        }
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    pub fn add(&mut self, from: usize, mv: Move, key: Key<S>) {
        let key =
            key.map(|(state, plies)| (state, if self.keeps_plies { plies as u32 } else { 0 }));
        match key.map(|key| self.numbers.entry(key)) {
            Some(Entry::Occupied(known)) => {
                return self.crossings.push((from as u32, *known.get()));
            }
            Some(Entry::Vacant(new)) => _ = new.insert(self.links.len() as u32),
            None => {}
        }
        self.links.push((from as u32, mv));
    }

    pub fn position<G: Game<State = S>>(&self, game: &G, index: usize) -> Position<G> {
        let path = std::iter::successors(Some(index), |&at| Some(self.links[at].0 as usize));
        let moves: Vec<Move> = path.take_while(|&at| at != 0).map(|at| self.links[at].1).collect();
        let mut position = Position::start(game);
        moves.into_iter().rev().for_each(|mv| position.push(mv));
        position
    }

    /// The plies of the longest line with the move that ends it, or `usize::MAX` if one has a cycle.
    pub fn longest_line(mut self) -> usize {
        drop(self.numbers);
        let first_moves = self.links.iter().zip(0..).skip(1).map(|(&(from, _), to)| (from, to));
        self.crossings.extend(first_moves);
        let mut moves = self.crossings;
        moves.sort_unstable();
        let mut waiting = vec![0u32; self.links.len()];
        moves.iter().for_each(|&(_, to)| waiting[to as usize] += 1);
        let mut plies = vec![1; self.links.len()];
        let mut ready = vec![0];
        while let Some(at) = ready.pop() {
            let onward = &moves[moves.partition_point(|&(from, _)| from < at)..];
            for &(_, to) in onward.iter().take_while(|&&(from, _)| from == at) {
                plies[to as usize] = plies[to as usize].max(plies[at as usize] + 1);
                waiting[to as usize] -= 1;
                ready.extend((waiting[to as usize] == 0).then_some(to));
            }
        }
        if waiting.iter().any(|&count| count > 0) {
            usize::MAX
        } else {
            plies.into_iter().max().unwrap_or(0)
        }
    }
}

//! Counting move sequences, to compare rules with other programs'.

use rayon::prelude::*;

use crate::game::Game;
use crate::position::Position;
use crate::vocabulary::Move;

/// Plies that are split among threads.
const SHARED_PLIES: usize = 3;

/// The number of ways to play exactly `depth` more plies.
pub fn perft<G: Game>(position: &Position<G>, depth: usize) -> u64 {
    if position.plies() >= SHARED_PLIES || depth < 2 || position.ending().is_some() {
        return count(&mut position.clone(), depth, &mut Vec::new());
    }
    let after = |mv: Move| -> u64 {
        let mut next = position.clone();
        next.push(mv);
        perft(&next, depth - 1)
    };
    position.legal_moves().into_par_iter().map(after).sum()
}

fn count<G: Game>(position: &mut Position<G>, depth: usize, stack: &mut Vec<Move>) -> u64 {
    if depth == 0 {
        return 1;
    }
    if position.ending().is_some() {
        return 0;
    }
    let first = stack.len();
    position.game().legal_moves(position.state(), stack);
    let mut total = (stack.len() - first) as u64;
    if depth > 1 {
        total = 0;
        for index in first..stack.len() {
            position.push(stack[index]);
            total += count(position, depth - 1, stack);
            position.pop();
        }
    }
    stack.truncate(first);
    total
}

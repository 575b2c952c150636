//! Counting move sequences, to compare rules with other programs'.

use rayon::prelude::*;

use super::{Game, History, Move};

/// Plies that are split among threads.
const SHARED_PLIES: usize = 3;

/// The number of ways to play exactly `depth` more plies.
pub fn perft<G: Game>(history: &History<'_, G>, depth: usize) -> u64 {
    if history.plies() >= SHARED_PLIES || depth < 2 || history.ending().is_some() {
        return count(&mut history.clone(), depth, &mut Vec::new());
    }
    let after = |mv: Move| -> u64 {
        let mut next = history.clone();
        next.play(mv);
        perft(&next, depth - 1)
    };
    history.legal_moves().into_par_iter().map(after).sum()
}

fn count<G: Game>(history: &mut History<'_, G>, depth: usize, stack: &mut Vec<Move>) -> u64 {
    if depth == 0 {
        return 1;
    }
    if history.ending().is_some() {
        return 0;
    }
    let first = stack.len();
    history.game().legal_moves(history.state(), stack);
    let mut total = (stack.len() - first) as u64;
    if depth > 1 {
        total = 0;
        for index in first..stack.len() {
            history.play(stack[index]);
            total += count(history, depth - 1, stack);
            history.undo();
        }
    }
    stack.truncate(first);
    total
}

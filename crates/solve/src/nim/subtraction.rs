//! Subtraction games: Sprague and Grundy's theory in normal play, and a search in misère.

use std::sync::{Mutex, PoisonError};

use cairn_core::{Exhausted, Game, GameExt, Meter, Result};
use cairn_games::{Heaps, Nim};
use rustc_hash::FxHashMap;

/// Positions that are remembered before the search starts afresh; they take about 500 MB.
const MAX_REMEMBERED: usize = 3_500_000;

/// The Grundy number of each heap up to `largest`: the least that no move from it reaches.
pub fn grundy_numbers(takes: &[u32], largest: usize) -> Vec<usize> {
    let mut numbers: Vec<usize> = Vec::new();
    for heap in 0..=largest {
        let mut is_reached = vec![false; takes.len() + 1];
        for left in takes.iter().filter_map(|&take| heap.checked_sub(take as usize)) {
            is_reached[numbers[left]] = true;
        }
        numbers.push(is_reached.iter().take_while(|&&reached| reached).count());
    }
    numbers
}

/// Who wins in misère play, where no number for each heap decides it.
#[derive(Default)]
pub struct MisereSearch {
    /// Whether the mover wins, by sorted heaps.
    known: Mutex<FxHashMap<Heaps, bool>>,
}

impl MisereSearch {
    /// Whether all of a game's positions fit in the table.
    pub fn covers(game: &Nim) -> bool {
        let mut heaps = game.heaps.to_vec();
        heaps.sort_unstable();
        // Sorted positions by the size of their last heap.
        let mut ending_in: Vec<usize> = vec![1];
        for heap in heaps {
            ending_in.resize(usize::from(heap) + 1, 0);
            for size in 1..ending_in.len() {
                ending_in[size] = ending_in[size].saturating_add(ending_in[size - 1]);
            }
        }
        ending_in.into_iter().fold(0, usize::saturating_add) < MAX_REMEMBERED
    }

    pub fn mover_wins(
        &self,
        game: &Nim,
        state: &Heaps,
        meter: &mut Meter,
    ) -> Result<bool, Exhausted> {
        wins(game, state, &mut self.known.lock().unwrap_or_else(PoisonError::into_inner), meter)
    }
}

fn wins(
    game: &Nim,
    state: &Heaps,
    known: &mut FxHashMap<Heaps, bool>,
    meter: &mut Meter,
) -> Result<bool, Exhausted> {
    let mut sizes: Vec<usize> = game.sizes(state).collect();
    sizes.sort_unstable();
    let key = game.position(sizes);
    if let Some(&wins) = known.get(&key) {
        return Ok(wins);
    }
    meter.spend()?;
    let moves = game.moves(state);
    let mut mover_wins = moves.is_empty();
    for mv in moves.into_iter().rev() {
        if !wins(game, &game.play(state, mv), known, meter)? {
            mover_wins = true;
            break;
        }
    }
    if known.len() >= MAX_REMEMBERED {
        known.clear();
    }
    known.insert(key, mover_wins);
    Ok(mover_wins)
}

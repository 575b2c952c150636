//! Bouton's solution of Nim (1901), and its extension to subtraction games.

use cairn_core::{Game, Meter, Position, Stream};
use cairn_games::{Heaps, Nim};

use super::subtraction::{MisereSearch, grundy_numbers};
use crate::general::SEARCH_NODES;
use crate::oracle::{Bounds, Oracle, Question};

/// The stones within which the misère search is quick on any number of heaps.
const MISERE_STONES: u32 = 40;

pub struct NimOracle {
    game: Nim,
    /// For each size of a heap.
    grundy: Vec<usize>,
    /// For misère subtraction games.
    search: Option<MisereSearch>,
    /// Whether every position can be solved.
    is_total: bool,
}

impl NimOracle {
    pub fn new(game: Nim) -> Self {
        let largest = game.largest();
        let grundy = match &game.takes {
            Some(takes) => grundy_numbers(takes, largest),
            None => (0..=largest).collect(),
        };
        let search = (game.misere && game.takes.is_some()).then(MisereSearch::default);
        let is_total = search.is_none() || MisereSearch::covers(&game);
        Self { game, grundy, search, is_total }
    }

    fn xor(&self, state: &Heaps) -> usize {
        self.game.sizes(state).fold(0, |xor, size| xor ^ self.grundy[size])
    }

    /// Misère Nim turns the rule round once no heap has two stones.
    fn is_reversed(&self, state: &Heaps) -> bool {
        self.game.misere && self.game.sizes(state).all(|size| size < 2)
    }
}

impl Oracle<Nim> for NimOracle {
    fn bounds(&self, position: &Position<Nim>, _: Question, meter: &mut Meter) -> Bounds {
        let state = position.state();
        let wins = match &self.search {
            Some(search) => search.mover_wins(&self.game, state, meter),
            None => Ok((self.xor(state) == 0) == self.is_reversed(state)),
        };
        wins.map_or(Bounds { lower: -1, upper: 1 }, |wins| {
            Bounds::exactly(if wins { 1 } else { -1 })
        })
    }

    fn reach(&self) -> u32 {
        if self.is_total { u32::MAX } else { MISERE_STONES }
    }

    fn usual_nodes(&self) -> Option<u64> {
        (!self.is_total).then_some(SEARCH_NODES)
    }

    fn all_positions(&self, limit: usize) -> Option<Vec<Heaps>> {
        let radices = || self.game.heaps.iter().map(|&full| usize::from(full) + 1);
        let count = radices().try_fold(1, usize::checked_mul).filter(|&count| count <= limit)?;
        let nth = |mut index: usize| -> Heaps {
            self.game.position(radices().map(|radix| {
                let size = index % radix;
                index /= radix;
                size
            }))
        };
        Some((0..count).map(nth).filter(|state| self.game.ending(state).is_none()).collect())
    }

    fn any_position(&self, random: &mut Stream) -> Option<Heaps> {
        let sizes = self.game.heaps.iter().map(|&full| random.below(usize::from(full) + 1));
        self.is_total.then(|| self.game.position(sizes))
    }

    fn grundy(&self, state: &Heaps) -> Option<u32> {
        (!self.game.misere).then(|| self.xor(state) as u32)
    }

    fn explain(&self, state: &Heaps) -> Option<String> {
        if self.search.is_some() {
            return None;
        }
        let largest = self.game.sizes(state).map(|size| self.grundy[size]).max();
        let digits = largest.unwrap_or(0).max(1).ilog2() + 1;
        let row = |label: &str, number: usize| -> String {
            let bits: String =
                (0..digits).rev().map(|bit| [" 0", " 1"][number >> bit & 1]).collect();
            format!("  {label:<5}{number:>5} {bits}")
        };
        let heap = |(heap, size): (usize, usize)| -> String {
            let row = row(&format!("h{}", heap + 1), self.grundy[size]);
            if self.game.takes.is_some() {
                format!("{row}   the Grundy number of {size}")
            } else {
                row
            }
        };
        let mut lines: Vec<String> = self.game.sizes(state).enumerate().map(heap).collect();
        lines.push(format!("  {}", "-".repeat(11 + 2 * digits as usize)));
        lines.push(row("XOR", self.xor(state)));
        lines.push(String::from(match (self.is_reversed(state), self.game.misere) {
            (true, _) => {
                "  No heap has two stones, so in misère the mover loses when the XOR is 1."
            }
            (false, true) => "  While a heap has two stones, the mover loses when the XOR is 0.",
            (false, false) => "  The mover loses when the XOR is 0.",
        }));
        Some(lines.join("\n"))
    }
}

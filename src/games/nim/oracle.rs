//! Bouton's solution of Nim (1901).

use super::{Heaps, Nim};
use crate::budget::Meter;
use crate::game::{Game, History, Stream};
use crate::oracle::{Bounds, Oracle, Question};

pub struct NimOracle(pub Nim);

impl NimOracle {
    fn xor(&self, state: &Heaps) -> usize {
        self.0.sizes(state).fold(0, |xor, size| xor ^ size)
    }

    /// Misère play turns the rule round once no heap has two stones.
    fn is_reversed(&self, state: &Heaps) -> bool {
        self.0.misere && self.0.sizes(state).all(|size| size < 2)
    }
}

impl Oracle<Nim> for NimOracle {
    fn bounds(&self, history: &History<'_, Nim>, _: Question, _: &mut Meter) -> Bounds {
        let state = history.state();
        Bounds::exactly(if (self.xor(state) == 0) == self.is_reversed(state) { 1 } else { -1 })
    }

    fn reach(&self) -> u32 {
        u32::MAX
    }

    fn all_positions(&self, limit: usize) -> Option<Vec<Heaps>> {
        let radices = || self.0.heaps.iter().map(|&full| usize::from(full) + 1);
        let count = radices().try_fold(1, usize::checked_mul).filter(|&count| count <= limit)?;
        let nth = |mut index: usize| -> Heaps {
            self.0.position(radices().map(|radix| {
                let size = index % radix;
                index /= radix;
                size
            }))
        };
        Some((0..count).map(nth).filter(|state| self.0.ending(state).is_none()).collect())
    }

    fn any_position(&self, random: &mut Stream) -> Option<Heaps> {
        Some(self.0.position(self.0.heaps.iter().map(|&full| random.below(usize::from(full) + 1))))
    }

    fn grundy(&self, state: &Heaps) -> Option<u32> {
        (!self.0.misere).then(|| self.xor(state) as u32)
    }

    fn explain(&self, state: &Heaps) -> Option<String> {
        let digits = self.0.sizes(state).max().unwrap_or(0).max(1).ilog2() + 1;
        let row = |label: &str, number: usize| -> String {
            let bits: String =
                (0..digits).rev().map(|bit| [" 0", " 1"][number >> bit & 1]).collect();
            format!("  {label:<5}{number:>5} {bits}")
        };
        let heap =
            |(heap, size): (usize, usize)| -> String { row(&format!("h{}", heap + 1), size) };
        let mut lines: Vec<String> = self.0.sizes(state).enumerate().map(heap).collect();
        lines.push(format!("  {}", "-".repeat(11 + 2 * digits as usize)));
        lines.push(row("XOR", self.xor(state)));
        lines.push(String::from(match (self.is_reversed(state), self.0.misere) {
            (true, _) => {
                "  No heap has two stones, so in misère the mover loses when the XOR is 1."
            }
            (false, true) => "  While a heap has two stones, the mover loses when the XOR is 0.",
            (false, false) => "  The mover loses when the XOR is 0.",
        }));
        Some(lines.join("\n"))
    }
}

//! A layer's activations.

use fearless_simd::Simd;

use crate::panels::{SPAN, Sum};
use crate::rows::Rows;

/// A row of values for each position, and which of them the next layer has to read.
#[derive(Default)]
pub struct Units {
    pub values: Rows,
    /// A word for each panel of each row.
    masks: Vec<u64>,
    panels: usize,
}

impl Units {
    /// Leaves the contents arbitrary.
    #[inline(always)]
    pub fn reshape(&mut self, count: usize, panels: usize) {
        self.values.reshape(count, panels * SPAN);
        self.masks.resize(count * panels, 0);
        self.panels = panels;
    }

    #[inline(always)]
    pub fn set_relu<S: Simd>(&mut self, row: usize, panel: usize, sum: Sum<S>) {
        let strip = &mut self.values.blocks_mut(row).as_chunks_mut().0[panel];
        self.masks[row * self.panels + panel] = sum.store_relu(strip);
    }

    /// Has the next layer read the first `width` values of each row, as they were written.
    pub fn mark_all(&mut self, width: usize) {
        self.panels = width.div_ceil(SPAN);
        let word = |panel: usize| u64::MAX >> ((panel + 1) * SPAN).saturating_sub(width);
        self.masks.clear();
        for _ in 0..self.values.count() {
            self.masks.extend((0..self.panels).map(word));
        }
    }

    #[inline(always)]
    pub fn masks(&self, row: usize) -> &[u64] {
        &self.masks[row * self.panels..][..self.panels]
    }

    #[inline(always)]
    pub fn active(&self) -> u64 {
        self.masks.iter().map(|mask| u64::from(mask.count_ones())).sum()
    }
}

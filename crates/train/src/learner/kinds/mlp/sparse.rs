//! Matrices that are mostly zeros, and their products.

use std::ops::Range;

use cairn_net::Matrix;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::panels::{Panels, SPAN, Strip, Sum, set_bits};

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub row: u32,
    pub column: u32,
    pub value: f32,
}

/// The entries that are not zero, row after row.
pub struct Sparse {
    entries: Vec<Entry>,
    /// Where each row starts, and where the last one ends.
    starts: Vec<usize>,
    columns: usize,
}

impl Sparse {
    /// Sorts the entries into their rows, and keeps their order within each.
    pub fn new([rows, columns]: [usize; 2], unsorted: impl Iterator<Item = Entry> + Clone) -> Self {
        let mut starts = vec![0; rows + 2];
        for entry in unsorted.clone() {
            starts[entry.row as usize + 2] += 1;
        }
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }
        let mut entries = vec![Entry::default(); starts[rows + 1]];
        for entry in unsorted {
            let next = &mut starts[entry.row as usize + 1];
            entries[*next] = entry;
            *next += 1;
        }
        starts.pop();
        Self { entries, starts, columns }
    }

    /// With a 1 at each of `places`, of which a row has `each`.
    pub fn of_ones(places: &[usize], each: usize, columns: usize) -> Self {
        let mut entries = Vec::with_capacity(places.len());
        for (row, places) in (0..).zip(places.chunks(each)) {
            let one = |&place: &usize| Entry { row, column: place as u32, value: 1.0 };
            entries.extend(places.iter().map(one));
        }
        Self { entries, starts: (0..=places.len()).step_by(each).collect(), columns }
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[Entry] {
        &self.entries[self.starts[index]..self.starts[index + 1]]
    }

    pub fn transposed(&self) -> Self {
        let flip =
            |&Entry { row, column, value }: &Entry| Entry { row: column, column: row, value };
        Self::new([self.columns, self.rows()], self.entries.iter().map(flip))
    }

    #[inline(always)]
    fn row_times<S: Simd>(&self, simd: S, row: usize, panel: &[Strip]) -> Sum<S> {
        let mut sum = Sum::new(simd);
        for entry in self.row(row) {
            sum.add(entry.value, &panel[entry.column as usize]);
        }
        sum
    }

    /// `relu(self * other)`, where `other` has `columns` columns.
    #[inline(always)]
    pub fn relu_of_product<S: Simd>(&self, simd: S, other: &Panels, columns: usize) -> Self {
        let (mut entries, mut strip, mut starts) =
            (Vec::with_capacity(self.rows() * columns / 4), Strip::default(), vec![0]);
        for row in 0..self.rows() {
            for panel in 0..other.count() {
                let mask = self.row_times(simd, row, other.panel(panel)).store_relu(&mut strip);
                for index in set_bits(mask) {
                    let (column, value) = (panel * SPAN + index, strip.as_flattened()[index]);
                    entries.push(Entry { row: row as u32, column: column as u32, value });
                }
            }
            starts.push(entries.len());
        }
        Self { entries, starts, columns }
    }

    /// Adds some rows of `self * other` to `total`.
    #[inline(always)]
    pub fn add_product<S: Simd>(
        &self,
        simd: S,
        rows: Range<usize>,
        other: &Panels,
        total: &mut Matrix,
    ) {
        let mut strip = Strip::default();
        for panel in 0..other.count() {
            for (row, total) in rows.clone().zip(total.values.chunks_mut(total.shape[1])) {
                if self.row(row).is_empty() {
                    continue;
                }
                self.row_times(simd, row, other.panel(panel)).store(&mut strip);
                for (total, part) in total[panel * SPAN..].iter_mut().zip(strip.as_flattened()) {
                    *total += part;
                }
            }
        }
    }

    /// Adds some rows of `self * other` to `total`.
    pub fn add_sparse_product(&self, rows: Range<usize>, other: &Self, total: &mut Matrix) {
        for (row, total) in rows.zip(total.values.chunks_mut(total.shape[1])) {
            for factor in self.row(row) {
                for entry in other.row(factor.column as usize) {
                    total[entry.column as usize] += factor.value * entry.value;
                }
            }
        }
    }

    /// Replaces each entry with the one at its place in `left * transpose(right)`.
    #[inline(always)]
    pub fn refill<S: Simd>(&mut self, simd: S, left: &Panels, right: &Panels) {
        for entry in &mut self.entries {
            let mut sum = f32x16::splat(simd, 0.0);
            for panel in 0..left.count() {
                let left = &left.panel(panel)[entry.row as usize];
                for (a, b) in left.iter().zip(&right.panel(panel)[entry.column as usize]) {
                    let b = f32x16::load_array_ref(simd, b);
                    sum += f32x16::load_array_ref(simd, a) * b;
                }
            }
            entry.value = sum.reduce_sum();
        }
    }
}

//! A matrix of 16-bit integers, and sums of a few of its rows.
//!
//! Sums wrap around, so their order does not matter, and only the whole of one has to fit.

use cairn_search::ROUNDER;
use fearless_simd::{i16x32, prelude::*};

/// Integers in a block: one AVX-512 register, two of AVX2 or four of NEON.
pub const BLOCK: usize = 32;
/// Keeps a scale finite where everything is zero.
pub const TINY: f32 = 1e-9;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block(pub [i16; BLOCK]);

impl Block {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i16x32<S> {
        i16x32::load_array_ref(simd, &self.0)
    }
}

/// Rows, each padded with zeros to whole blocks.
pub struct Table {
    blocks: Vec<Block>,
    stride: usize,
}

/// Which rows to add up, and how.
pub trait Terms {
    /// Their sum over `N` blocks. `row` gives those blocks of a row.
    fn sum<'t, S: Simd, const N: usize>(
        &self,
        simd: S,
        row: impl Fn(usize) -> &'t [Block; N],
    ) -> [i16x32<S>; N];
}

/// These rows, as they are.
impl Terms for [u32] {
    #[inline(always)]
    fn sum<'t, S: Simd, const N: usize>(
        &self,
        simd: S,
        row: impl Fn(usize) -> &'t [Block; N],
    ) -> [i16x32<S>; N] {
        let mut sums = [i16x32::splat(simd, 0); N];
        for &index in self {
            for (sum, block) in sums.iter_mut().zip(row(index as usize)) {
                *sum += block.load(simd);
            }
        }
        sums
    }
}

impl Table {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let stride = columns.div_ceil(BLOCK);
        Self { blocks: vec![Block::default(); rows * stride], stride }
    }

    /// Stores each value times its column's scale, rounded. What does not fit wraps around.
    pub fn set_row(&mut self, row: usize, values: &[f32], scales: &[f32]) {
        let parts = values.chunks(BLOCK).zip(scales.chunks(BLOCK));
        for (block, (values, scales)) in self.blocks[row * self.stride..].iter_mut().zip(parts) {
            for (place, (value, scale)) in block.0.iter_mut().zip(values.iter().zip(scales)) {
                *place = (value * scale + ROUNDER).to_bits() as i16;
            }
        }
    }

    /// The blocks in a row.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Makes `sums` a row, with the sum of `terms`.
    #[inline(always)]
    pub fn sum<S: Simd>(&self, simd: S, terms: &(impl Terms + ?Sized), sums: &mut Vec<Block>) {
        sums.resize(self.stride, Block::default());
        let mut first = 0;
        while first < self.stride {
            // As many blocks at a time as AVX2 has registers for.
            first += match self.stride - first {
                1 => self.sum_blocks::<S, 1>(simd, terms, first, sums),
                2 | 3 => self.sum_blocks::<S, 2>(simd, terms, first, sums),
                6 => self.sum_blocks::<S, 6>(simd, terms, first, sums),
                _ => self.sum_blocks::<S, 4>(simd, terms, first, sums),
            };
        }
    }

    #[inline(always)]
    fn sum_blocks<S: Simd, const N: usize>(
        &self,
        simd: S,
        terms: &(impl Terms + ?Sized),
        first: usize,
        sums: &mut [Block],
    ) -> usize {
        let (blocks, stride) = (&self.blocks[first..], self.stride as u32);
        let found = terms.sum::<S, N>(
            simd,
            #[inline(always)]
            |row| {
                let start = (row as u32 * stride) as usize;
                blocks[start..start + N].try_into().expect("it has N blocks")
            },
        );
        for (sum, block) in found.into_iter().zip(&mut sums[first..first + N]) {
            sum.store_array(&mut block.0);
        }
        N
    }
}

/// What a column is multiplied by, so that a sum of `terms` rounded rows fits if the exact sum is
/// within `bound` of zero.
pub fn table_scale(bound: f32, terms: usize) -> f32 {
    (f32::from(i16::MAX) - terms.min(1 << 14) as f32) / bound.max(TINY)
}

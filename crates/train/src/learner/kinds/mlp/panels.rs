//! A matrix that is packed for adding up a few of its rows.

use cairn_net::{LANES, Rows};
use fearless_simd::{f32x16, prelude::*};

/// Blocks that are summed together: enough to hide the latency of a multiply-add.
pub const GROUP: usize = 4;
/// The columns of a usual panel, and the bits of a mask.
pub const SPAN: usize = GROUP * LANES;

/// One row of one panel.
pub type Strip<const N: usize = GROUP> = [[f32; LANES]; N];

/// A matrix cut into panels `N` blocks wide, each small enough to stay in a fast cache.
pub struct Panels<const N: usize = GROUP>(Rows);

impl<const N: usize> Panels<N> {
    const SPAN: usize = N * LANES;

    pub fn zeros([rows, columns]: [usize; 2]) -> Self {
        Self(Rows::zeros(columns.div_ceil(Self::SPAN), rows * Self::SPAN))
    }

    /// Overwrites the rows from `first` on with `values`, which has `columns` in a row.
    pub fn set_rows(&mut self, first: usize, columns: usize, values: &[f32]) {
        for (row, values) in (first..).zip(values.chunks(columns)) {
            for (panel, values) in values.chunks(Self::SPAN).enumerate() {
                self.0.row_mut(panel)[row * Self::SPAN..][..values.len()].copy_from_slice(values);
            }
        }
    }

    /// Gives a square layer of this size its skip connection, which then costs nothing.
    pub fn add_identity(&mut self, size: usize) {
        let span = Self::SPAN;
        for unit in 0..size {
            self.0.row_mut(unit / span)[unit * span + unit % span] += 1.0;
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.0.count()
    }

    #[inline(always)]
    pub fn panel(&self, index: usize) -> &[Strip<N>] {
        self.0.blocks(index).as_chunks().0
    }
}

/// A weighted sum of strips, held in registers.
pub struct Sum<S: Simd, const N: usize = GROUP> {
    simd: S,
    blocks: [f32x16<S>; N],
}

impl<S: Simd, const N: usize> Sum<S, N> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { simd, blocks: [f32x16::splat(simd, 0.0); N] }
    }

    #[inline(always)]
    pub fn add(&mut self, factor: f32, strip: &Strip<N>) {
        for (sum, block) in self.blocks.iter_mut().zip(strip) {
            *sum += f32x16::load_array_ref(self.simd, block) * factor;
        }
    }

    #[inline(always)]
    pub fn store(self, strip: &mut Strip<N>) {
        for (sum, block) in self.blocks.into_iter().zip(strip) {
            sum.store_array(block);
        }
    }

    /// Stores the ReLU of the sums, and returns a bit for each that is not zero.
    #[inline(always)]
    pub fn store_relu(self, strip: &mut Strip<N>) -> u64 {
        let mut mask = 0;
        for (index, block) in strip.iter_mut().enumerate() {
            let sum = self.blocks[index];
            sum.max(0.0).store_array(block);
            mask |= sum.simd_gt(0.0).to_bitmask() << (LANES * index);
        }
        mask
    }
}

/// The places of a mask's set bits, from the lowest.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}

//! A layer's activations: the few that are not zero, as 16-bit integers.
//!
//! Each position's are scaled to one length, so none is clipped however a network was trained.

use std::ops::Range;

use cairn_search::ROUNDER;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x8, i16x32, i32x16};

use super::table::{BLOCK, Block, TINY, Terms};
use crate::rows::Rows;

/// The Euclidean length of a position's values.
pub const LENGTH: f32 = 32_000.0;

/// The activations of a batch, position after position.
#[derive(Default)]
pub struct Units {
    /// The units that are on, and their values. A zero completes a position's odd number of them.
    places: Vec<i16>,
    values: Vec<i16>,
    /// Each position's part of those, and what its values are multiples of.
    positions: Vec<(Range<usize>, f32)>,
    /// Working memory.
    steps: Vec<f32>,
}

/// One position's activations, two at a time.
pub struct Active<'a> {
    places: &'a [[i16; 2]],
    values: &'a [[i16; 2]],
    pub step: f32,
}

/// Each unit's row times its value, over 65,536.
impl Terms for Active<'_> {
    #[inline(always)]
    fn sum<'t, S: Simd, const N: usize>(
        &self,
        simd: S,
        row: impl Fn(usize) -> &'t [Block; N],
    ) -> [i16x32<S>; N] {
        let mut sums = [i16x32::splat(simd, 0); N];
        for (places, values) in self.places.iter().zip(self.values) {
            let [first, second] = places.map(|place| usize::from(place as u16));
            let (first, second) = (row(first), row(second));
            // One product rounds down and the other up, so that their errors have no bias.
            for (sum, block) in sums.iter_mut().zip(first) {
                *sum += high_product(simd, block, values[0]);
            }
            for (sum, block) in sums.iter_mut().zip(second) {
                *sum -= high_product(simd, block, values[1].wrapping_neg());
            }
        }
        sums
    }
}

/// The upper half of each product, which is one instruction on x86.
#[inline(always)]
fn high_product<S: Simd>(simd: S, block: &Block, factor: i16) -> i16x32<S> {
    let mut products = [0; BLOCK];
    for (product, &weight) in products.iter_mut().zip(&block.0) {
        *product = ((i32::from(weight) * i32::from(factor)) >> 16) as i16;
    }
    i16x32::load_array(simd, products)
}

impl Units {
    /// Begins a batch of `count` positions, with this many blocks of units each.
    #[inline(always)]
    pub fn begin(&mut self, count: usize, blocks: usize) {
        self.positions.clear();
        let room = (count * blocks + 1) * BLOCK;
        if self.places.len() < room {
            self.places.resize(room, 0);
            self.values.resize(room, 0);
        }
    }

    /// Adds a position by the ReLU of these sums.
    #[inline(always)]
    pub fn push_relu<S: Simd>(&mut self, simd: S, sums: &[Block]) {
        let span = self.keep_above(simd, sums, 0);
        let values = &mut self.values[span.start..][..span.len().next_multiple_of(BLOCK)];
        let (values, mut squares) = (values.as_chunks_mut().0, f32x16::splat(simd, 0.0));
        for block in &*values {
            let block = i16x32::load_array_ref(simd, block);
            squares += block.pairwise_dot_product(block).to_float::<f32x16<S>>();
        }
        let step = step(squares);
        for block in values {
            let (low, high) = i16x32::load_array_ref(simd, block).widen();
            rounded([low.to_float(), high.to_float()], step).store_array(block);
        }
        self.positions.push((span, step));
    }

    /// Takes a whole batch of floats, through a ReLU if asked. `blocks` is working memory.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, floats: &Rows, relu: bool, blocks: &mut Vec<Block>) {
        let (least, off) = if relu { (0.0, 0) } else { (f32::MIN, i16::MIN) };
        blocks.resize(floats.stride() / BLOCK, Block::default());
        self.begin(floats.count(), blocks.len());
        // The steps come first, so that nothing waits for their square roots.
        self.steps.clear();
        for position in 0..floats.count() {
            let mut squares = f32x16::splat(simd, 0.0);
            for block in floats.blocks(position) {
                let block = f32x16::load_array_ref(simd, block).max(least);
                squares += block * block;
            }
            self.steps.push(step(squares));
        }
        for position in 0..floats.count() {
            let (step, halves) = (self.steps[position], floats.blocks(position).as_chunks().0);
            for (block, [low, high]) in blocks.iter_mut().zip(halves) {
                let low = f32x16::load_array_ref(simd, low).max(least);
                let high = f32x16::load_array_ref(simd, high).max(least);
                rounded([low, high], step).store_array(&mut block.0);
            }
            let span = self.keep_above(simd, blocks, off);
            self.positions.push((span, step));
        }
    }

    /// Appends the units that are above `off`, with no branch that depends on them. A block of
    /// zeros follows.
    #[inline(always)]
    fn keep_above<S: Simd>(&mut self, simd: S, blocks: &[Block], off: i16) -> Range<usize> {
        let start = self.active();
        let (places, values) = (&mut self.places[start..], &mut self.values[start..]);
        let (mut numbers, mut count) = (i16x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]), 0);
        for block in blocks {
            let (places, values) = (&mut places[count..][..BLOCK], &mut values[count..][..BLOCK]);
            let mut found = 0;
            for group in block.0.as_chunks().0 {
                let group = i16x8::load_array_ref(simd, group);
                let is_on = group.simd_gt(off);
                numbers.compress(is_on).store_slice(&mut places[found..][..8]);
                group.compress(is_on).store_slice(&mut values[found..][..8]);
                found += (is_on.to_bitmask() as u8).count_ones() as usize;
                numbers += 8;
            }
            count += found;
        }
        places[count] = 0;
        values[count..][..BLOCK].fill(0);
        start..start + count.next_multiple_of(2)
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.positions.len()
    }

    /// The units that are on, in all the positions.
    #[inline(always)]
    pub fn active(&self) -> usize {
        self.positions.last().map_or(0, |(span, _)| span.end)
    }

    #[inline(always)]
    pub fn of(&self, position: usize) -> Active<'_> {
        let (span, step) = &self.positions[position];
        Active {
            places: self.places[span.clone()].as_chunks().0,
            values: self.values[span.clone()].as_chunks().0,
            step: *step,
        }
    }
}

/// What values with these squares become multiples of.
#[inline(always)]
fn step<S: Simd>(squares: f32x16<S>) -> f32 {
    squares.reduce_sum().sqrt().max(TINY) / LENGTH
}

#[inline(always)]
fn rounded<S: Simd>([low, high]: [f32x16<S>; 2], step: f32) -> i16x32<S> {
    let (scale, offset) = (step.recip(), ROUNDER.to_bits() as i32);
    let low: i32x16<S> = (low * scale + ROUNDER).bitcast();
    let high: i32x16<S> = (high * scale + ROUNDER).bitcast();
    (low - offset).saturating_narrow(high - offset)
}

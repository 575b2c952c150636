//! Remembering predictions, since one move's search meets many of the last one's positions.

use std::hash::BuildHasher;

use cairn_core::Layout;
use rustc_hash::FxBuildHasher;

use crate::evaluator::{Estimate, Evaluator, Inferences};
use crate::inputs::Inputs;

/// The most memory that one cache takes, whatever number of entries is asked for.
const MAX_BYTES: usize = 64 << 20;

/// An evaluator behind a direct-mapped cache. Keys are whole positions, so answers never differ.
pub struct Cached<E> {
    inner: E,
    width: usize,
    /// Logits kept for each entry: the most moves that a position can have.
    stride: usize,
    keys: Vec<i16>,
    logits: Vec<f32>,
    estimates: Vec<Option<Estimate>>,
    misses: Inputs,
    /// For each miss, its index in the batch and its slot.
    missed: Vec<(usize, usize)>,
    fresh: Inferences,
    evaluations: u64,
}

impl<E: Evaluator> Cached<E> {
    /// With 0 entries, everything goes to `inner`.
    pub fn new(inner: E, layout: &Layout, entries: usize) -> Self {
        let (width, stride) = (layout.cells.len(), layout.moves);
        let entries = entries.min(MAX_BYTES / (2 * width + 4 * stride + 16));
        Self {
            inner,
            width,
            stride,
            keys: vec![0; entries * width],
            logits: vec![0.0; entries * stride],
            estimates: vec![None; entries],
            misses: Inputs::new(width),
            missed: Vec::new(),
            fresh: Inferences::default(),
            evaluations: 0,
        }
    }

    pub fn inner(&self) -> &E {
        &self.inner
    }

    /// How many positions have reached the inner evaluator.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    fn look_up(&mut self, inputs: &Inputs, inferences: &mut Inferences) {
        self.misses.clear();
        self.missed.clear();
        for index in 0..inputs.len() {
            let cells = inputs.cells(index);
            let slot = FxBuildHasher.hash_one(cells) as usize % self.estimates.len();
            match self.estimates[slot] {
                Some(estimate) if self.keys[slot * self.width..][..self.width] == *cells => {
                    let logits = &mut inferences.logits[inputs.span(index)];
                    logits.copy_from_slice(&self.logits[slot * self.stride..][..logits.len()]);
                    inferences.estimates[index] = estimate;
                }
                _ => {
                    self.misses.push_from(inputs, index);
                    self.missed.push((index, slot));
                }
            }
        }
    }
}

impl<E: Evaluator> Evaluator for Cached<E> {
    fn evaluate(&mut self, inputs: &Inputs, inferences: &mut Inferences) {
        if self.estimates.is_empty() {
            self.evaluations += inputs.len() as u64;
            return self.inner.evaluate(inputs, inferences);
        }
        inferences.logits.resize(inputs.total_moves(), 0.0);
        inferences.estimates.resize(inputs.len(), Estimate::default());
        self.look_up(inputs, inferences);
        self.inner.evaluate(&self.misses, &mut self.fresh);
        self.evaluations += self.misses.len() as u64;
        for (miss, &(index, slot)) in self.missed.iter().enumerate() {
            let logits = &self.fresh.logits[self.misses.span(miss)];
            inferences.logits[inputs.span(index)].copy_from_slice(logits);
            inferences.estimates[index] = self.fresh.estimates[miss];
            self.keys[slot * self.width..][..self.width].copy_from_slice(inputs.cells(index));
            self.logits[slot * self.stride..][..logits.len()].copy_from_slice(logits);
            self.estimates[slot] = Some(self.fresh.estimates[miss]);
        }
    }
}

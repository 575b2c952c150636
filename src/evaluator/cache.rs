//! Remembering predictions, since one move's search meets many of the last one's positions.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Estimate, Evaluator, Positions, Predictions};
use crate::game::Layout;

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
    misses: Positions,
    /// For each miss, its index in the batch and its slot.
    missed: Vec<(usize, usize)>,
    fresh: Predictions,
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
            misses: Positions::new(width),
            missed: Vec::new(),
            fresh: Predictions::default(),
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

    fn look_up(&mut self, positions: &Positions, predictions: &mut Predictions) {
        self.misses.clear();
        self.missed.clear();
        for index in 0..positions.len() {
            let cells = positions.cells(index);
            let slot = FxBuildHasher.hash_one(cells) as usize % self.estimates.len();
            match self.estimates[slot] {
                Some(estimate) if self.keys[slot * self.width..][..self.width] == *cells => {
                    let logits = &mut predictions.logits[positions.span(index)];
                    logits.copy_from_slice(&self.logits[slot * self.stride..][..logits.len()]);
                    predictions.estimates[index] = estimate;
                }
                _ => {
                    self.misses.push_from(positions, index);
                    self.missed.push((index, slot));
                }
            }
        }
    }
}

impl<E: Evaluator> Evaluator for Cached<E> {
    fn evaluate(&mut self, positions: &Positions, predictions: &mut Predictions) {
        if self.estimates.is_empty() {
            self.evaluations += positions.len() as u64;
            return self.inner.evaluate(positions, predictions);
        }
        predictions.logits.resize(positions.total_moves(), 0.0);
        predictions.estimates.resize(positions.len(), Estimate::default());
        self.look_up(positions, predictions);
        self.inner.evaluate(&self.misses, &mut self.fresh);
        self.evaluations += self.misses.len() as u64;
        for (miss, &(index, slot)) in self.missed.iter().enumerate() {
            let logits = &self.fresh.logits[self.misses.span(miss)];
            predictions.logits[positions.span(index)].copy_from_slice(logits);
            predictions.estimates[index] = self.fresh.estimates[miss];
            self.keys[slot * self.width..][..self.width].copy_from_slice(positions.cells(index));
            self.logits[slot * self.stride..][..logits.len()].copy_from_slice(logits);
            self.estimates[slot] = Some(self.fresh.estimates[miss]);
        }
    }
}

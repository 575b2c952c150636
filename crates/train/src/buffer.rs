//! The replay buffer: the samples of the latest iterations.

use std::collections::VecDeque;
use std::sync::Arc;

use cairn_core::{Purpose, Stream};

use crate::learner::{Learner, Losses};
use crate::samples::Samples;

/// The oldest samples go once the buffer takes this much memory, whatever its window.
const MAX_BYTES: usize = 2 << 30;

/// One chunk of samples for each of a run of consecutive iterations.
#[derive(Default)]
pub struct ReplayBuffer {
    chunks: VecDeque<Arc<Samples>>,
    /// The number of samples up to the end of each chunk.
    ends: Vec<usize>,
}

impl ReplayBuffer {
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of iterations whose samples are held.
    pub fn iterations(&self) -> usize {
        self.chunks.len()
    }

    /// The number of samples from the latest iteration that made any.
    pub fn newest(&self) -> usize {
        self.chunks.iter().rfind(|chunk| !chunk.is_empty()).map_or(0, |chunk| chunk.len())
    }

    /// Adds an iteration's samples, and drops the oldest iterations that `window` samples can
    /// spare.
    pub fn push(&mut self, samples: impl Into<Arc<Samples>>, window: usize) {
        let samples = samples.into();
        let mut held = self.len() + samples.len();
        self.chunks.push_back(samples);
        let mut bytes: usize = self.chunks.iter().map(|chunk| chunk.bytes()).sum();
        while let Some(oldest) = self.chunks.front().filter(|_| self.chunks.len() > 1)
            && (held - oldest.len() >= window || bytes > MAX_BYTES || oldest.is_empty())
        {
            held -= oldest.len();
            bytes -= oldest.bytes();
            self.chunks.pop_front();
        }
        self.ends.clear();
        self.ends.extend(self.chunks.iter().scan(0, |total, chunk| {
            *total += chunk.len();
            Some(*total)
        }));
    }

    /// Has the learner take one step, on a batch that the seed and the step's number decide.
    pub fn train_step(&self, learner: &mut Learner, seed: u64) -> Losses {
        let step = learner.steps();
        learner.step(|shard, count| {
            self.draw(count, &mut Stream::new(seed, Purpose::Batches, &[step, shard as u64]))
        })
    }

    /// Draws uniformly, with replacement, from a buffer that is not empty.
    fn draw(&self, count: usize, random: &mut Stream) -> Samples {
        let mut batch = Samples::new(self.chunks[0].inputs().width());
        for _ in 0..count {
            let index = random.below(self.len());
            let chunk = self.ends.partition_point(|&end| end <= index);
            batch.push_from(&self.chunks[chunk], self.ends[chunk] - 1 - index);
        }
        batch
    }
}

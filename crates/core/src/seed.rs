//! Random streams that depend on a seed and a purpose, never on threads or timing.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::Distribution;

/// What a stream is for. Streams of different purposes are unrelated.
#[derive(Clone, Copy)]
pub enum Purpose {
    Weights = 1,
    SelfPlay = 2,
    Batches = 3,
    Openings = 4,
    Players = 5,
    TestPositions = 6,
    Conformance = 7,
    HeldOut = 8,
}

/// A reproducible source of random numbers.
#[derive(Clone, Debug)]
pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    /// The stream at `path`, such as `[iteration, game]`, under a seed.
    #[doc(hidden)]
    pub fn new(seed: u64, purpose: Purpose, path: &[u64]) -> Self {
        let scramble = |key: u64| -> u64 { Xoshiro256PlusPlus::seed_from_u64(key).random() };
        let root = scramble(scramble(seed) ^ purpose as u64);
        let key = path.iter().fold(root, |key, step| scramble(key ^ step));
        Self(Xoshiro256PlusPlus::seed_from_u64(key))
    }

    /// A uniform number in `0..bound`.
    ///
    /// # Panics
    /// If `bound` is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0.random_range(0..bound)
    }

    /// A uniform number in `[0, 1)`.
    pub fn unit(&mut self) -> f32 {
        self.0.random()
    }

    /// A new stream that is unrelated to what this one gives next.
    #[doc(hidden)]
    pub fn fork(&mut self) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(self.0.random()))
    }

    #[doc(hidden)]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    #[doc(hidden)]
    pub fn draw(&mut self, distribution: &impl Distribution<f64>) -> f32 {
        // Systems differ in the last bit of a logarithm, which this rounding drops.
        distribution.sample(&mut self.0) as f32
    }

    /// A standard Gumbel variate, always finite.
    #[doc(hidden)]
    pub fn gumbel(&mut self) -> f32 {
        -libm::logf(-libm::logf(self.unit().max(f32::MIN_POSITIVE)))
    }
}

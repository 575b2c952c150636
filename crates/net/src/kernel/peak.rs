//! The most arithmetic that this core can do, to hold the kernel against.

use std::hint::black_box;
use std::time::Instant;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use crate::rows::LANES;

const ROUNDS: usize = 1 << 18;

/// Multiply-adds a second, with nothing to load or store. It takes some milliseconds.
pub fn peak_multiply_adds() -> f64 {
    // Too few sums wait for each other, and too many do not fit the registers.
    let trial = |_| dispatch!(Level::new(), simd => rate::<_, 3>(simd).max(rate::<_, 6>(simd)).max(rate::<_, 12>(simd)));
    (0..5).map(trial).fold(0.0, f64::max)
}

#[inline(always)]
fn rate<S: Simd, const SUMS: usize>(simd: S) -> f64 {
    let (factor, step) = (black_box(0.5f32), f32x16::splat(simd, black_box(1.0)));
    let mut sums = black_box([step; SUMS]);
    let began = Instant::now();
    for _ in 0..ROUNDS {
        for sum in &mut sums {
            *sum = sum.mul_add(factor, factor);
        }
    }
    black_box(sums);
    (ROUNDS * SUMS * LANES) as f64 / began.elapsed().as_secs_f64()
}

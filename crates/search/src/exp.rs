//! An exponential for softmax, which search takes several times in each simulation.
//!
//! Like all of search, it gives the same bits on every processor. So it has no fused multiply-add,
//! and the few other functions come from `libm` and not from the system.

use std::f32::consts::LOG2_E;

use fearless_simd::{f32x8, prelude::*};

/// Below this the result would not be a normal float.
const LOWEST: f32 = -87.0;
/// Adding this to a small float rounds it to a whole number, and leaves that in the lowest bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// `e` to powers of at most 87, to five digits. It is never 0.
#[inline(always)]
pub fn exp<S: Simd>(powers: f32x8<S>) -> f32x8<S> {
    let binary = powers.max(LOWEST) * LOG2_E;
    let rounded = binary + ROUNDER;
    let x = binary - (rounded - ROUNDER);
    // 2^x from -1/2 to 1/2.
    let (low, high) = (x * 0.693_124_2 + 1.0, x * 0.055_906_4 + 0.240_241);
    let square = x * x;
    let fraction = (square * 0.009_582_85 + high) * square + low;
    fraction * f32x8::from_bits((rounded.to_bits() + 127) << 23)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn it_is_the_librarys_to_five_digits() {
        for level in [Level::new(), Level::baseline()] {
            let ours = |power: f32| dispatch!(level, simd => exp(f32x8::splat(simd, power))[3]);
            for power in (-8700..=8700).map(|step| step as f32 / 100.0) {
                assert!((ours(power) / power.exp() - 1.0).abs() < 2e-5, "{power}");
            }
            assert_eq!(ours(0.0), 1.0);
            assert!(ours(f32::NEG_INFINITY) > 0.0);
        }
    }
}

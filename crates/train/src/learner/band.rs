//! Some rows of a matrix under training, and AdamW's step on them.

use std::ops::Range;

use burn::optim::{AdamWConfig, AdamWState, AdaptiveMomentumState, Optimizer};
use burn::tensor::{Tensor, TensorData};

use super::tensors::with_values;

const BETAS: [f32; 2] = [0.9, 0.99];
const EPSILON: f32 = 1e-8;

/// Small bands share the cores evenly, and stay in the cache from their gradient to their step.
pub struct Band {
    pub matrix: usize,
    pub rows: Range<usize>,
    /// The weight, its running average, and Adam's two moments.
    pub parts: [Tensor<2>; 4],
}

/// One step of AdamW, and of the running average.
#[derive(Clone, Copy)]
pub struct Step {
    /// From 1.
    pub number: u64,
    pub rate: f32,
    pub weight_decay: f32,
    /// The new weight's share of the average.
    pub newest_share: f32,
}

impl Step {
    pub fn in_burn(self, parts: [Tensor<2>; 4], gradient: Tensor<2>) -> [Tensor<2>; 4] {
        let [weight, average, first, second] = parts;
        let config = AdamWConfig::new().with_beta_1(BETAS[0]).with_beta_2(BETAS[1]);
        let optimizer = config.with_epsilon(EPSILON).with_weight_decay(self.weight_decay).build();
        let moments = AdaptiveMomentumState::new(self.number as usize - 1, first, second);
        let (weight, state) =
            optimizer.step(self.rate.into(), weight, gradient, Some(AdamWState::new(moments)));
        let moments = state.expect("AdamW keeps a state").momentum;
        let average = average * (1.0 - self.newest_share) + weight.clone() * self.newest_share;
        [weight, average, moments.moment_1, moments.moment_2]
    }

    /// The same in one pass over the memory, where burn takes eighteen. It is for the processor.
    pub fn fused(self, parts: [Tensor<2>; 4], gradient: Tensor<2>) -> [Tensor<2>; 4] {
        let Self { number, rate, weight_decay, newest_share } = self;
        let unbias = BETAS.map(|beta| (1.0 - beta.powi(number.min(1 << 20) as i32)).recip());
        let (device, mut parts) = (gradient.device(), parts.map(Tensor::into_data));
        let [weights, averages, firsts, seconds] = parts.each_mut().map(floats);
        with_values(gradient, |gradients| {
            let moments = firsts.iter_mut().zip(seconds).zip(gradients);
            for ((weight, average), ((first, second), gradient)) in
                weights.iter_mut().zip(averages).zip(moments)
            {
                *first = *first * BETAS[0] + gradient * (1.0 - BETAS[0]);
                *second = *second * BETAS[1] + gradient * gradient * (1.0 - BETAS[1]);
                let change = *first * unbias[0] / ((*second * unbias[1]).sqrt() + EPSILON);
                *weight = *weight * (1.0 - rate * weight_decay) - rate * change;
                *average = *average * (1.0 - newest_share) + *weight * newest_share;
            }
        });
        parts.map(|data| Tensor::from_data(data, &device))
    }
}

fn floats(data: &mut TensorData) -> &mut [f32] {
    data.as_mut_slice().expect("every tensor holds f32")
}

#[cfg(test)]
mod tests {
    use cairn_core::{Purpose, Stream};
    use cairn_net::Matrix;

    use super::super::device::Device;
    use super::super::tensors::{matrix, tensor};
    use super::*;

    #[test]
    fn the_fused_step_is_burns() {
        let (device, mut random) =
            (Device::Cpu.open().unwrap(), Stream::new(1, Purpose::Weights, &[]));
        let mut draw = |least: f32| {
            let values = (0..60).map(|_| least + random.unit()).collect();
            tensor(Matrix { shape: [6, 10], values }, &device)
        };
        for number in [1, 7, 1 << 21] {
            let step = Step { number, rate: 0.1, weight_decay: 0.3, newest_share: 0.2 };
            let (parts, gradient) = ([-0.5, -0.5, -0.5, 0.0].map(&mut draw), draw(-0.5));
            let fused = step.fused(parts.clone(), gradient.clone()).map(matrix);
            for (ours, burns) in fused.iter().zip(step.in_burn(parts, gradient).map(matrix)) {
                assert!(ours.values.iter().zip(burns.values).all(|(a, b)| (a - b).abs() < 1e-5));
            }
        }
    }
}

//! PUCT in the tree, eight moves at a time, with AlphaZero's noise and sampling.

use cairn_core::{Stream, argmax};
use fearless_simd::{f32x8, prelude::*};
use rand_distr::Gamma;

use super::edges::{Best, Lanes, View};
use crate::formulas::{self, Edge};

/// Dirichlet concentration, summed over the legal moves.
const CONCENTRATION: f64 = 10.0;

#[inline(always)]
pub fn select<S: Simd>(simd: S, node: View<'_>, cpuct: f32, skips_proven: bool) -> usize {
    let zeros = f32x8::splat(simd, 0.0);
    let (mut mass, mut total) = (zeros, zeros);
    for index in 0..node.blocks.len() {
        let lanes = node.lanes(simd, index);
        mass += lanes.visited.select(lanes.prior, zeros);
        total += lanes.visits * lanes.utility;
    }
    let mean = (node.utility(node.estimate) + total.reduce_sum()) / (1.0 + node.visits);
    let unvisited = f32x8::splat(simd, formulas::first_play_urgency(mean, mass.reduce_sum()));
    let exploration = formulas::exploration(cpuct, node.visits);
    let mut best = Best::default();
    for index in 0..node.blocks.len() {
        let Lanes { legal, visited, prior, visits, utility } = node.lanes(simd, index);
        let utility = visited.select(utility, unvisited);
        let eligible = if skips_proven { legal & node.blocks[index].open(simd) } else { legal };
        best.offer(index, formulas::puct(utility, prior, visits, exploration), eligible);
    }
    best.index
}

/// Orders the root's moves at the end: by visits, then by value.
pub fn rating(root: View<'_>, edge: Edge) -> f32 {
    if edge.visits == 0.0 {
        return edge.prior - 1.0;
    }
    edge.visits + 0.4 * libm::tanhf(root.utility(edge.estimate) / 4.0)
}

/// Replaces a `share` of the priors with Dirichlet noise.
pub fn add_noise(priors: Vec<&mut f32>, share: f32, random: &mut Stream) {
    let gamma =
        Gamma::new(CONCENTRATION / priors.len() as f64, 1.0).expect("the shape is positive");
    let noise: Vec<f32> = priors.iter().map(|_| random.draw(&gamma).max(1e-12)).collect();
    let total: f32 = noise.iter().sum();
    for (prior, noise) in priors.into_iter().zip(noise) {
        *prior += share * (noise / total - *prior);
    }
}

/// Draws a move in proportion to visits ^ (1 / temperature).
pub fn sample(root: View<'_>, temperature: f32, random: &mut Stream) -> usize {
    // The Gumbel-max form takes no power and divides by nothing, so any temperature is safe.
    argmax(root.edges().map(|edge| {
        (edge.visits > 0.0, libm::logf(edge.visits.max(1.0)) + temperature * random.gumbel())
    }))
}

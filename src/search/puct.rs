//! PUCT, as in AlphaZero, with KataGo's value for unvisited moves.

use rand_distr::Gamma;

use super::argmax;
use super::tree::{Edge, View};
use crate::seed::Stream;

/// How far an unvisited move is assumed to fall short of its node, once all priors are visited.
const FIRST_PLAY_REDUCTION: f32 = 0.2;
/// Dirichlet concentration, summed over the legal moves.
const CONCENTRATION: f32 = 10.0;

#[inline]
pub fn select(node: View<'_>, exploration: f32) -> usize {
    let (mut mass, mut total) = (0.0, node.utility(node.estimate));
    for edge in node.edges {
        mass += if edge.visits > 0 { edge.prior } else { 0.0 };
        total += edge.visits as f32 * node.utility(edge.mean);
    }
    let visits = (1 + node.visits) as f32;
    let unvisited = total / visits - FIRST_PLAY_REDUCTION * f32::sqrt(mass);
    let bonus = exploration * visits.sqrt();
    argmax(node.edges.iter().map(|edge| {
        let utility = if edge.visits > 0 { node.utility(edge.mean) } else { unvisited };
        utility + bonus * edge.prior / (1 + edge.visits) as f32
    }))
}

/// Orders the root's moves at the end: by visits, then by value.
pub fn rating(root: View<'_>, edge: &Edge) -> f32 {
    match edge.visits {
        0 => edge.prior - 1.0,
        visits => visits as f32 + 0.4 * (root.utility(edge.mean) / 4.0).tanh(),
    }
}

/// Replaces a `share` of the priors with Dirichlet noise.
pub fn add_noise(edges: &mut [Edge], share: f32, random: &mut Stream) {
    let gamma = Gamma::new(CONCENTRATION / edges.len() as f32, 1.0).expect("the shape is positive");
    let noise: Vec<f32> = edges.iter().map(|_| random.draw(&gamma).max(1e-12)).collect();
    let total: f32 = noise.iter().sum();
    for (edge, noise) in edges.iter_mut().zip(noise) {
        edge.prior += share * (noise / total - edge.prior);
    }
}

/// Draws a move in proportion to visits ^ (1 / temperature).
pub fn sample(root: View<'_>, temperature: f32, random: &mut Stream) -> usize {
    // The Gumbel-max form takes no power and divides by nothing, so any temperature is safe.
    argmax(root.edges.iter().map(|edge| {
        (edge.visits > 0, (edge.visits.max(1) as f32).ln() + temperature * random.gumbel())
    }))
}

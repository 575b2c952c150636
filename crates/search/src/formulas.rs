//! The formulas of selection and backup, which the tree search and the graph search share.

use std::ops::{Add, Div, Mul};

use cairn_core::{Game, Move};

use crate::evaluator::Estimate;

/// How far an unvisited move is assumed to fall short of its node, once all priors are visited.
const FPU_REDUCTION: f32 = 0.2;

/// What a search knows of one move.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub mv: Move,
    /// Whether the estimate is exact.
    pub proven: bool,
    pub prior: f32,
    pub visits: f32,
    /// For the player who makes the move. It is zero before the first visit.
    pub estimate: Estimate,
}

/// What one stone of margin is worth, where a win is worth 1.
pub fn stone_value<G: Game>(game: &G, margin_weight: f32) -> f32 {
    2.0 * margin_weight / game.stones_in_play(&game.start()).max(1) as f32
}

/// What a search maximises: the result, and the margin with it.
#[inline(always)]
pub fn utility(estimate: Estimate, stone_value: f32) -> f32 {
    estimate.value + stone_value * estimate.margin
}

/// KataGo's utility for a move that has no visit, from the mean utility of its node and the sum of
/// the visited moves' priors.
#[inline(always)]
pub fn first_play_urgency(mean: f32, visited_prior: f32) -> f32 {
    mean - FPU_REDUCTION * visited_prior.sqrt()
}

/// The weight of the priors in a node whose moves have these `visits` in all.
#[inline(always)]
pub fn exploration(cpuct: f32, visits: f32) -> f32 {
    cpuct * (1.0 + visits).sqrt()
}

/// AlphaZero's PUCT score, for one move or for a vector of them. The highest is visited next.
#[inline(always)]
pub fn puct<T>(utility: T, prior: T, visits: T, exploration: f32) -> T
where
    T: Add<Output = T> + Div<Output = T> + Add<f32, Output = T> + Mul<f32, Output = T>,
{
    utility + prior * exploration / (visits + 1.0)
}

/// A node's estimate by the MixMax backup: the mean, moved towards its `best` move's estimate as
/// the visits grow. A mean counts the bad moves that were tried, and the best of a few visits is
/// mostly luck. `total` is the evaluator's estimate plus each move's times its visits.
#[inline(always)]
pub fn backup(total: Estimate, best: Estimate, visits: f32, mixmax: f32) -> Estimate {
    let share = (1.0 + visits).recip();
    Estimate::default().towards(total, share).towards(best, mixmax * (1.0 - 2.0 * share))
}

/// The rule of MCTS-Solver: a node's exact ending, if its proven moves settle it.
pub fn exact_ending(edges: impl Iterator<Item = Edge>) -> Option<Estimate> {
    let mut best: Option<Estimate> = None;
    let mut are_all_proven = true;
    for Edge { proven, estimate, .. } in edges {
        are_all_proven &= proven;
        if proven && best.is_none_or(|best| rank(estimate) >= rank(best)) {
            best = Some(estimate);
        }
    }
    // Only a game without a score has a win by no margin, and nothing can better that.
    if are_all_proven || rank(best?) == (1.0, 0.0) { best } else { None }
}

/// Orders exact endings: by the result, and then by the margin.
fn rank(ending: Estimate) -> (f32, f32) {
    (ending.value, ending.margin)
}

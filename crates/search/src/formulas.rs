//! The formulas of selection and backup, which the tree search and the graph search share.

use std::ops::{Add, Div, Mul};

use cairn_core::{Game, Move, argmax};

use crate::evaluator::Estimate;

/// How far an unvisited move is assumed to fall short of its node, once all priors are visited.
const FPU_REDUCTION: f32 = 0.2;
/// A proven win gives way to a move with a better margin only if that has at least this value.
const SURE_WIN: f32 = 0.9;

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

/// The move that a player makes after a search: the most visited of the open moves, or the best of
/// the proven ones, whichever has the greater utility.
pub fn best_move(edges: impl Iterator<Item = Edge>, stone_value: f32) -> Edge {
    let (proven, open): (Vec<Edge>, Vec<Edge>) = edges.partition(|edge| edge.proven);
    let by_ending = |edge: &Edge| (rank(edge.estimate), edge.prior);
    let by_visits = |edge: &Edge| (edge.visits, utility(edge.estimate, stone_value), edge.prior);
    let proven = proven.get(argmax(proven.iter().map(by_ending)));
    let open = open.get(argmax(open.iter().map(by_visits)));
    match (proven, open) {
        (Some(&proven), Some(&open)) if beats(open, proven.estimate, stone_value) => open,
        (Some(&edge), _) | (None, Some(&edge)) => edge,
        (None, None) => unreachable!("an unfinished position has a move"),
    }
}

/// Whether an `open` move is better than an exact `ending`.
fn beats(open: Edge, ending: Estimate, stone_value: f32) -> bool {
    // In a game without a score, no move is better than a win or worse than a loss.
    if ending.margin == 0.0 && ending.value != 0.0 {
        return ending.value < 0.0;
    }
    let risks_a_win = ending.value == 1.0 && open.estimate.value < SURE_WIN;
    let gains = utility(open.estimate, stone_value) > utility(ending, stone_value);
    open.visits > 0.0 && gains && !risks_a_win
}

//! Finding a strategy that holds the best result and differs from the network's in few moves.

use cairn_core::{Game, Limits, Move, Outcome, Position, Result, Seat};
use cairn_net::{KERNEL_BATCH, Kernel};
use cairn_search::{Batch, Estimate, Inference};
use cairn_walk::{Advice, Adviser, Answer, Goal, Walk};
use rayon::prelude::*;

/// A move other than the network's own is tried only if its prior, times the chance that the
/// network gives the goal, reaches a floor. That keeps the walk out of the large trees that a
/// refutation needs. If no result holds, the next floor is tried.
const FLOORS: [f32; 4] = [1e-2, 1e-3, 1e-5, 0.0];
/// The chance from which the network counts as sure of its goal.
const SURE: f32 = 0.9;

/// An opening, and a goal that a seat must reach after it.
pub type Task<'a, G> = (&'a Position<G>, Goal);

/// For each opening, the goals that its best result sets: one seat's win, or a draw for each.
/// `None` if the walk reaches a limit.
pub fn best_results<'a, G: Game>(
    walk: &mut Walk,
    kernel: &Kernel,
    openings: &'a [Position<G>],
) -> Result<Option<Vec<Task<'a, G>>>> {
    let mut found = Vec::new();
    for opening in openings {
        let Some(goals) = best_result(walk, kernel, opening)? else { return Ok(None) };
        found.extend(goals.into_iter().map(|goal| (opening, goal)));
    }
    Ok(Some(found))
}

fn best_result<G: Game>(
    walk: &mut Walk,
    kernel: &Kernel,
    opening: &Position<G>,
) -> Result<Option<Vec<Goal>>> {
    let chances = |_: &Position<G>, inference: Inference<'_>| inference.estimate.chances();
    let [win, draw, loss] = infer(kernel, std::slice::from_ref(opening), chances)[0];
    let (mover, other) = (opening.mover(), opening.mover().other());
    // The seat that is worse off goes first, since it fails sooner if the game is no draw.
    let seats: [Seat; 2] = if win < loss { [mover, other] } else { [other, mover] };
    let mut results = [
        (win, vec![Goal::of(mover, Outcome::Win)]),
        (draw, seats.map(|seat| Goal::of(seat, Outcome::Draw)).into()),
        (loss, vec![Goal::of(other, Outcome::Win)]),
    ];
    results.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (tag, floor) in (0..).zip(FLOORS) {
        'results: for (_, goals) in &results {
            for &goal in goals {
                match walk.ask(opening, goal, &mut Candidates { kernel, goal, floor, tag })? {
                    Some(Answer::Holds) => {}
                    Some(Answer::Fails(_)) => continue 'results,
                    None => return Ok(None),
                }
            }
            return Ok(Some(goals.clone()));
        }
    }
    // The last floor tries every move, so only rules that break the laws of `Game` come here.
    Ok(None)
}

/// The network's move, and then those of the others that have some chance.
struct Candidates<'a> {
    kernel: &'a Kernel,
    goal: Goal,
    floor: f32,
    tag: u8,
}

impl<G: Game> Adviser<G> for Candidates<'_> {
    fn advise(&mut self, positions: &[Position<G>], _: &Limits) -> Result<Vec<Option<Advice>>> {
        Ok(infer(self.kernel, positions, |position, inference| {
            let is_ours = position.mover() == self.goal.seat;
            let hope = hope(self.goal, position, inference.estimate);
            let mut order: Vec<usize> = (0..inference.moves.len()).collect();
            order.sort_by(|&a, &b| inference.logits[b].total_cmp(&inference.logits[a]));
            if is_ours && self.floor > 0.0 {
                let priors = inference.policy(1.0);
                let likely = order.partition_point(|&place| priors[place] * hope >= self.floor);
                order.truncate(likely.max(1));
            }
            let moves: Vec<Move> = order.into_iter().map(|place| inference.moves[place]).collect();
            Some(Advice::Try { moves, is_sure: hope >= SURE })
        }))
    }

    fn tag(&self) -> u8 {
        self.tag
    }
}

/// The chance of reaching `goal`, by an estimate for the position's mover.
pub fn hope<G: Game>(goal: Goal, position: &Position<G>, estimate: Estimate) -> f32 {
    let [win, draw, _] = goal.seat.sees(position.mover(), estimate).chances();
    if goal.margin > 0 { win } else { win + draw }
}

/// What `read` makes of each position and the network's opinion of it, on every core.
pub fn infer<G: Game, T: Send>(
    kernel: &Kernel,
    positions: &[Position<G>],
    read: impl Fn(&Position<G>, Inference<'_>) -> T + Sync,
) -> Vec<T> {
    let game = positions[0].game();
    let chunks = positions.par_chunks(KERNEL_BATCH).with_min_len(4).map_init(
        || (kernel.evaluator(), Batch::new(game)),
        |(evaluator, batch), chunk| -> Vec<T> {
            batch.clear();
            chunk.iter().for_each(|position| batch.push(game, position.state()));
            batch.evaluate(evaluator);
            (0..)
                .zip(chunk)
                .map(|(index, position)| read(position, batch.inference(index)))
                .collect()
        },
    );
    chunks.collect::<Vec<Vec<T>>>().into_iter().flatten().collect()
}

//! Changing the weights until each lesson's move is ahead.
//!
//! The right moves are lessons as well as the corrected ones, which keeps the network from
//! forgetting. Only the close calls among them can be lost, so the steps are spent on those.

use std::iter::repeat_n;

use cairn_core::{Game, Limits, Purpose, Result, Stream, argmax};
use cairn_net::{KERNEL_BATCH, Kernel, Matrix, Model};
use cairn_run::Config;
use cairn_search::{Evaluator, Inferences, Inputs};
use rayon::prelude::*;

use crate::learner::Learner;
use crate::samples::Samples;

/// How far a lesson's move should be ahead, in logits, where there are a thousand corrections.
const GAP: f32 = 0.03;
/// Fewer corrections get a smaller gap, down to this share, which is above the kernel's rounding.
const LEAST_REACH: f32 = 0.6;
/// Lessons within the first of these gaps are looked at in each pass, and those within the second
/// are trained on.
const WATCHED: f32 = 0.3;
const CLOSE: f32 = 0.1;
const PASSES: usize = 12;
/// Every lesson is looked at again after this many passes.
const SWEEP: usize = 3;
const STEPS_PER_PASS: usize = 25;
/// The corrections' share of a batch.
const CORRECTIONS: f32 = 0.3;

/// The corrected weights, or `None` if it is stopped. The lessons nearest the start come first.
pub fn take_in<G: Game>(
    game: &G,
    model: &Model,
    config: &Config,
    lessons: &Samples,
    stops: &Limits,
) -> Result<Option<Vec<Matrix>>> {
    let all: Vec<usize> = (0..lessons.len()).collect();
    let mut found = gaps(&Kernel::new(model, game)?, lessons, &all);
    let corrections = within(0.0, &found);
    if corrections.is_empty() {
        return Ok(Some(model.weights.clone()));
    }
    // A few corrections need only a small change, and any change brings new lines to walk.
    let share = (corrections.len() as f32 / 1000.0).powf(0.4).min(2.0);
    let rate = config.adversary.learning_rate * share;
    let batch = (lessons.len() / 8).clamp(128, 1024);
    let reach = share.clamp(LEAST_REACH, 1.0);
    let mut learner = Learner::correcting(model, &game.layout(), batch, GAP * reach)?;
    let mut model = model.clone();
    let mut watched = Vec::new();
    for pass in 0..PASSES {
        let is_sweep = pass % SWEEP == 0;
        if pass > 0 {
            let kernel = Kernel::new(&model, game)?;
            found = gaps(&kernel, lessons, if is_sweep { &all } else { &watched });
        }
        if is_sweep {
            watched = within(WATCHED, &found);
        }
        if within(0.0, &found).is_empty() {
            break;
        }
        let close = found.iter().filter(|&&(_, gap)| gap <= CLOSE * reach);
        let copies = |&(index, gap): &(usize, f32)| repeat_n(index, urgency(index, gap, all.len()));
        let close: Vec<usize> = close.flat_map(copies).collect();
        for step in pass * STEPS_PER_PASS..(pass + 1) * STEPS_PER_PASS {
            if stops.is_stopped() {
                return Ok(None);
            }
            learner
                .set_learning_rate(rate * (1.0 - step as f32 / (PASSES * STEPS_PER_PASS) as f32));
            learner.step(|shard, count| {
                let path = [model.iteration, step as u64, shard as u64];
                let mut random = Stream::new(config.seed, Purpose::Batches, &path);
                let mut batch = Samples::new(lessons.inputs().width());
                for _ in 0..count {
                    let source = if random.unit() < CORRECTIONS { &corrections } else { &close };
                    batch.push_from(lessons, random.pick(source));
                }
                batch
            });
        }
        model.set_weights(learner.averaged_weights());
    }
    Ok(Some(model.weights))
}

/// How often a lesson is drawn. Another move near the start would bring a large new tree.
fn urgency(index: usize, gap: f32, lessons: usize) -> usize {
    let height = (lessons / 32 / (index + 1)).min(30);
    (1 + height) * if gap <= 0.0 { 2 } else { 1 }
}

/// The lessons whose moves are ahead by no more than `most`.
fn within(most: f32, gaps: &[(usize, f32)]) -> Vec<usize> {
    gaps.iter().filter(|&&(_, gap)| gap <= most).map(|&(index, _)| index).collect()
}

/// Each of these lessons, with how far its move is ahead of the best of the others.
fn gaps(kernel: &Kernel, lessons: &Samples, indices: &[usize]) -> Vec<(usize, f32)> {
    let mut gaps: Vec<(usize, f32)> = indices.iter().map(|&index| (index, 0.0)).collect();
    gaps.par_chunks_mut(KERNEL_BATCH).for_each_init(
        || (kernel.evaluator(), Inputs::new(lessons.inputs().width()), Inferences::default()),
        |(evaluator, inputs, inferences), chunk| {
            inputs.clear();
            for &(index, _) in chunk.iter() {
                inputs.push_from(lessons.inputs(), index);
            }
            evaluator.evaluate(inputs, inferences);
            for (row, (index, gap)) in chunk.iter_mut().enumerate() {
                let logits = &inferences.logits[inputs.span(row)];
                let place = argmax(lessons.policy(*index));
                let others = logits[..place].iter().chain(&logits[place + 1..]);
                *gap = logits[place] - others.copied().fold(f32::NEG_INFINITY, f32::max);
            }
        },
    );
    gaps
}

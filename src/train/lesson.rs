//! One iteration's training steps.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::net::{Learner, Losses};
use crate::replay::ReplayBuffer;
use crate::run::Settings;

pub struct Lesson {
    pub losses: Losses,
    pub samples: usize,
    pub seconds: f64,
}

/// Trains on the buffer in proportion to its newest samples, unless it is stopped.
pub fn learn(
    learner: &mut Learner,
    buffer: &ReplayBuffer,
    settings: &Settings,
    stop: &AtomicBool,
) -> Option<Lesson> {
    let (began, batch) = (Instant::now(), settings.train.batch);
    let steps = (buffer.newest() as f64 * f64::from(settings.train.reuse) / batch as f64).ceil();
    let mut losses: Vec<Losses> = Vec::new();
    while losses.len() < steps as usize && losses.last().is_none_or(|l| l.total().is_finite()) {
        if stop.load(Ordering::Relaxed) {
            return None;
        }
        losses.push(buffer.teach(learner, settings.seed));
    }
    let (samples, seconds) = (losses.len() * batch, began.elapsed().as_secs_f64());
    Some(Lesson { losses: Losses::mean(&losses), samples, seconds })
}

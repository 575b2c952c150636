//! One iteration's training steps.

use cairn_core::{Limits, Stopwatch};
use cairn_run::{Config, TrainConfig};

use crate::buffer::ReplayBuffer;
use crate::learner::{Learner, Losses};

pub struct Epoch {
    pub losses: Losses,
    pub samples: usize,
    pub seconds: f64,
}

impl Epoch {
    /// Trains on the buffer in proportion to its newest samples, unless it is stopped.
    pub fn run(
        learner: &mut Learner,
        buffer: &ReplayBuffer,
        config: &Config,
        limits: &Limits,
    ) -> Option<Self> {
        let began = Stopwatch::start();
        let TrainConfig { batch, reuse, .. } = config.train;
        let steps = (buffer.newest() as f64 * f64::from(reuse) / batch as f64).ceil() as usize;
        let mut losses: Vec<Losses> = Vec::new();
        while losses.len() < steps && losses.last().is_none_or(|last| last.total().is_finite()) {
            if limits.is_stopped() {
                return None;
            }
            losses.push(buffer.train_step(learner, config.seed));
        }
        Some(Self {
            losses: Losses::mean(&losses),
            samples: losses.len() * batch,
            seconds: began.elapsed().as_secs_f64(),
        })
    }
}

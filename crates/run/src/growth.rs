//! The settings in force at each stage of a run. They follow its samples, and never a clock.

use cairn_core::{Game, Result};
use cairn_net::{MAX_DEPTH, MAX_WIDTH, NetConfig};
use cairn_search::MAX_SELFPLAY_SIMULATIONS;

use crate::config::Config;
use crate::sections::{GrowthConfig, MAX_BATCH, MAX_SHARDS};

/// The kernel works on this many units at a time.
const UNITS: usize = 64;
/// Batches grow by whole numbers of these.
const SAMPLES: usize = 16;

impl GrowthConfig {
    /// The steps that are due once a run has made `samples` of its own.
    pub fn steps_after(&self, samples: u64) -> u32 {
        let samples = self.head_start.saturating_add(samples);
        if self.start == 0 || samples < self.start {
            return 0;
        }
        ((samples / self.start).ilog(self.spacing) + 1).min(self.steps)
    }

    fn grown_net(&self, net: &NetConfig, steps: u32) -> NetConfig {
        let mut grown = net.clone();
        let layers = (self.layers * steps as f32) as usize;
        grown.width = multiplied(net.width, self.width, steps, UNITS).min(MAX_WIDTH);
        if net.has_neck() {
            grown.neck = multiplied(net.neck, self.neck, steps, UNITS).min(grown.width - 1);
            grown.neck_depth = (net.neck_depth + layers).min(MAX_DEPTH);
        } else {
            grown.neck = net.neck.max(grown.width);
            grown.depth = (net.depth + layers).min(MAX_DEPTH);
        }
        grown
    }
}

/// `value` with its growth rounded to a whole number of `unit`.
fn multiplied(value: usize, factor: f32, steps: u32, unit: usize) -> usize {
    let growth = value as f64 * ((0..steps).map(|_| f64::from(factor)).product::<f64>() - 1.0);
    value + unit * (growth.min(1e9) / unit as f64).round() as usize
}

impl Config {
    /// The settings after `samples`. Growth ends at the last step that is within the limits.
    pub fn grown<G: Game>(&self, game: &G, samples: u64) -> Result<Self> {
        let mut steps = self.growth.steps_after(samples);
        while steps > 0 && self.after(steps).check_size(game).is_err() {
            steps -= 1;
        }
        let grown = if steps > 0 { self.after(steps) } else { self.clone() };
        grown.check_size(game)?;
        Ok(grown)
    }

    fn after(&self, steps: u32) -> Self {
        let growth = self.growth;
        let mut grown = self.clone();
        // The model that a run begins from has taken its head start's steps.
        grown.net = growth.grown_net(&self.net, steps.saturating_sub(growth.steps_after(0)));
        let simulations =
            multiplied(self.search.simulations as usize, growth.simulations, steps, 1);
        grown.search.simulations = simulations.min(MAX_SELFPLAY_SIMULATIONS as usize) as u32;
        grown.train.batch =
            multiplied(self.train.batch, growth.batch, steps, SAMPLES).min(MAX_BATCH);
        // Shards keep their size, so a larger batch can use more cores.
        grown.train.shards =
            (self.train.shards * grown.train.batch / self.train.batch).min(MAX_SHARDS);
        grown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_come_at_powers_of_the_spacing() {
        let growth = GrowthConfig { start: 10, spacing: 6, steps: 3, ..GrowthConfig::default() };
        let steps = [9, 10, 59, 60, 359, 360, 1 << 40].map(|samples| growth.steps_after(samples));
        assert_eq!(steps, [0, 1, 1, 2, 2, 3, 3]);
    }
}

//! Training and self-play for an erased game.

use std::ops::ControlFlow;

use cairn_core::{Error, ErrorKind, Game, Limits, Result, on_pool};
use cairn_net::Model;
use cairn_solve::Solver;
use cairn_train::{Event, Round, SelfPlay};

use super::any_learning::{Learning, Training};
use super::bound::Bound;
use super::values::Arrays;
use crate::trainer::{Run, SOLVER_BYTES, Trainer};

impl<G: Game> Bound<G> {
    fn trainer(&self, Training { folder, preset, settings }: &Training) -> Result<Trainer<G>> {
        let mut config = self.0.config().clone();
        config.memory_bytes = SOLVER_BYTES;
        let trainer = Trainer::with_solver(&Solver::with_config(self.0.game(), config));
        let trainer =
            settings.iter().fold(trainer, |trainer, (key, value)| trainer.set(key, value));
        preset.iter().try_fold(folder.iter().fold(trainer, Trainer::dir), |trainer, name| {
            trainer.preset(name)
        })
    }
}

impl<G: Game> Learning for Bound<G> {
    fn train(
        &self,
        training: &Training,
        limits: &Limits,
        on_event: &mut (dyn FnMut(Event<'_>) -> ControlFlow<()> + Send),
    ) -> Result<Run> {
        self.trainer(training)?.run(limits, on_event)
    }

    fn self_play(&self, model: &Model, training: &Training, limits: &Limits) -> Result<Arrays> {
        let game = self.0.game();
        let trainer = self.trainer(training)?;
        let config = trainer.overrides.apply(&trainer.default_config()?)?;
        config.check_size(game)?;
        let selfplay = SelfPlay::new(game, Round { model, config: &config, iteration: 1 })?;
        let games = on_pool(|| {
            selfplay
                .run(limits)
                .ok_or_else(|| Error::new(ErrorKind::Stopped, "self-play was stopped"))
        })?;
        let layout = game.layout();
        let samples = games.samples;
        let mut arrays = Arrays::default();
        for index in 0..samples.len() {
            let cells = samples.inputs().cells(index);
            let lead = layout.lead_cell.map_or(0, |cell| cells[cell].into());
            // Stored shares are rounded, and so add up to only about 1.
            let total: f32 = samples.policy(index).sum();
            let shares = samples.policy(index).map(|share| share / total);
            let policy = samples.inputs().moves(index).iter().copied().zip(shares);
            arrays.push(cells, layout.moves, policy, samples.estimate(index).plus_stones(lead));
        }
        Ok(arrays)
    }
}

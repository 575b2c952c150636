//! How a game of any type is learned.

use std::ops::ControlFlow;
use std::path::PathBuf;

use cairn_core::{Limits, Result};
use cairn_net::Model;
use cairn_train::Event;

use super::values::Arrays;
use crate::trainer::Run;

#[derive(Default)]
pub struct Training {
    pub folder: Option<PathBuf>,
    pub preset: Option<String>,
    /// Each key with its value as `--set` takes it.
    pub settings: Vec<(String, String)>,
}

pub trait Learning {
    fn train(
        &self,
        training: &Training,
        limits: &Limits,
        on_event: &mut (dyn FnMut(Event<'_>) -> ControlFlow<()> + Send),
    ) -> Result<Run>;

    /// The samples of one iteration's games. Their margins are the final ones.
    fn self_play(&self, model: &Model, training: &Training, limits: &Limits) -> Result<Arrays>;
}

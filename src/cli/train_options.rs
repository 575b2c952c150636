//! The options that `train`, `sweep` and `bench` share.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use cairn_core::{Error, Game, Limits, Result, require};
use cairn_run::Overrides;
use cairn_train::Device;

use super::advice::advised;
use super::cluster::ClusterArgs;
use super::console::note;
use super::options::Global;
use super::signals;
use crate::trainer::Trainer;

#[derive(clap::Args)]
pub struct MachineArgs {
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// Where to train: cpu, cuda or wgpu; cuda:1 is the second card
    #[arg(long, value_name = "DEVICE", default_value = "cpu")]
    device: Device,
}

#[derive(clap::Args)]
pub struct SettingsArgs {
    /// A game id, or a settings file that names one
    #[arg(value_name = "GAME|FILE.toml")]
    game: String,
    /// Change a setting, as in net.width=256; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

impl SettingsArgs {
    /// The game's id, and the settings that the user gave.
    pub fn read(&self, global: &Global) -> Result<(String, Overrides)> {
        let path = Path::new(&self.game);
        let is_file = self.game == "-"
            || self.game.to_lowercase().ends_with(".toml")
            || (path.is_file() && path.extension().is_some());
        let mut overrides =
            if is_file { Overrides::from_file(path)? } else { Overrides::default() };
        for assignment in &self.assignments {
            overrides.assign(assignment, "--set")?;
        }
        if let Some(seed) = global.seed {
            overrides.push("seed", &seed.to_string(), "--seed");
        }
        let named = overrides.take_game();
        require!(
            is_file || named.is_none(),
            "the game is {}, and --set cannot change it",
            self.game
        );
        let game = named.or_else(|| (!is_file).then(|| self.game.clone()));
        let unnamed = || {
            Error::input(format!(
                "{} names no game; begin it with game = \"kalah:6x4\"",
                path.display()
            ))
        };
        Ok((game.ok_or_else(unnamed)?, overrides))
    }
}

impl MachineArgs {
    pub fn device(&self) -> Result<Device> {
        let name = self.device.check().map_err(|error| advised(&error, "; or use --device cpu"))?;
        name.inspect(|name| note!("Training on {name}."));
        Ok(self.device)
    }

    pub fn equip<G: Game>(&self, trainer: &mut Trainer<G>, global: &Global) -> Result<()> {
        trainer.device = self.device()?;
        if let Some(cluster) = self.cluster.open(global)? {
            trainer.executor = Arc::new(cluster);
        }
        Ok(())
    }
}

/// Limits that Ctrl-C ends too.
pub fn stoppable(time: Option<Duration>, iterations: Option<u64>) -> Result<Limits> {
    let mut limits = Limits::NONE.until(&signals::stop_flag()?);
    limits.time = time;
    limits.iterations = iterations;
    Ok(limits)
}

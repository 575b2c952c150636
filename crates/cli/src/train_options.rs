//! The options that `train`, `sweep` and `bench` share.

use std::path::Path;
use std::time::Duration;

use cairn_core::{Error, Game, Limits, Result, require};
use cairn_experiment::Trainer;
use cairn_games::is_known;
use cairn_run::{CONFIG, Overrides};
use cairn_train::{Device, RunFolder};

use crate::advice::advised;
#[cfg(feature = "cluster")]
use crate::cluster::ClusterArgs;
use crate::console::note;
use crate::options::Global;
use crate::signals;

#[derive(clap::Args)]
pub struct MachineArgs {
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// Where to train: cpu, cuda or wgpu; cuda:1 is the second card
    #[arg(long, value_name = "DEVICE", default_value = "cpu")]
    device: Device,
}

#[derive(clap::Args)]
pub struct SettingsArgs {
    /// A game id, a settings file that names one, or the folder of a run
    #[arg(value_name = "GAME|FILE.toml|DIR")]
    game: String,
    /// Change a setting, as in net.width=256; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

#[derive(clap::Args)]
pub struct StartArgs {
    /// Start a new run from a model file, a run folder or builtin; --set net.width=N may enlarge it
    #[arg(long, value_name = "MODEL")]
    from: Option<String>,
    /// Train by a named method: default, alphazero as in the paper, or alphazero-tuned, which is
    /// that method with numbers that suit minutes of CPU time
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
}

impl StartArgs {
    pub fn apply<G: Game>(&self, mut trainer: Trainer<G>) -> Result<Trainer<G>> {
        if let Some(model) = &self.from {
            trainer = trainer.start_from(model);
        }
        match &self.preset {
            Some(name) => trainer.preset(name),
            None => Ok(trainer),
        }
    }
}

impl SettingsArgs {
    /// The run that was named, by its folder or by its settings file.
    pub fn run_folder(&self) -> Option<&Path> {
        let path = Path::new(&self.game);
        let folder = if path.ends_with(CONFIG) { path.parent()? } else { path };
        let folder = if folder == Path::new("") { Path::new(".") } else { folder };
        RunFolder::is_run(folder).then_some(folder)
    }

    /// The game's id, and the settings that the user gave.
    pub fn read(&self, global: &Global) -> Result<(String, Overrides)> {
        let path = Path::new(&self.game);
        let stored = self.run_folder().map(RunFolder::config_in).transpose()?.flatten();
        let is_file = stored.is_some()
            || self.game == "-"
            || self.game.to_lowercase().ends_with(".toml")
            || (path.is_file() && path.extension().is_some());
        require!(
            is_file || !path.is_dir() || is_known(&self.game),
            "{} is a folder, but holds no run",
            path.display()
        );
        let mut overrides = match stored {
            Some(config) => Overrides::from_toml(&config.to_toml(), &self.game)?,
            None if is_file => global.read_settings(path)?,
            None => Overrides::default(),
        };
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
        if let Some(name) = name {
            note!("Training on {name}.");
        }
        Ok(self.device)
    }

    #[cfg_attr(not(feature = "cluster"), expect(unused, reason = "only a cluster has options"))]
    pub fn equip<G: Game>(&self, trainer: Trainer<G>, global: &Global) -> Result<Trainer<G>> {
        let trainer = trainer.device(self.device()?);
        #[cfg(feature = "cluster")]
        if let Some(cluster) = self.cluster.open(global)? {
            return Ok(trainer.executor(cluster));
        }
        Ok(trainer)
    }
}

/// Limits that Ctrl-C ends too.
pub fn stoppable(time: Option<Duration>, cpu: Option<Duration>, iterations: Option<u64>) -> Limits {
    let mut limits = Limits::NONE.until(&signals::stop_flag());
    limits.time = time;
    limits.cpu = cpu;
    limits.iterations = iterations;
    limits
}

//! Working out what training means for a folder: a new run, or more of the one there.

use std::path::{Path, PathBuf};

use cairn_core::{Game, Result};
use cairn_io::files;
use cairn_net::{Model, NEWEST_MODEL};
use cairn_run::{Config, Overrides};

use crate::checkpoint::Checkpoints;
use crate::folder::RunFolder;

pub struct Setup {
    pub folder: PathBuf,
    pub config: Config,
    /// What a run that has not begun starts from, if not random weights.
    pub parent: Option<Model>,
}

impl Setup {
    /// The weights of iteration 0. It also refuses settings that are too large together.
    pub fn first_model<G: Game>(&self, game: &G) -> Result<Model> {
        let config = &self.config;
        config.check_size(game)?;
        let mut model = Model::untrained(game, &config.net, config.seed)?;
        if let Some(parent) = &self.parent {
            model.inherit(parent, game).map_err(|error| error.within(&config.initial_model))?;
        }
        Ok(model)
    }

    /// Takes the stored settings or the defaults, then the user's. Without `out`, the folder is
    /// named after the game and the seed. Nothing is written.
    pub fn new(mut defaults: Config, out: Option<PathBuf>, overrides: &Overrides) -> Result<Self> {
        let fresh = overrides.apply(&defaults)?;
        let folder = out.unwrap_or_else(|| usual_folder(&fresh, defaults.seed));
        if let Some(stored) = RunFolder::config_in(&folder)? {
            let config = Config { game: fresh.game.clone(), ..overrides.apply(&stored)? };
            let has_begun = Checkpoints::open(&folder).last().is_some();
            match stored.check_can_become(&config) {
                Ok(()) => {
                    let parent = if has_begun { None } else { parent(&config)? };
                    return Ok(Self { folder, config, parent });
                }
                // A run that never reached a checkpoint is stuck with nothing.
                Err(_) if !has_begun && !folder.join(NEWEST_MODEL).exists() => {}
                Err(error) => return Err(error.within(folder.display())),
            }
        }
        let parent = parent(&fresh)?;
        defaults.net = parent.as_ref().map_or(defaults.net, |model| model.architecture.net.clone());
        Ok(Self { folder, config: overrides.apply(&defaults)?, parent })
    }
}

fn parent(config: &Config) -> Result<Option<Model>> {
    let path = Some(config.initial_model.as_str()).filter(|path| !path.is_empty());
    path.map(Model::load).transpose()
}

fn usual_folder(config: &Config, usual_seed: u64) -> PathBuf {
    let mut name = files::slug(&config.game);
    if config.seed != usual_seed {
        name += &format!("-seed-{}", config.seed);
    }
    Path::new("runs").join(name)
}

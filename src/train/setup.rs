//! Working out what a call of `train` means for a folder: a new run, or more of the one there.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::files;
use crate::game::Game;
use crate::games::Kit;
use crate::net::Model;
use crate::player::{NEWEST_MODEL, model_file};
use crate::run::{Checkpoints, Overrides, RunFolder, Settings};

pub struct Setup {
    pub folder: PathBuf,
    pub settings: Settings,
    /// What a run that has not begun starts from, if not random weights.
    pub parent: Option<Model>,
}

impl Setup {
    /// Takes the stored settings or the defaults, then the user's. Without `out`, the folder is
    /// named after the game and the seed. Nothing is written.
    pub fn new<G: Game>(kit: &Kit<G>, out: Option<PathBuf>, overrides: &Overrides) -> Result<Self> {
        let mut defaults = Settings::defaults(kit)?;
        let fresh = overrides.apply(&defaults)?;
        let folder = out.unwrap_or_else(|| {
            let seed = if fresh.seed == defaults.seed {
                String::new()
            } else {
                format!("-seed-{}", fresh.seed)
            };
            Path::new("runs").join(files::slug(&fresh.game) + &seed)
        });
        if let Some(stored) = RunFolder::settings_in(&folder)? {
            let settings = Settings { game: fresh.game.clone(), ..overrides.apply(&stored)? };
            let has_begun = Checkpoints::open(&folder).last().is_some();
            match stored.check_can_become(&settings) {
                Ok(()) => {
                    let parent = if has_begun { None } else { parent(&settings)? };
                    return Ok(Self { folder, settings, parent });
                }
                // A run that never reached a checkpoint is stuck with nothing.
                Err(_) if !has_begun && !folder.join(NEWEST_MODEL).exists() => {}
                Err(error) => return Err(error.within(folder.display())),
            }
        }
        let parent = parent(&fresh)?;
        defaults.net = parent.as_ref().map_or(defaults.net, |model| model.architecture.net.clone());
        Ok(Self { folder, settings: overrides.apply(&defaults)?, parent })
    }
}

fn parent(settings: &Settings) -> Result<Option<Model>> {
    let path = Some(settings.initial_model.as_str()).filter(|path| !path.is_empty());
    path.map(|path| Model::load(&model_file(Path::new(path))?)).transpose()
}

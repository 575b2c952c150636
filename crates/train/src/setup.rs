//! Working out what training means for a folder: a new run, or more of the one there.

use std::path::{Path, PathBuf};

use cairn_core::{Game, Result};
use cairn_io::files;
use cairn_net::{Model, NEWEST_MODEL, NetKind};
use cairn_run::{Config, Overrides};

use crate::checkpoint::Checkpoints;
use crate::folder::RunFolder;
use crate::induction::Product;

/// Finds the model that `initial_model` names.
type Loader<'a> = &'a dyn Fn(&str) -> Result<Model>;

pub struct Setup {
    pub folder: PathBuf,
    pub config: Config,
    /// What a run that has not begun starts from, if not random weights.
    pub parent: Option<Model>,
    /// Settings that will do nothing.
    pub notices: Vec<String>,
}

impl Setup {
    /// Takes the stored settings or the defaults, then the user's. Without `out`, the folder is
    /// named after the game and the seed. Nothing is written.
    pub fn new<G: Game>(
        game: &G,
        defaults: &Config,
        out: Option<PathBuf>,
        overrides: &Overrides,
        load: Loader<'_>,
    ) -> Result<Self> {
        let fresh = overrides.apply(defaults)?;
        let folder = out.unwrap_or_else(|| usual_folder(&fresh, defaults.seed));
        let stored = RunFolder::config_in(&folder)?;
        let (mut config, parent) = match resumed(&folder, stored.as_ref(), &fresh, overrides)? {
            Some(config) if Checkpoints::open(&folder).last().is_some() => (config, None),
            Some(config) => {
                let parent = parent(&config, load)?;
                (config, parent)
            }
            None => match parent(&fresh, load)? {
                Some(model) => (overrides.apply(&going_on_from(&model, defaults))?, Some(model)),
                None => (fresh, None),
            },
        };
        config.exact_labels |= parent.as_ref().is_some_and(Model::saw_exact_labels);
        let mut notices = Vec::new();
        if config.exact_labels {
            notices.push(String::from(
                "This run begins from a model that saw exact labels, and its models say so too.",
            ));
        }
        // A file with every setting in it means only those that it changes.
        for (key, ..) in config.differences(stored.as_ref().unwrap_or(defaults)) {
            if let Some(reason) = config.why_inert(game, &key)
                && overrides.is_chosen(&key)
            {
                notices.push(format!("Warning: {key} has no effect, since {reason}."));
            }
        }
        if config.train.induction && config.net.kind == NetKind::Heaps && config.net.depth > 0 {
            notices.push(String::from(
                "Warning: induction needs net.depth = 0, so this run learns by self-play, which \
                 is far slower on large heaps.",
            ));
        }
        Ok(Self { folder, config, parent, notices })
    }

    /// The weights of iteration 0. It also refuses settings that are too large together.
    pub fn first_model<G: Game>(&self, game: &G) -> Result<Model> {
        let config = &self.config;
        config.check_size(game)?;
        let mut model = Model::untrained(game, &config.net, config.seed)?;
        model.exact_labels = config.exact_labels;
        if config.learns_by_induction() {
            let signs = Product::new(&model.architecture, &model.weights).into_signs();
            model.set_weights(signs.matrices(&model.architecture));
        }
        if let Some(parent) = &self.parent {
            model.inherit(parent, game).map_err(|error| error.within(&config.initial_model))?;
        }
        Ok(model)
    }
}

fn parent(config: &Config, load: Loader<'_>) -> Result<Option<Model>> {
    if config.initial_model.is_empty() {
        return Ok(None);
    }
    load(&config.initial_model).map(Some)
}

/// The defaults for a run that begins from `model`.
fn going_on_from(model: &Model, defaults: &Config) -> Config {
    let mut config = defaults.clone();
    config.net = model.architecture.net.clone();
    config.growth.head_start = model.samples;
    config
}

/// The settings with which the run in `folder` goes on, if there is one.
fn resumed(
    folder: &Path,
    stored: Option<&Config>,
    fresh: &Config,
    overrides: &Overrides,
) -> Result<Option<Config>> {
    let Some(stored) = stored else { return Ok(None) };
    let mut config = Config { game: fresh.game.clone(), ..overrides.apply(stored)? };
    config.exact_labels |= stored.exact_labels;
    let has_begun =
        Checkpoints::open(folder).last().is_some() || folder.join(NEWEST_MODEL).exists();
    match stored.check_can_become(&config) {
        Ok(()) => Ok(Some(config)),
        // A run that never reached a checkpoint is stuck with nothing.
        Err(_) if !has_begun => Ok(None),
        Err(error) => Err(error.within(folder.display())),
    }
}

fn usual_folder(config: &Config, usual_seed: u64) -> PathBuf {
    let mut name = files::slug(&config.game);
    if config.seed != usual_seed {
        name += &format!("-seed-{}", config.seed);
    }
    Path::new("runs").join(name)
}

//! The models that were used last, kept in memory between calls.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use cairn_core::{Error, Game, Result, require};
use cairn_models::builtin_model;
use cairn_net::{Model, NEWEST_MODEL};
use cairn_run::Numbered;

const KEPT_MODELS: usize = 12;

#[derive(PartialEq)]
enum Source {
    /// With the game's id.
    Shipped(String),
    /// With the time at which it was written.
    File(PathBuf, SystemTime),
}

/// The last one used is last.
#[derive(Default)]
pub struct Models(Mutex<Vec<(Source, Arc<Model>)>>);

impl Models {
    pub fn shipped(&self, game: &impl Game) -> Result<Arc<Model>> {
        self.keep(Source::Shipped(game.id()), || builtin_model(game))
    }

    pub fn newest(&self, run: &Path) -> Result<Arc<Model>> {
        require!(has_model(run), "{} has logs, but no network", run.display());
        self.file(&run.join(NEWEST_MODEL))
    }

    pub fn after(&self, run: &Path, iteration: u64) -> Result<Arc<Model>> {
        let checkpoint = Numbered::MODEL.path(&run.join("checkpoints"), iteration);
        if checkpoint.exists() {
            return self.file(&checkpoint);
        }
        // A live run replaces its newest model, so the wanted one may be in memory alone.
        self.newest(run)?;
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_wanted = |(source, model): &(Source, Arc<Model>)| {
            matches!(source, Source::File(path, _) if path.parent() == Some(run))
                && model.iteration() == iteration
        };
        let Some(index) = kept.iter().rposition(is_wanted) else {
            let run = run.display();
            return Err(Error::input(format!("{run} has not kept iteration {iteration}")));
        };
        let model = Arc::clone(&kept[index].1);
        kept[index..].rotate_left(1);
        Ok(model)
    }

    /// The iterations whose networks a run has, in order.
    pub fn iterations(&self, run: &Path) -> Result<Vec<u64>> {
        let newest = self.newest(run)?.iteration();
        let mut iterations = Numbered::MODEL.iterations(&run.join("checkpoints"));
        iterations.retain(|&iteration| iteration < newest);
        iterations.push(newest);
        Ok(iterations)
    }

    fn file(&self, path: &Path) -> Result<Arc<Model>> {
        let written = path.metadata().and_then(|metadata| metadata.modified());
        let written = written.map_err(|cause| Error::reading(path, &cause))?;
        self.keep(Source::File(path.to_owned(), written), || Model::load(path))
    }

    fn keep(&self, source: Source, load: impl FnOnce() -> Result<Model>) -> Result<Arc<Model>> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let model = match kept.iter().position(|(known, _)| *known == source) {
            Some(index) => kept.remove(index).1,
            None => Arc::new(load()?),
        };
        if kept.len() == KEPT_MODELS {
            kept.remove(0);
        }
        kept.push((source, Arc::clone(&model)));
        Ok(model)
    }
}

pub fn has_model(run: &Path) -> bool {
    run.join(NEWEST_MODEL).exists()
}

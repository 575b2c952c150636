//! The runs in the folders that are served.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cairn_core::{Error, Result, excerpt, require};
use cairn_io::files;
use cairn_net::Model;
use cairn_run::Numbered;
use cairn_train::RunFolder;
use serde_json::{Value, json};

/// Runs are looked for this many folders down, which reaches those of a sweep.
const DEPTH: usize = 2;
const MAX_CHECKPOINTS: usize = 100;

pub struct Folders(Vec<PathBuf>);

impl Folders {
    pub fn new(given: &[PathBuf]) -> Result<Self> {
        for folder in given {
            require!(folder.is_dir(), "there is no folder {}", folder.display());
        }
        Ok(Self(if given.is_empty() { vec![PathBuf::from("runs")] } else { given.to_vec() }))
    }

    /// Each run by its name. They are looked for anew, since runs come and go.
    pub fn runs(&self) -> BTreeMap<String, PathBuf> {
        let mut found = BTreeMap::new();
        self.0.iter().for_each(|root| find_runs(root, DEPTH, &mut found));
        found
    }

    pub fn run(&self, name: &str) -> Result<PathBuf> {
        let folder = self
            .runs()
            .remove(name)
            .ok_or_else(|| Error::input(format!("there is no run `{}`", excerpt(name))))?;
        require!(
            !has_links(&folder),
            "{name} has symbolic links, which could lead out of the folders that are served"
        );
        Ok(folder)
    }

    pub fn checkpoints(&self, name: &str) -> Result<Vec<u64>> {
        let iterations = Numbered::MODEL.iterations(&self.run(name)?.join("checkpoints"));
        let step = iterations.len().div_ceil(MAX_CHECKPOINTS).max(1);
        Ok(iterations.into_iter().rev().step_by(step).rev().collect())
    }

    pub fn model(&self, name: &str, iteration: Option<u64>) -> Result<Model> {
        let folder = self.run(name)?;
        Model::load(iteration.map_or(folder.clone(), |iteration| {
            Numbered::MODEL.path(&folder.join("checkpoints"), iteration)
        }))
    }

    /// The runs that have a model of this game, with their checkpoints.
    pub fn of_game(&self, id: &str) -> Vec<Value> {
        let describe = |name: String| -> Option<Value> {
            RunFolder::config_in(&self.run(&name).ok()?)
                .ok()?
                .filter(|config| config.game == id)?;
            let checkpoints = Some(self.checkpoints(&name).ok()?)
                .filter(|checkpoints| !checkpoints.is_empty())?;
            Some(json!({ "name": name, "checkpoints": checkpoints }))
        };
        self.runs().into_keys().filter_map(describe).collect()
    }
}

fn find_runs(folder: &Path, depth: usize, found: &mut BTreeMap<String, PathBuf>) {
    if RunFolder::is_run(folder) {
        let name = folder.display().to_string();
        found.insert(if name == "builtin" { format!("./{name}") } else { name }, folder.to_owned());
    } else if depth > 0 {
        let inner = files::names_in(folder).into_iter().map(|name| folder.join(name));
        inner
            .filter(|inner| !inner.is_symlink() && inner.is_dir())
            .for_each(|inner| find_runs(&inner, depth - 1, found));
    }
}

fn has_links(run: &Path) -> bool {
    let has_one = |folder: PathBuf| {
        std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
    };
    has_one(run.to_owned()) || has_one(run.join("checkpoints"))
}

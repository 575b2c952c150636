//! The runs in the folders that are served.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cairn_core::{Error, Result, excerpt, require};
use cairn_train::RunFolder;

use crate::models::has_model;

/// Runs are looked for this many folders down, which reaches those of a sweep.
const DEPTH: usize = 2;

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

    /// The names of the runs that have a model of this game.
    pub fn of_game(&self, id: &str) -> Vec<String> {
        let mut runs = self.runs();
        runs.retain(|_, run| {
            has_model(run)
                && !has_links(run)
                && matches!(RunFolder::config_in(run), Ok(Some(config)) if config.game == id)
        });
        runs.into_keys().collect()
    }
}

fn find_runs(folder: &Path, depth: usize, found: &mut BTreeMap<String, PathBuf>) {
    if RunFolder::is_run(folder) {
        found.insert(name_of(folder), folder.to_owned());
    } else if depth > 0 {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                find_runs(&entry.path(), depth - 1, found);
            }
        }
    }
}

/// No two runs have one name, nor has any the shipped model's.
fn name_of(run: &Path) -> String {
    match run.to_str() {
        Some("builtin") => String::from("./builtin"),
        Some(name) => name.to_owned(),
        None => run.as_os_str().as_encoded_bytes().escape_ascii().to_string(),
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

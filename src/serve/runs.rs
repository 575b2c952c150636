//! The runs in the folders that are served, and the calls about them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use cairn_core::{Error, Limits, Result, excerpt, require};
use cairn_eval::has_shipped_set;
use cairn_io::files;
use cairn_net::Model;
use cairn_report::Report;
use cairn_run::Numbered;
use cairn_train::{RunFolder, Status};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use crate::erased::{AnyPlayer, Positions};

/// Runs are looked for this many folders down, which reaches those of a sweep.
const DEPTH: usize = 2;
const MAX_COMPARED: usize = 12;
const MAX_CHECKPOINTS: usize = 100;
/// The positions that are solved to find mistakes, what each may take, and the mistakes shown.
const TESTED: usize = 300;
const SOLVE_TIME: Duration = Duration::from_secs(2);
const MISTAKES: usize = 20;

pub struct Folders(Vec<PathBuf>);

impl Folders {
    pub fn new(given: &[PathBuf]) -> Result<Self> {
        for folder in given {
            require!(folder.is_dir(), "there is no folder {}", folder.display());
        }
        Ok(Self(if given.is_empty() { vec![PathBuf::from("runs")] } else { given.to_vec() }))
    }

    /// Each run by its name. They are looked for anew, since runs come and go.
    fn runs(&self) -> BTreeMap<String, PathBuf> {
        let mut found = BTreeMap::new();
        self.0.iter().for_each(|root| find_runs(root, DEPTH, &mut found));
        found
    }

    fn run(&self, name: &str) -> Result<PathBuf> {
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Comparison {
    runs: Vec<String>,
    x: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OneRun {
    run: String,
}

impl Page {
    pub(super) fn runs(&self) -> Value {
        let describe = |name: String| match self.folders.run(&name).and_then(Status::read) {
            Ok(status) => json!({ "name": name, "status": status }),
            Err(error) => json!({ "name": name, "error": error.to_string() }),
        };
        self.folders.runs().into_keys().map(describe).collect()
    }

    pub(super) fn charts(&self, Comparison { runs, x }: &Comparison) -> Result<Value> {
        require!(runs.len() <= MAX_COMPARED, "at most {MAX_COMPARED} runs are compared at once");
        let folders: Vec<PathBuf> =
            runs.iter().map(|name| self.folders.run(name)).collect::<Result<_>>()?;
        Ok(json!(Report::new(folders).x(x.parse()?).charts()?))
    }

    /// The worst mistakes of a run's newest network, alone.
    pub(super) fn mistakes(&self, OneRun { run }: &OneRun, limits: &Limits) -> Result<Value> {
        let model = Arc::new(self.folders.model(run, None)?);
        let game = self.game(model.game())?;
        let positions = Positions {
            count: (!has_shipped_set(&game.id())).then_some(TESTED),
            seed: 1,
            ..Positions::default()
        };
        let evaluation = game.evaluate(
            &AnyPlayer::Model(model, String::from("0")),
            &positions,
            &Limits::time(SOLVE_TIME).and(limits),
        )?;
        let mistakes = &evaluation.mistakes[..evaluation.mistakes.len().min(MISTAKES)];
        Ok(json!({ "game": game.id(), "summary": evaluation.overall, "mistakes": mistakes }))
    }
}

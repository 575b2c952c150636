//! Charts and one self-contained page, made from what runs and tournaments stored.

use std::path::{Path, PathBuf};

use cairn_core::{Error, Result, require};
use cairn_eval::Tournament;
use cairn_io::files;
use cairn_run::CONFIG;

use crate::page::Section;
use crate::publish::{PAGE, publish};
use crate::run::Run;
use crate::{comparison, single, tournament};

/// Charts and one self-contained page, from the folders of runs and tournaments.
///
/// Each tournament gets a section, and so do the runs of each game together.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    folders: Vec<PathBuf>,
    anchor: Option<String>,
}

impl Report {
    /// A report on these folders. One that is named twice counts once.
    pub fn new<P: Into<PathBuf>>(folders: impl IntoIterator<Item = P>) -> Self {
        let mut distinct: Vec<PathBuf> = Vec::new();
        for folder in folders.into_iter().map(Into::into) {
            if distinct.iter().all(|seen| identity(seen) != identity(&folder)) {
                distinct.push(folder);
            }
        }
        Self { folders: distinct, anchor: None }
    }

    /// The baseline whose Elo is 0 in the charts of runs.
    pub fn anchor(self, name: impl Into<String>) -> Self {
        Self { anchor: Some(name.into()), ..self }
    }

    /// Writes `charts/` and the page into `out`, and returns the page's path.
    pub fn write(&self, out: impl AsRef<Path>) -> Result<PathBuf> {
        let out = out.as_ref();
        let is_own = matches!(&self.folders[..], [only] if identity(only) == identity(out));
        if !is_own {
            check_free(out)?;
        }
        publish(&sections(&self.folders, self.anchor.as_deref())?, out)
    }
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Refuses the folder of a run or a tournament.
pub fn check_free(out: &Path) -> Result<()> {
    require!(
        !(out.join(CONFIG).exists() || Tournament::is_in(out)),
        FolderTaken: "{} has a report of its own, which Cairn will not overwrite",
        out.display()
    );
    Ok(())
}

fn sections(folders: &[PathBuf], anchor: Option<&str>) -> Result<Vec<Section>> {
    let mut games: Vec<Vec<Run>> = Vec::new();
    let mut tournaments = Vec::new();
    for (folder, name) in folders.iter().zip(names(folders)) {
        if Tournament::is_in(folder) {
            tournaments.push(tournament::section(&name, &Tournament::read(folder)?));
        } else if folder.join(CONFIG).exists() {
            let run = Run::read(folder, name)?;
            match games.iter_mut().find(|runs| runs[0].config.game == run.config.game) {
                Some(runs) => runs.push(run),
                None => games.push(vec![run]),
            }
        } else if folders.len() == 1 || !is_other_output(folder) {
            let cause = if folder.is_dir() {
                format!("it has no {CONFIG} or tournament.json")
            } else {
                String::from("there is no such folder")
            };
            return Err(Error::input(format!(
                "{} is not a run or a tournament: {cause}",
                folder.display()
            )));
        }
    }
    require!(
        !games.is_empty() || !tournaments.is_empty(),
        "none of the folders is a run or a tournament"
    );
    let section = |runs: &Vec<Run>| match &runs[..] {
        [run] => single::section(run, anchor),
        several => comparison::section(several, anchor),
    };
    games.iter().map(section).chain(tournaments.into_iter().map(Ok)).collect()
}

/// What else Cairn leaves in `runs/`, which `report runs/*` passes over: a comparison, a file of
/// played games, or a tournament that did not finish.
fn is_other_output(path: &Path) -> bool {
    let is_empty = path.is_dir() && files::names_in(path).is_empty();
    path.is_file() || is_empty || [PAGE, "games.csv"].iter().any(|name| path.join(name).exists())
}

/// Each folder's own name, or its path where two have the same.
fn names(folders: &[PathBuf]) -> Vec<String> {
    let own = |folder: &Path| -> String {
        identity(folder).file_name().unwrap_or_default().to_string_lossy().into_owned()
    };
    let names: Vec<String> = folders.iter().map(|folder| own(folder)).collect();
    let is_shared =
        |name: &String| -> bool { names.iter().filter(|other| *other == name).count() > 1 };
    let name = |(name, folder): (&String, &PathBuf)| {
        if is_shared(name) { folder.display().to_string() } else { name.clone() }
    };
    names.iter().zip(folders).map(name).collect()
}

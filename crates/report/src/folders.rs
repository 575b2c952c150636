//! What the folders that were named hold.

use std::path::{Path, PathBuf};

use cairn_core::{Error, Result, require};
use cairn_eval::{Fit, Tournament};
use cairn_io::files;
use cairn_run::CONFIG;

use crate::publish::PAGE;

pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Refuses the folder of a run, a tournament or a fit.
pub fn check_free(out: &Path) -> Result<()> {
    require!(
        !has_results(out),
        FolderTaken: "{} has a report of its own, which Cairn will not overwrite",
        out.display()
    );
    Ok(())
}

fn has_results(folder: &Path) -> bool {
    folder.join(CONFIG).exists() || Tournament::is_in(folder) || Fit::is_in(folder)
}

/// The runs, tournaments and fits in `folders`, each once and with its name. A sweep stands for its runs.
pub fn sources(folders: &[PathBuf], labels: &[String]) -> Result<Vec<(PathBuf, String)>> {
    require!(
        labels.is_empty() || labels.len() == folders.len(),
        "there are {} labels for {} folders; give one for each, in order",
        labels.len(),
        folders.len()
    );
    let mut found: Vec<(PathBuf, String)> = Vec::new();
    let mut unlabelled = Vec::new();
    for (index, folder) in folders.iter().enumerate() {
        let members = members(folder);
        if members.is_empty() && (folders.len() == 1 || !is_other_output(folder)) {
            let cause = if folder.is_dir() {
                format!("it has no {CONFIG} or tournament.json, and no run in it")
            } else {
                String::from("there is no such folder")
            };
            return Err(Error::input(format!(
                "{} is not a run or a tournament: {cause}",
                folder.display()
            )));
        }
        for member in members {
            let own = identity(&member);
            if found.iter().any(|(seen, _)| identity(seen) == own) {
                continue;
            }
            let own = own.file_name().unwrap_or_default().to_string_lossy();
            let name = match labels.get(index) {
                Some(label) if member == *folder => label.clone(),
                Some(label) => format!("{label}: {own}"),
                None => {
                    unlabelled.push(own.to_string());
                    own.to_string()
                }
            };
            found.push((member, name));
        }
    }
    require!(!found.is_empty(), "none of the folders is a run or a tournament");
    for (folder, name) in &mut found {
        if unlabelled.iter().filter(|other| *other == name).count() > 1 {
            *name = folder.display().to_string();
        }
    }
    Ok(found)
}

fn members(folder: &Path) -> Vec<PathBuf> {
    if has_results(folder) {
        return vec![folder.to_owned()];
    }
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut inner: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    inner.retain(|inner| inner.join(CONFIG).exists());
    inner.sort();
    inner
}

/// What else Cairn leaves in `runs/`, which `report runs/*` passes over: a comparison, a file of
/// played games, or a tournament that did not finish.
fn is_other_output(path: &Path) -> bool {
    let is_empty = path.is_dir() && files::names_in(path).is_empty();
    path.is_file() || is_empty || [PAGE, "games.csv"].iter().any(|name| path.join(name).exists())
}

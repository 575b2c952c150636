//! Charts and one self-contained page, made from what runs and tournaments stored.

mod comparison;
mod curves;
mod elo;
mod figure;
mod heatmap;
mod insight;
mod ladder;
mod lines;
mod page;
mod review;
mod run;
mod single;
#[cfg(test)]
mod tests;
mod tournament;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::figure::{Figure, Rendered};
use self::page::Section;
pub use self::review::write_reviews;
use self::run::Run;
use crate::error::{Error, Result, require};
use crate::files;
use crate::run::{CONFIG, Tournament};

const PAGE: &str = "report.html";

/// Writes `charts/` and the page into `out`, and returns the page's path.
///
/// Each tournament gets a section, and so do the runs of each game together.
pub fn write(folders: &[PathBuf], out: &Path, anchor: Option<&str>) -> Result<PathBuf> {
    let identity =
        |path: &Path| -> PathBuf { path.canonicalize().unwrap_or_else(|_| path.to_owned()) };
    let mut distinct: Vec<&PathBuf> = Vec::new();
    for folder in folders {
        if distinct.iter().all(|seen| identity(seen) != identity(folder)) {
            distinct.push(folder);
        }
    }
    let is_own = matches!(distinct[..], [only] if identity(only) == identity(out));
    if !is_own {
        check_free(out)?;
    }
    publish(&sections(&distinct, anchor)?, out)
}

/// Refuses the folder of a run or a tournament.
pub fn check_free(out: &Path) -> Result<()> {
    require!(
        !(out.join(CONFIG).exists() || Tournament::is_in(out)),
        "{} has a report of its own, which Cairn will not overwrite; choose another --out",
        out.display()
    );
    Ok(())
}

fn publish(sections: &[Section], out: &Path) -> Result<PathBuf> {
    let charts = out.join("charts");
    files::create_folder(&charts)?;
    let mut rendered = Vec::new();
    for (number, section) in (1..).zip(sections) {
        let prefix = if sections.len() > 1 { format!("{number}-") } else { String::new() };
        let save = |figure: &Figure| -> Result<Rendered> {
            let chart = figure.render()?;
            for (ending, bytes) in
                [("svg", chart.svg.as_bytes()), ("png", &chart.png), ("csv", &chart.csv)]
            {
                files::write_atomically(
                    &charts.join(format!("{prefix}{}.{ending}", figure.name)),
                    bytes,
                )?;
            }
            Ok(chart)
        };
        rendered.push(section.figures.par_iter().map(save).collect::<Result<Vec<Rendered>>>()?);
    }
    let path = out.join(PAGE);
    files::write_atomically(&path, page::html(sections, &rendered).as_bytes())?;
    Ok(path)
}

fn sections(folders: &[&PathBuf], anchor: Option<&str>) -> Result<Vec<Section>> {
    let mut games: Vec<Vec<Run>> = Vec::new();
    let mut tournaments = Vec::new();
    for (folder, name) in folders.iter().zip(names(folders)) {
        if Tournament::is_in(folder) {
            tournaments.push(tournament::section(&name, &Tournament::read(folder)?));
        } else if folder.join(CONFIG).exists() {
            let run = Run::read(folder, name)?;
            match games.iter_mut().find(|runs| runs[0].settings.game == run.settings.game) {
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
fn names(folders: &[&PathBuf]) -> Vec<String> {
    let own = |folder: &Path| -> String {
        let full = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        full.file_name().unwrap_or_default().to_string_lossy().into_owned()
    };
    let names: Vec<String> = folders.iter().map(|folder| own(folder)).collect();
    let is_shared =
        |name: &String| -> bool { names.iter().filter(|other| *other == name).count() > 1 };
    let name = |(name, folder): (&String, &&PathBuf)| {
        if is_shared(name) { folder.display().to_string() } else { name.clone() }
    };
    names.iter().zip(folders).map(name).collect()
}

//! Charts and one self-contained page, made from what runs and tournaments stored.

use std::path::{Path, PathBuf};

use cairn_core::Result;
use cairn_eval::{Fit, Tournament};

use crate::figure::{Figure, Plot};
use crate::folders::{identity, sources};
use crate::page::Section;
use crate::publish::{open_report, publish};
use crate::run::Run;
use crate::work::XAxis;
use crate::{ceiling, comparison, single, tournament};

/// Charts and one self-contained page, from the folders of runs, sweeps, tournaments and fits.
///
/// Each tournament gets a section, and so do the runs of each game together. A fit is drawn
/// as a ceiling in the charts of its game's runs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    folders: Vec<PathBuf>,
    labels: Vec<String>,
    anchor: Option<String>,
    x: XAxis,
}

impl Report {
    /// A report on these folders. One that is named twice counts once.
    pub fn new<P: Into<PathBuf>>(folders: impl IntoIterator<Item = P>) -> Self {
        let folders = folders.into_iter().map(Into::into).collect();
        Self { folders, labels: Vec::new(), anchor: None, x: XAxis::default() }
    }

    /// What the charts call each folder, in order. By default, its name.
    pub fn labels<S: Into<String>>(self, labels: impl IntoIterator<Item = S>) -> Self {
        Self { labels: labels.into_iter().map(Into::into).collect(), ..self }
    }

    /// The baseline whose Elo is 0 in the charts of runs.
    pub fn anchor(self, name: impl Into<String>) -> Self {
        Self { anchor: Some(name.into()), ..self }
    }

    /// What the charts of runs are drawn against. By default, training time.
    pub fn x(self, x: XAxis) -> Self {
        Self { x, ..self }
    }

    /// Writes `charts/` and the page into `out`, and returns the page's path.
    pub fn write(&self, out: impl AsRef<Path>) -> Result<PathBuf> {
        let out = out.as_ref();
        let is_source = self.folders.iter().all(|folder| identity(folder) == identity(out));
        // A mistyped source must not be made as the output's folder.
        sources(&self.folders, &self.labels)?;
        let _page = open_report(out, is_source)?;
        publish(&self.sections()?, out)
    }

    /// The name and the SVG of each chart, in the page's order. Nothing is written.
    pub fn charts(&self) -> Result<Vec<(String, String)>> {
        let sections = self.sections()?;
        let chart = |figure: &Figure| Ok((figure.name.to_owned(), figure.svg()?));
        sections.iter().flat_map(|section| &section.figures).map(chart).collect()
    }

    fn sections(&self) -> Result<Vec<Section>> {
        let mut games: Vec<Vec<Run>> = Vec::new();
        let (mut tournaments, mut fits) = (Vec::new(), Vec::new());
        for (folder, name) in sources(&self.folders, &self.labels)? {
            if Tournament::is_in(&folder) {
                tournaments.push(tournament::section(&name, &Tournament::read(&folder)?));
                continue;
            }
            if Fit::is_in(&folder) {
                fits.push((name, Fit::read(&folder)?));
                continue;
            }
            let run = Run::read(&folder, name)?;
            match games.iter_mut().find(|runs| runs[0].config.game == run.config.game) {
                Some(runs) => runs.push(run),
                None => games.push(vec![run]),
            }
        }
        let section = |runs: &Vec<Run>| match &runs[..] {
            [run] => single::section(run, self.anchor.as_deref()),
            several => comparison::section(several, self.anchor.as_deref()),
        };
        let mut sections: Vec<Section> = games.iter().map(section).collect::<Result<_>>()?;
        for (name, fit) in &fits {
            match games.iter().position(|runs| runs[0].config.game == fit.game) {
                Some(place) => ceiling::add(&mut sections[place], name, fit),
                None => sections.push(ceiling::section(name, fit)),
            }
        }
        for figure in sections.iter_mut().flat_map(|section| &mut section.figures) {
            if let Plot::Lines(lines) = &mut figure.plot {
                lines.x = self.x;
            }
        }
        sections.extend(tournaments);
        Ok(sections)
    }
}

//! Writing a report's charts and its page.

use std::path::{Path, PathBuf};

use cairn_core::{Result, require};
use cairn_io::files::{self, IfBusy, Output, OutputKind};
use rayon::prelude::*;

use crate::figure::{Figure, Rendered};
use crate::folders::check_free;
use crate::page::{self, Section};

pub const PAGE: &str = "report.html";
const CHARTS: &str = "charts";
/// The figures of `eval`, which also tell its folder from that of another report.
pub const EVALUATIONS: &str = "evaluations.csv";

/// What every page has, and what only a page of reviewed games has.
const PAGE_MARK: &str = "<footer>Made by Cairn.";
const REVIEW_MARK: &str = "class=\"viewer\"";

/// Opens the page of a report. `is_source` says that the report is on `folder` itself.
pub fn open_report(folder: &Path, is_source: bool) -> Result<Output> {
    if !is_source {
        check_others(folder)?;
    }
    require!(
        is_source || !folder.join(EVALUATIONS).exists(),
        FolderTaken: "{} has the results of an evaluation, which Cairn will not overwrite",
        folder.display()
    );
    open_page(folder)
}

/// Opens the page of several evaluations.
pub fn open_scaling(folder: &Path) -> Result<Output> {
    check_others(folder)?;
    let is_own = |text: &str| text.starts_with("player,simulations,group,");
    OutputKind::new("a table of evaluations", is_own).open(&folder.join(EVALUATIONS))?;
    require!(
        folder.join(EVALUATIONS).exists() || !folder.join(PAGE).exists(),
        FolderTaken: "{} has a report of its own, which Cairn will not overwrite",
        folder.display()
    );
    open_page(folder)
}

fn open_page(folder: &Path) -> Result<Output> {
    let is_own = |page: &str| page.contains(PAGE_MARK) && !page.contains(REVIEW_MARK);
    // A trainer redraws its run's report now and then.
    OutputKind::new("a report by Cairn", is_own).if_busy(IfBusy::Wait).open(&folder.join(PAGE))
}

/// Opens the page of a review. Hold it until the page is written.
pub fn open_review(folder: &Path) -> Result<Output> {
    check_others(folder)?;
    let is_own = |page: &str| page.contains(PAGE_MARK) && page.contains(REVIEW_MARK);
    OutputKind::new("a review by Cairn", is_own).open(&folder.join(PAGE))
}

/// Refuses a run, a tournament, and charts that have no page to say whose they are.
fn check_others(folder: &Path) -> Result<()> {
    check_free(folder)?;
    let charts = folder.join(CHARTS);
    let is_unused = !charts.is_file() && files::names_in(&charts).is_empty();
    require!(
        is_unused || folder.join(PAGE).exists(),
        FolderTaken: "{} belongs to no page of Cairn's, and Cairn will not overwrite it",
        charts.display()
    );
    Ok(())
}

/// Writes into a folder whose page is open, and returns the page's path.
pub fn publish(sections: &[Section], out: &Path) -> Result<PathBuf> {
    let render = |section: &Section| section.figures.par_iter().map(Figure::render).collect();
    let rendered: Vec<Vec<Rendered>> = sections.iter().map(render).collect::<Result<_>>()?;
    let (path, folder) = (out.join(PAGE), out.join(CHARTS));
    files::create_folder(&folder)?;
    files::write_durably(&path, page::html(sections, &rendered).as_bytes())?;
    for (index, (section, charts)) in sections.iter().zip(&rendered).enumerate() {
        let prefix = if sections.len() > 1 { format!("{}-", index + 1) } else { String::new() };
        for (figure, chart) in section.figures.iter().zip(charts) {
            let forms = [("svg", chart.svg.as_bytes()), ("png", &chart.png), ("csv", &chart.csv)];
            for (ending, bytes) in forms {
                let name = format!("{prefix}{}.{ending}", figure.name);
                files::write_atomically(&folder.join(name), bytes)?;
            }
        }
    }
    Ok(path)
}

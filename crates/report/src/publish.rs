//! Writing a report's charts and its page.

use std::path::{Path, PathBuf};

use cairn_core::Result;
use cairn_io::files;
use rayon::prelude::*;

use crate::figure::{Figure, Rendered};
use crate::page::{self, Section};

pub const PAGE: &str = "report.html";

/// Returns the page's path.
pub fn publish(sections: &[Section], out: &Path) -> Result<PathBuf> {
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

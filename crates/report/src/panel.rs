//! A game's charts for a page that redraws them while its runs train.

use cairn_core::{Result, require};

use crate::figure::Plot;
use crate::run::Run;
use crate::work::XAxis;
use crate::{comparison, single};

pub struct Panel {
    pub title: String,
    pub remarks: Vec<String>,
    /// Each chart's title and SVG.
    pub charts: Vec<(String, String)>,
}

impl Panel {
    /// The runs are of one game, and each has a curve of its own.
    pub fn new(runs: &[Run], x: XAxis) -> Result<Self> {
        require!(!runs.is_empty(), "there is no run to chart");
        let is_one_game = runs.iter().all(|run| run.config.game == runs[0].config.game);
        require!(is_one_game, "a chart compares runs of one game");
        let section = match runs {
            [run] => single::section(run, None)?,
            several => comparison::section_by_run(several),
        };
        let mut charts = Vec::new();
        for mut figure in section.figures {
            if let Plot::Lines(lines) = &mut figure.plot {
                lines.x = x;
            }
            charts.push((figure.title.clone(), figure.svg()?));
        }
        Ok(Self { title: section.title, remarks: section.remarks, charts })
    }
}

//! `cairn report`.

use std::path::{Path, PathBuf};

use cairn_core::Result;
use cairn_report::{Report, XAxis};
use serde_json::json;

use crate::console::{self, say};
use crate::options::Global;

/// Draw charts and one HTML page from runs or tournaments
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn report runs/kalah-6x4
  cairn report runs/kalah-6x4 runs/kalah-6x4-seed-2 runs/wide --out runs/comparison
  cairn report runs/a runs/b --x cpu --label Ours --label AlphaZero")]
pub struct Args {
    /// Run, sweep, tournament or fit folders; runs of one game are overlaid, and a fit is their
    /// ceiling
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where to write [default: the one folder given, or `comparison` beside the first of several]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The baseline whose Elo is 0 in runs [default: the one that is most evenly matched]
    #[arg(long, value_name = "PLAYER")]
    anchor: Option<String>,
    /// What the charts of runs are drawn against
    #[arg(long, value_name = "AXIS", default_value = "seconds", ignore_case = true)]
    #[arg(value_parser = XAxis::NAMES)]
    x: String,
    /// What the charts call a folder; give one for each, in order [default: their names]
    #[arg(long = "label", value_name = "NAME")]
    labels: Vec<String>,
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    let out = args.out.clone().unwrap_or_else(|| match &args.folders[..] {
        [only] => only.clone(),
        several => several[0].parent().unwrap_or(Path::new("")).join("comparison"),
    });
    let mut report = Report::new(&args.folders).labels(&args.labels).x(args.x.parse()?);
    if let Some(anchor) = &args.anchor {
        report = report.anchor(anchor);
    }
    let page = report.write(&out)?;
    match global.json {
        true => console::json(&json!({ "report": page.to_string_lossy() })),
        false => say!("{}", page.display()),
    }
}

//! Writing to standard output and standard error, which may have been closed.

use std::fmt::Arguments;
use std::io::{self, Write};
use std::sync::LazyLock;

use cairn_core::{Error, ErrorKind, Result};
use cairn_eval::kill_all_engines;
use serde::Serialize;

/// The progress bars, which are hidden while a line is written.
pub static BARS: LazyLock<indicatif::MultiProgress> = LazyLock::new(indicatif::MultiProgress::new);

/// Writes a line of results.
macro_rules! say {
    ($($text:tt)*) => { $crate::console::write_result(format_args!($($text)*)) };
}

/// Writes a line to standard error, above any progress bar.
macro_rules! note {
    ($($text:tt)*) => { $crate::console::write_note(format_args!($($text)*)) };
}
pub(crate) use {note, say};

/// Names come from files, whose escape sequences must not reach a terminal.
fn printable(text: Arguments<'_>) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

pub fn write_result(text: Arguments<'_>) -> Result<()> {
    match BARS.suspend(|| writeln!(io::stdout(), "{}", printable(text))) {
        // A reader such as `head` has all that it wants.
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
            kill_all_engines();
            std::process::exit(0)
        }
        written => written.map_err(|cause| {
            Error::new(ErrorKind::Write, format!("cannot write the output: {cause}"))
        }),
    }
}

pub fn write_note(text: Arguments<'_>) {
    // A closed terminal must not end a night's run.
    let _ = BARS.suspend(|| writeln!(io::stderr(), "{}", printable(text)));
}

pub fn json(value: &impl Serialize) -> Result<()> {
    say!("{}", serde_json::to_string(value).expect("plain data always serialises"))
}

/// Rows in columns: the first to the left, the others to the right.
pub fn table(rows: &[Vec<String>]) -> Result<()> {
    aligned(rows).iter().try_for_each(|line| say!("{line}"))
}

pub fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| -> usize {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| -> String {
        let cells =
            row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
                0 => format!("{cell:<width$}"),
                _ => format!("  {cell:>width$}"),
            });
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

pub fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(String::from).into()
}

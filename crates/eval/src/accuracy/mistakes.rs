//! The CSV file of the mistakes in some evaluations.

use std::path::Path;

use cairn_core::Result;
use cairn_io::files::{Output, OutputKind};
use cairn_io::{CsvTable, as_text, to_csv};

use super::results::Evaluation;

/// The columns by which such a file is known, and those that follow.
const COLUMNS: [&str; 6] =
    ["position", "move", "result", "best_move", "best_result", "stones_lost"];
const DETAILS: [&str; 7] =
    ["stage", "margin", "best_margin", "margins", "prior", "best_prior", "player"];

pub struct MistakesFile(Output);

impl MistakesFile {
    /// Refuses a path that holds another kind of file, or the evaluation's `input`.
    pub fn open(path: &Path, input: Option<&Path>) -> Result<Self> {
        let is_own = |text: &str| match CsvTable::find(text, &COLUMNS) {
            Ok(Some(table)) => {
                let header = || table.header.iter();
                header().eq(COLUMNS) || header().eq(COLUMNS.into_iter().chain(DETAILS))
            }
            _ => false,
        };
        OutputKind::new("a file of mistakes", is_own).inputs(input).open(path).map(Self)
    }

    pub fn write(self, evaluations: &[Evaluation]) -> Result<()> {
        let mut rows = Vec::new();
        for Evaluation { player, mistakes, .. } in evaluations {
            for mut row in mistakes.iter().cloned() {
                let texts = [&mut row.position, &mut row.played, &mut row.best_move];
                for text in texts.into_iter().chain(&mut row.margins) {
                    *text = as_text(text);
                }
                rows.push((row, as_text(player)));
            }
        }
        let header = format!("{},{}\n", COLUMNS.join(","), DETAILS.join(","));
        self.0.write(&[header.into_bytes(), to_csv(rows, false)].concat())
    }
}

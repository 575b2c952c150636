//! The CSV file of an evaluation's mistakes.

use std::path::Path;

use cairn_core::Result;
use cairn_io::files::{Output, OutputKind};
use cairn_io::{CsvTable, as_text, to_csv};

use super::results::Mistake;

const COLUMNS: [&str; 6] =
    ["position", "move", "result", "best_move", "best_result", "stones_lost"];

pub struct MistakesFile(Output);

impl MistakesFile {
    /// Refuses a path that holds another kind of file, or the evaluation's `input`.
    pub fn open(path: &Path, input: Option<&Path>) -> Result<Self> {
        let is_own = |text: &str| match CsvTable::find(text, &COLUMNS) {
            Ok(Some(table)) => table.header.iter().eq(COLUMNS),
            _ => false,
        };
        OutputKind::new("a file of mistakes", is_own).inputs(input).open(path).map(Self)
    }

    pub fn write(self, mistakes: &[Mistake]) -> Result<()> {
        let mut rows = mistakes.to_vec();
        for row in &mut rows {
            for text in [&mut row.position, &mut row.played, &mut row.best_move] {
                *text = as_text(text);
            }
        }
        let header = COLUMNS.join(",") + "\n";
        self.0.write(&[header.into_bytes(), to_csv(rows, false)].concat())
    }
}

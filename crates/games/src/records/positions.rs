//! Reading files of positions.

use cairn_core::{Error, Game, Result, require};
use cairn_io::CsvTable;

/// Reads one position a line, or the `position` column of a CSV file.
pub fn read_positions<G: Game>(game: &G, text: &str) -> Result<Vec<G::State>> {
    let items = match CsvTable::find(text, &["position"])? {
        Some(table) => table.column("position")?,
        None => lines(text),
    };
    require!(
        !items.is_empty(),
        "there are no positions: give one a line, or a CSV column `position`"
    );
    let first = items[0].0;
    let parse = |(number, item): (u64, String)| -> Result<G::State> {
        let is_prose = number == first && item.starts_with(char::is_alphabetic);
        let advice = if is_prose {
            "; begin a title with #, or put a header `position` under it"
        } else {
            ""
        };
        game.parse_position(item.split('#').next().unwrap_or_default())
            .map_err(|error| Error::input(format!("line {number}: {error}{advice}")))
    };
    items.into_iter().map(parse).collect()
}

/// The lines that say something, each with its number and without its `#` comment.
fn lines(text: &str) -> Vec<(u64, String)> {
    // A spreadsheet quotes a line that has commas, and may pad it with empty cells.
    let bare = |line: &str| -> String {
        let content = line.split('#').next().unwrap_or_default();
        let is_padding = |c: char| -> bool { c.is_whitespace() || c == ',' || c == ';' };
        content.trim_end_matches(is_padding).trim_start().trim_matches('"').trim().to_owned()
    };
    (1..).zip(text.lines().map(bare)).filter(|(_, line)| !line.is_empty()).collect()
}

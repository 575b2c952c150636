//! Reading files of positions.

use cairn_core::{Error, Game, Position, Result, require};
use cairn_io::{CsvTable, is_comment};

use super::joined::play_joined_moves;
use super::read::read_move;
use super::scan::split_glyph;
use super::uci::{bare_position, split_moves};

/// Reads a position, `startpos`, or either of them with `moves` and the moves after it.
pub fn read_position<G: Game>(game: &G, text: &str) -> Result<Position<G>> {
    let (start, moves) = split_moves(text).unwrap_or((bare_position(text), ""));
    let is_start = start.is_empty() && (text.contains("startpos") || text.contains("moves"));
    let mut position = if is_start { Position::start(game) } else { Position::parse(game, start)? };
    for word in moves.split_whitespace() {
        // A line that was copied from a review marks its mistakes.
        let (word, _) = split_glyph(word);
        if word.is_empty() {
            continue;
        }
        match read_move(&position, word) {
            Ok(mv) => position.push(mv),
            Err(_) if word.len() > 1 && word.starts_with(char::is_alphabetic) => {
                play_joined_moves(&mut position, word)?
            }
            Err(error) => return Err(error),
        }
    }
    Ok(position)
}

/// As [`read_position`], or else bare moves from the start.
pub fn read_typed_position<G: Game>(game: &G, text: &str) -> Result<Position<G>> {
    read_position(game, text).or_else(|error| {
        let as_moves = |moves: &str| read_position(game, &format!("moves {moves}"));
        let begins_well =
            text.split_whitespace().next().is_some_and(|first| as_moves(first).is_ok());
        require!(begins_well, "{error}");
        as_moves(text).map_err(|cause| Error::input(format!("{error}. As moves, {cause}")))
    })
}

/// Reads one position a line, or the `position` column of a CSV file.
pub fn read_positions<G: Game>(game: &G, text: &str) -> Result<Vec<Position<G>>> {
    let items = match CsvTable::find(text, &["position"])? {
        Some(table) => table.column("position")?,
        None => lines(text),
    };
    require!(
        !items.is_empty(),
        "there are no positions: give one a line, or a CSV column `position`"
    );
    let first = items[0].0;
    let parse = |(number, item): (u64, String)| -> Result<Position<G>> {
        let is_prose = number == first && item.starts_with(char::is_alphabetic);
        let advice = if is_prose {
            "; begin a title with #, or put a header `position` under it"
        } else {
            ""
        };
        read_position(game, uncommented(&item))
            .map_err(|error| Error::input(format!("line {number}: {error}{advice}")))
    };
    items.into_iter().map(parse).collect()
}

/// Text that begins with `#` stays, to be refused.
fn uncommented(text: &str) -> &str {
    text.split('#').next().filter(|content| !content.is_empty()).unwrap_or(text)
}

/// The lines that say something, each with its number and without its `#` comment.
fn lines(text: &str) -> Vec<(u64, String)> {
    // A spreadsheet quotes a line that has commas, and may pad it with empty cells.
    let bare = |line: &str| -> String {
        let content =
            if is_comment(line.trim_start()) { "" } else { uncommented(line.trim_start()) };
        let is_padding = |c: char| -> bool { c.is_whitespace() || c == ',' || c == ';' };
        content.trim_end_matches(is_padding).trim_start().trim_matches('"').trim().to_owned()
    };
    (1..).zip(text.lines().map(bare)).filter(|(_, line)| !line.is_empty()).collect()
}

//! Games as the rows of a CSV file with a `moves` column.

use cairn_core::Result;
use cairn_io::CsvTable;

use super::scan::scan;
use super::written::Written;

/// The columns that stand for each tag.
const TAGS: [(&str, &[&str]); 4] = [
    ("White", &["first", "south", "white", "p1", "player1", "player_1"]),
    ("Black", &["second", "north", "black", "p2", "player2", "player_2"]),
    ("Result", &["result", "winner", "outcome"]),
    ("FEN", &["position", "fen"]),
];

pub fn rows(table: &CsvTable) -> Result<Vec<Written>> {
    Ok(table.column("moves")?.into_iter().map(|(line, moves)| row(table, line, &moves)).collect())
}

fn row(table: &CsvTable, line: u64, moves: &str) -> Written {
    let mut games: Vec<Written> = scan([(line, moves)]).collect();
    let count = games.len();
    let mut game = games.pop().unwrap_or_default();
    game.line = line;
    game.is_listed = true;
    for (tag, names) in TAGS {
        if let Some(cell) = table.cell(line, names).filter(|cell| !cell.is_empty()) {
            game.tags.push((
                tag.to_owned(),
                if tag == "Result" { as_points(cell) } else { cell }.to_owned(),
            ));
        }
    }
    // A game can be forfeited before its first move.
    let is_unplayed = table.cell(line, &["moves"]) == Some("") && game.tag("Result").is_some();
    match count {
        0 if !is_unplayed => game.fault = Some((line, "the row has no moves")),
        0 | 1 => {}
        _ => game.fault = Some((line, "the row has several games")),
    }
    game
}

fn as_points(cell: &str) -> &str {
    match cell.to_lowercase().as_str() {
        "first" | "south" | "white" => "1-0",
        "second" | "north" | "black" => "0-1",
        "draw" => "1/2-1/2",
        _ => cell,
    }
}

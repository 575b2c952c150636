//! Reading files of games and of positions.

use crate::error::{Error, Result, require};
use crate::game::{Game, History};
use crate::table::Table;

/// The lines that say something, each with its number and without its `#` comment.
fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let content = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    (1..).zip(content).filter(|(_, line)| !line.trim_matches([',', ';', '"']).is_empty())
}

/// A file's items: the `column` of a CSV file that has one, or else each line.
fn items(text: &str, column: &str) -> Result<Vec<(u64, String)>> {
    let Some(table) = Table::find(text, column)? else {
        // A spreadsheet quotes a line that has commas, and may pad it with empty cells.
        let bare = |line: &str| -> String {
            line.trim_end_matches([',', ';']).trim_matches('"').to_owned()
        };
        return Ok(lines(text).map(|(number, line)| (number, bare(line))).collect());
    };
    let index = table.header.iter().position(|name| name == column).unwrap_or_default();
    let item = |(number, row): &(u64, csv::StringRecord)| -> (u64, String) {
        // Under a lone header, the commas of an unquoted Nim position are not separators.
        let count = if table.header.len() == 1 { row.len() } else { 1 };
        (*number, row.iter().skip(index).take(count).collect::<Vec<&str>>().join(","))
    };
    Ok(table.rows.iter().map(item).filter(|(_, item)| !item.starts_with('#')).collect())
}

/// Reads one position a line, or the `position` column of a CSV file.
pub fn read_positions<G: Game>(game: &G, text: &str) -> Result<Vec<G::State>> {
    let items = items(text, "position")?;
    require!(
        !items.is_empty(),
        "there are no positions: give one a line, or a CSV column `position`"
    );
    let parse = |(number, item): (u64, String)| -> Result<G::State> {
        game.parse_position(&item).map_err(|error| error.within(format_args!("line {number}")))
    };
    items.into_iter().map(parse).collect()
}

/// Reads one game a line, or the `moves` column of a CSV file. Each comes with its line number, and
/// a bad game does not keep the rest from being read. A game may begin with its own `[position]`.
pub fn read_games<'g, G: Game>(
    game: &'g G,
    start: G::State,
    text: &str,
) -> Result<impl Iterator<Item = (u64, Result<History<'g, G>>)>> {
    let play = move |number: u64, line: &str| -> Result<History<'g, G>> {
        let (start, line) = match line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((position, moves)) => {
                let place = |error: Error| error.within(format_args!("line {number}"));
                (game.parse_position(position).map_err(place)?, moves)
            }
            None => (start, line),
        };
        let mut history = History::new(game, start);
        // `*` is a game with no moves yet.
        let words = line.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
        for word in words.filter(|word| !word.is_empty() && *word != "*") {
            let place = |error: Error, ply: usize| {
                error.within(format_args!("line {number}, move {}", ply + 1))
            };
            history.play_text(word).map_err(|error| place(error, history.plies()))?;
        }
        Ok(history)
    };
    Ok(items(text, "moves")?.into_iter().map(move |(number, line)| (number, play(number, &line))))
}

/// A game as one line of a file that [`read_games`] reads.
pub fn game_line(moves: &str, comment: &str) -> String {
    let moves = if moves.is_empty() { "*" } else { moves };
    format!("{moves} # {}\n", comment.replace(char::is_control, " "))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{cases, kalah, nim};

    #[test]
    fn positions_are_read_as_people_save_them() {
        let game = nim("nim:1,3,5").game;
        let files = [
            "1,2,3\n0,0,5",
            "# two positions\n\n \"1,2,3\",,\n0, 0, 5 # last\n",
            "position\n1,2,3\n0,0,5\n",
            "My positions\n\nid;Position \n1;1,2,3\n;\n2;0,0,5\n",
            "note,position\na,\"1,2,3\"\nb,\"0,0,5\"\n",
        ];
        for text in files {
            let read: Vec<_> = read_positions(&game, text)
                .unwrap()
                .iter()
                .map(|s| game.format_position(s))
                .collect();
            assert_eq!(read, ["1,2,3", "0,0,5"], "{text}");
        }
        let error = read_positions(&game, "Title\nposition\n1,2,3\n9,9\n").unwrap_err();
        assert!(error.to_string().starts_with("line 4: "), "{error}");
    }

    #[test]
    fn a_bad_game_is_placed_and_the_rest_are_read() {
        let game = kalah("kalah:6x4").game;
        let text = format!("3 6\n\n3 3\n{}C F b\n", game_line("", "no\nmoves"));
        let read = |(_, game): (u64, Result<History<'_, _>>)| {
            game.map_or_else(|e| e.to_string()[..14].to_owned(), |g| g.line())
        };
        let games: Vec<String> =
            read_games(&game, game.start(), &text).unwrap().map(read).collect();
        assert_eq!(games, ["3 6", "line 3, move 2", "", "3 6 2"]);
    }

    proptest! {
        #![proptest_config(cases(1000))]
        #[test]
        fn any_game_that_is_read_is_written_back(text in "(moves\n)?([1-3ABab ,;#\"*\n]|\\PC){0,20}") {
            let game = kalah("kalah:3x2").game;
            for history in read_games(&game, game.start(), &text)?.filter_map(|(_, game)| game.ok()) {
                let line = game_line(&history.line(), &text);
                let again = read_games(&game, game.start(), &line)?.next().unwrap().1?;
                prop_assert_eq!(again.played(), history.played());
            }
        }
    }
}

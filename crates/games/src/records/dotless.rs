//! Move numbers without dots, which look like moves in most games.

use std::iter::Peekable;

use super::written::{Dots, Word, Written};

pub const AMBIGUOUS: &str = "the 1, 2, ... that count up here could be move numbers or moves; \
    put a dot after each number, or write each game on one line with `*` at its end";

/// The game with dots after its move numbers, if it has none and some of its words count up from 1:
/// every third word, or the first of each line.
pub fn with_dots(written: &Written) -> Option<Written> {
    let words = &written.words[..written.moves_end()];
    if words.len() < 2 || words[0].text != "1" || words.iter().any(Word::is_number) {
        return None;
    }
    let is_first_of_line =
        |&index: &usize| index == 0 || words[index - 1].line != words[index].line;
    let thirds: Vec<usize> = (0..words.len()).step_by(3).collect();
    let firsts: Vec<usize> = (0..words.len()).filter(is_first_of_line).collect();
    let counts_up =
        |places: &[usize]| (1..).zip(places).all(|(number, &index)| is(&words[index], number));
    let places = if firsts.len() > 1 && counts_up(&firsts) { firsts } else { thirds };
    // A few digits on a line of their own are moves, even if one of them is illegal.
    let are_digits = words.iter().all(|word| matches!(word.text.as_bytes(), [b'0'..=b'9']));
    if !counts_up(&places) || (are_digits && places.len() < 3 && !written.spans_lines) {
        return None;
    }
    let mut dotted = written.clone();
    for index in places {
        dotted.words[index].dots = Dots::One;
    }
    Some(dotted)
}

fn is(word: &Word, number: usize) -> bool {
    word.text.parse() == Ok(number)
}

/// Takes the next game, and with it any lines that follow it as the numbered rows of a score sheet.
pub fn next_rows(games: &mut Peekable<impl Iterator<Item = Written>>) -> Vec<Written> {
    let is_row = |row: &Written, number: usize| {
        let is_bare = !row.spans_lines && row.tags.is_empty() && row.fault.is_none();
        is_bare && row.words.len() > 1 && is(&row.words[0], number)
    };
    let mut rows = Vec::from_iter(games.next());
    while let Some(last) = rows.last()
        && is_row(last, rows.len())
        && !last.has_result()
        && let Some(row) = games.next_if(|row| is_row(row, rows.len() + 1))
    {
        rows.push(row);
    }
    // Its result may have a line of its own.
    if rows.len() > 1 && rows.iter().all(|row| !row.has_result()) {
        rows.extend(
            games.next_if(|row| !row.spans_lines && row.moves_end() == 0 && row.has_result()),
        );
    }
    rows
}

/// Rows as one game.
pub fn joined(rows: &[Written]) -> Written {
    let words = rows.iter().flat_map(|row| row.words.clone()).collect();
    Written { words, spans_lines: true, ..rows[0].clone() }
}

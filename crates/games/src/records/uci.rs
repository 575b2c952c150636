//! Positions as UCI writes them.

/// Parts `[position] [fen] POSITION moves MOVES`, as UCI and test suites write it. The position is
/// empty for the start.
pub fn split_moves(text: &str) -> Option<(&str, &str)> {
    let (start, moves) = text.split_once("moves")?;
    let is_word = !start.ends_with(char::is_alphanumeric)
        && moves.chars().next().is_none_or(char::is_whitespace);
    is_word.then(|| (bare_position(start), moves.trim()))
}

pub fn bare_position(text: &str) -> &str {
    ["position", "fen", "startpos"]
        .into_iter()
        .fold(text.trim(), |text, word| text.strip_prefix(word).unwrap_or(text).trim())
}

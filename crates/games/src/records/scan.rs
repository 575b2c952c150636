//! Cutting a file into games and words, with no knowledge of any rules.
//!
//! A game that begins with a tag or a move number runs over lines, as in PGN and OGN. Any other
//! game is one line.

use cairn_io::is_comment;

use super::result::{phrase, points};
use super::uci::split_moves;

/// Far more than any game has moves, so one that is cut here fails before the cut.
const MAX_WORDS: usize = 1_000_000;
const MAX_TAGS: usize = 200;
/// The most letters in a tag's value, and bytes in a result with its label.
const LONGEST_VALUE: usize = 4096;
const LONGEST_RESULT: usize = 200;

/// One game as it is written.
#[derive(Debug, Default)]
pub struct Written {
    pub line: u64,
    pub tags: Vec<(String, String)>,
    /// From `[position]` before the moves.
    pub start: Option<String>,
    /// Moves and perhaps a result, each with its line.
    pub words: Vec<(u64, String)>,
    /// The comment that follows the last move.
    pub closing_comment: Option<String>,
    /// A line, and what is malformed there.
    pub fault: Option<(u64, &'static str)>,
    spans_lines: bool,
}

impl Written {
    pub fn tag(&self, name: &str) -> Option<&str> {
        let found = self.tags.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.trim())
    }

    fn has_result(&self) -> bool {
        self.words.last().is_some_and(|(_, word)| word == "*" || points(word).is_some())
    }
}

/// The games in numbered lines.
pub fn scan<'a>(lines: impl IntoIterator<Item = (u64, &'a str)>) -> impl Iterator<Item = Written> {
    let mut scanner = Scanner::default();
    lines.into_iter().map(Some).chain([None]).flat_map(move |line| {
        match line {
            Some((number, text)) => scanner.scan_line(number, text),
            None => scanner.finish_game(),
        }
        std::mem::take(&mut scanner.games)
    })
}

#[derive(Default)]
struct Scanner {
    games: Vec<Written>,
    game: Option<Written>,
    line: u64,
    /// The line where a `{comment}` that is still open began.
    comment: Option<u64>,
    /// The lines where the open `(variations)` began.
    variations: Vec<u64>,
    /// What has been read since the last closing bracket, within an open one.
    bracketed: String,
}

impl Scanner {
    fn game(&mut self) -> &mut Written {
        self.game.get_or_insert_with(|| Written { line: self.line, ..Written::default() })
    }

    fn game_is(&self, test: impl Fn(&Written) -> bool) -> bool {
        self.game.as_ref().is_some_and(test)
    }

    fn finish_game(&mut self) {
        let comment = self.comment.take().map(|line| (line, "`{` is never closed"));
        let variation =
            std::mem::take(&mut self.variations).first().map(|&line| (line, "`(` is never closed"));
        if let Some(fault) = comment.or(variation) {
            self.game().fault.get_or_insert(fault);
        }
        self.bracketed.clear();
        self.games.extend(self.game.take());
    }

    fn scan_line(&mut self, number: u64, line: &str) {
        self.line = number;
        // Files that were joined together have byte-order marks inside them.
        let mut rest = line.trim_start_matches('\u{feff}').trim();
        // A tag line ends whatever the game before it left open.
        if tag(rest).is_some() && (self.comment.is_some() || !self.variations.is_empty()) {
            self.finish_game();
        }
        if self.comment.is_none()
            && !self.game_is(|game| game.tags.len() > 1)
            && let Some((start, moves)) = suite_line(rest)
        {
            self.finish_game();
            self.game().start = Some(start.to_owned());
            rest = moves;
        } else if self.comment.is_none()
            && (rest.starts_with('%')
                || (rest.starts_with(';') && self.game_is(|game| game.spans_lines)))
        {
            rest = "";
        }
        while !rest.is_empty() {
            rest = self.scan_token(rest).trim_start();
        }
        if self.game_is(|game| !game.spans_lines) {
            self.finish_game();
        }
    }

    /// Reads a tag, or a start position in square brackets.
    fn scan_bracket<'t>(&mut self, text: &'t str) -> &'t str {
        let found = tag(text);
        let is_repeated =
            |game: &Written| found.as_ref().is_some_and(|(name, ..)| game.tag(name).is_some());
        if self.game_is(|game| !game.words.is_empty() || is_repeated(game)) {
            self.finish_game();
        }
        let (line, game) = (self.line, self.game());
        if let Some((name, value, after)) = found {
            if game.tags.len() < MAX_TAGS {
                game.tags.push((name.to_owned(), value));
            } else {
                game.fault.get_or_insert((line, "a game has at most 200 tags"));
            }
            game.spans_lines = true;
            return after;
        }
        let (inside, after) = text[1..].split_once(']').unwrap_or((&text[1..], ""));
        if game.spans_lines || inside.contains('"') {
            game.fault.get_or_insert((line, "a tag is written [Name \"value\"]"));
            game.spans_lines = true;
        } else {
            game.start = Some(inside.to_owned());
        }
        after
    }

    /// Reads one thing from the start of `text`, and returns what follows it.
    fn scan_token<'t>(&mut self, text: &'t str) -> &'t str {
        if self.comment.is_some() {
            let Some((comment, after)) = text.split_once('}') else { return "" };
            if let Some(game) = &mut self.game {
                game.closing_comment = Some(comment.trim().to_owned());
            }
            self.comment = None;
            return after;
        }
        let after = &text[text.ceil_char_boundary(1)..];
        let end =
            text[..text.floor_char_boundary(LONGEST_RESULT)].find(['#', '{']).unwrap_or(text.len());
        if end <= LONGEST_RESULT
            && self.variations.is_empty()
            && let Some(result) = phrase(&text[..end])
        {
            self.add_word(&result);
            return &text[end..];
        }
        match text.as_bytes()[0] {
            b'#' if is_comment(text) || self.game_is(|game| !game.words.is_empty()) => return "",
            b';' if self.game_is(|game| game.spans_lines) && !are_moves(after) => return "",
            b',' | b';' | b'"' => {}
            b'{' => self.comment = Some(self.line),
            b'(' => self.variations.push(self.line),
            b')' if !self.variations.is_empty() => self.close_variation(),
            b'[' if self.variations.is_empty() => return self.scan_bracket(text),
            _ => {
                let ends_word = |c: char| -> bool { c.is_whitespace() || ",;\"{()[#".contains(c) };
                let (word, after) = text.split_at(
                    text.len() - after.len() + after.find(ends_word).unwrap_or(after.len()),
                );
                if self.variations.is_empty() {
                    self.add_word(word);
                } else {
                    self.bracketed =
                        if self.bracketed.is_empty() { word } else { "several words" }.to_owned();
                }
                return after;
            }
        }
        after
    }

    /// `(10)` belongs to the move before it, and anything else in brackets is a variation.
    fn close_variation(&mut self) {
        self.variations.pop();
        let inside = std::mem::take(&mut self.bracketed);
        let is_total = !inside.is_empty() && inside.bytes().all(|byte| byte.is_ascii_digit());
        let word = self.game.as_mut().and_then(|game| game.words.last_mut());
        if let Some((_, word)) = word.filter(|_| is_total && self.variations.is_empty()) {
            *word += &format!("({inside})");
        }
    }

    fn add_word(&mut self, word: &str) {
        let digits = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_numbered = digits.starts_with(['.', '…']) && points(word).is_none();
        let is_first_number = is_numbered && word.starts_with("1.") && !word.starts_with("1..");
        let is_next_game = |game: &Written| -> bool {
            let starts_again = is_first_number && !game.words.is_empty();
            game.spans_lines && (game.has_result() || starts_again)
        };
        if self.game_is(is_next_game) {
            self.finish_game();
        }
        let (line, game) = (self.line, self.game());
        game.spans_lines |= is_numbered && game.words.is_empty();
        let word = if is_numbered { digits.trim_start_matches(['.', '…']) } else { word };
        let word = word.trim_end_matches(['!', '?']);
        if !word.is_empty() && !word.starts_with('$') {
            if game.words.len() < MAX_WORDS {
                game.words.push((line, word.to_owned()));
            }
            game.closing_comment = game.closing_comment.take().filter(|_| game.has_result());
        }
    }
}

/// The position and the moves of a line such as `4-4-4-4-0-0-S moves Ab`, from a test suite.
fn suite_line(line: &str) -> Option<(&str, &str)> {
    let (start, moves) = split_moves(line)?;
    let is_position = start.is_empty()
        || (start.starts_with(|c: char| c.is_ascii_digit()) && !start.contains(['.', '{', '#']));
    is_position.then_some((start, moves))
}

/// Whether what follows a `;` goes on with the game, where PGN would have a comment.
fn are_moves(text: &str) -> bool {
    let is_move = |word: &str| {
        let mut rest = word.chars().skip(1);
        word.contains(|c: char| c.is_ascii_digit() || "{(*".contains(c))
            || word.len() == 1
            || rest.any(|c| c.is_ascii_uppercase())
    };
    let words = text
        .split(|c: char| c.is_whitespace() || c == ';' || c == ',')
        .filter(|word| !word.is_empty());
    words.take(2).all(is_move)
}

/// The name and the value of a `[Name "value"]` at the start of `text`, and what follows it.
fn tag(text: &str) -> Option<(&str, String, &str)> {
    let text = text.strip_prefix('[')?.trim_start();
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_')?);
    let rest = rest.trim_start().strip_prefix(['"', '“'])?;
    let (mut value, mut letters) = (String::new(), rest.chars());
    loop {
        match letters.next().filter(|_| !name.is_empty() && value.len() < LONGEST_VALUE)? {
            '\\' => value.push(letters.next()?),
            // People leave quotes inside names unescaped.
            '"' | '”' if letters.as_str().trim_start().starts_with(']') => {
                return Some((name, value, &letters.as_str().trim_start()[1..]));
            }
            letter => value.push(letter),
        }
    }
}

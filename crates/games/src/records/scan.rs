//! Cutting a file into games and words, with no knowledge of any rules.

use cairn_io::is_comment;

use super::result::{phrase, points};
use super::uci::split_moves;
use super::written::{Dots, Word, Written};

/// Far more than any game has moves, so one that is cut here fails before the cut.
const MAX_WORDS: usize = 1_000_000;
const MAX_TAGS: usize = 200;
/// The most letters in a tag's value, and bytes in a result with its label.
const LONGEST_VALUE: usize = 4096;
const LONGEST_RESULT: usize = 200;

const DOTS: [char; 2] = ['.', '…'];
/// What the signs for a good move or a better position are made of: `?!`, `±`, `+/-`.
const GLYPH_SIGNS: &str = "!?‼⁇⁉⁈□=∞±∓⩲⩱+-−–/";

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
    /// Comments that wait for a game to begin.
    preface: Vec<String>,
    /// The line where a `{comment}` that is still open began.
    comment: Option<u64>,
    /// The lines where the open `(variations)` began.
    variations: Vec<u64>,
    /// The text so far of the open comment or variation, with its brackets.
    bracketed: String,
}

impl Scanner {
    fn game(&mut self) -> &mut Written {
        self.game.get_or_insert_with(|| Written {
            line: self.line,
            preface: std::mem::take(&mut self.preface),
            ..Written::default()
        })
    }

    fn game_is(&self, test: impl Fn(&Written) -> bool) -> bool {
        self.game.as_ref().is_some_and(test)
    }

    fn is_in_brackets(&self) -> bool {
        self.comment.is_some() || !self.variations.is_empty()
    }

    fn finish_game(&mut self) {
        if let Some(line) = self.comment.take() {
            self.game().fault.get_or_insert((line, "`{` is never closed"));
        }
        if let Some(&line) = std::mem::take(&mut self.variations).first() {
            self.game().fault.get_or_insert((line, "`(` is never closed"));
        }
        self.bracketed.clear();
        self.games.extend(self.game.take());
    }

    fn scan_line(&mut self, number: u64, line: &str) {
        self.line = number;
        // Files that were joined together have byte-order marks inside them.
        let mut rest = line.trim_start_matches('\u{feff}').trim();
        // A tag line ends whatever the game before it left open.
        if tag(rest).is_some() && self.is_in_brackets() {
            self.finish_game();
        }
        if self.is_in_brackets() {
            self.bracketed.push(' ');
        }
        if self.comment.is_none() && rest.starts_with('%') {
            return;
        }
        if rest.starts_with(';') && self.comment.is_none() && self.game_is(|game| game.spans_lines)
        {
            return self.add_line_comment(&rest[1..]);
        }
        if !self.is_in_brackets()
            && !self.game_is(|game| game.tags.len() > 1)
            && let Some((start, moves)) = suite_line(rest)
        {
            self.finish_game();
            self.game().start = Some(start.to_owned());
            rest = moves;
        }
        while !rest.is_empty() {
            rest = self.scan_token(rest);
        }
        if self.game_is(|game| !game.spans_lines) {
            self.finish_game();
        }
    }

    /// Reads one thing from the start of `text`, and returns what follows it.
    fn scan_token<'t>(&mut self, text: &'t str) -> &'t str {
        if self.comment.is_some() {
            return self.scan_comment(text);
        }
        let (first, after) = text.split_at(text.ceil_char_boundary(1));
        let is_line_comment = match first {
            "#" => is_comment(text) || self.game_is(|game| !game.words.is_empty()),
            ";" => self.game_is(|game| game.spans_lines) && !are_moves(after),
            _ => false,
        };
        if is_line_comment {
            self.add_line_comment(after);
            return "";
        }
        match first {
            "{" => self.comment = Some(self.line),
            "(" => self.variations.push(self.line),
            _ if self.variations.is_empty() => return self.scan_main_line(text),
            ")" => _ = self.variations.pop(),
            _ => {}
        }
        self.bracketed += first;
        if !self.is_in_brackets() {
            self.close_variation();
        }
        after
    }

    fn scan_comment<'t>(&mut self, text: &'t str) -> &'t str {
        let Some((comment, after)) = text.split_once('}') else {
            self.bracketed += text;
            return "";
        };
        self.bracketed.extend([comment, "}"]);
        self.comment = None;
        if self.variations.is_empty() {
            let comment = std::mem::take(&mut self.bracketed);
            self.annotate(comment);
        }
        after
    }

    fn add_line_comment(&mut self, text: &str) {
        let comment = format!("{{{}}}", text.trim().replace('}', ")"));
        if self.variations.is_empty() {
            self.annotate(comment);
        } else {
            self.bracketed += &comment;
        }
    }

    fn annotate(&mut self, annotation: String) {
        match &mut self.game {
            Some(game) => game.annotate(annotation),
            None => self.preface.push(annotation),
        }
    }

    /// Not all that stands in round brackets is a variation.
    fn close_variation(&mut self) {
        let variation = std::mem::take(&mut self.bracketed);
        let inside = variation[1..variation.len() - 1].trim();
        let is_first = self.game.is_none();
        match self.game.as_mut().and_then(|game| game.words.last_mut()) {
            // The kazan's total belongs to the move: `87(10)`.
            Some(word) if is_digits(inside) && !word.is_number() && !word.is_result() => {
                word.text += &format!("({inside})");
            }
            // A program has printed a list of moves: `(3, 6, 2)`.
            None if is_first && inside.contains(',') => {
                self.game().start = Some(inside.to_owned());
            }
            _ => self.annotate(variation),
        }
    }

    /// Reads a result, a tag, a separator or a word.
    fn scan_main_line<'t>(&mut self, text: &'t str) -> &'t str {
        let is_separator = |c: char| c.is_whitespace() || ",;\"".contains(c);
        if let Some(after) = text.strip_prefix(is_separator) {
            return after;
        }
        let head = &text[..text.floor_char_boundary(LONGEST_RESULT)];
        let end = head.find(['#', '{']).unwrap_or(text.len());
        if end <= LONGEST_RESULT
            && let Some(result) = phrase(&text[..end])
        {
            self.add(Word::new(self.line, &result, Dots::None));
            return &text[end..];
        }
        if text.starts_with('[') {
            return self.scan_bracket(text);
        }
        let ends_word = |&(_, c): &(usize, char)| is_separator(c) || "{()[#$".contains(c);
        let end = text.char_indices().skip(1).find(ends_word).map_or(text.len(), |(end, _)| end);
        self.scan_word(&text[..end]);
        &text[end..]
    }

    /// Reads a tag, or a position or a list of moves in square brackets.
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
        if game.spans_lines || (inside.contains('"') && !inside.trim_start().starts_with('"')) {
            game.fault.get_or_insert((line, "a tag is written [Name \"value\"]"));
            game.spans_lines = true;
        } else if game.start.replace(inside.to_owned()).is_some() {
            game.fault.get_or_insert((line, "a game has one pair of square brackets"));
        }
        after
    }

    /// Reads a move number, a move and a glyph, each of which may be absent: `12...87?!`.
    fn scan_word(&mut self, word: &str) {
        let mut rest = word;
        if points(word.trim_end_matches(DOTS)).is_none() {
            rest = self.scan_number(word);
        }
        let rest = rest.trim_end_matches(DOTS);
        let (text, glyph) = split_glyph(rest);
        if !text.is_empty() {
            self.add(Word::new(self.line, text, Dots::None));
        }
        if !glyph.is_empty() {
            self.annotate(glyph.to_owned());
        }
    }

    /// Reads any digits and dots that a word begins with, and returns the rest.
    fn scan_number<'t>(&mut self, word: &'t str) -> &'t str {
        let after_digits = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let rest = after_digits.trim_start_matches(DOTS);
        let digits = &word[..word.len() - after_digits.len()];
        let dots = match &after_digits[..after_digits.len() - rest.len()] {
            "" => return word,
            "." => Dots::One,
            _ => Dots::Ellipsis,
        };
        if !digits.is_empty() {
            self.add(Word::new(self.line, digits, dots));
        } else if let Some(game) = &mut self.game {
            add_spaced_dots(game, dots);
        }
        rest
    }

    fn add(&mut self, word: Word) {
        if self.game_is(|game| game.spans_lines && game.has_result()) {
            self.finish_game();
        }
        // Only the word after a `1.` shows that it is not `1. ...`, or a last move and a full stop.
        if self.game_is(ends_with_next_start) && !word.is_number() && !word.is_result() {
            let number = self.game().words.pop();
            self.finish_game();
            number.into_iter().for_each(|number| self.add(number));
        }
        let game = self.game();
        if game.words.is_empty() && word.is_number() {
            game.spans_lines = true;
            game.line = game.line.min(word.line);
        }
        if game.words.len() < MAX_WORDS {
            game.words.push(word);
        }
    }
}

/// Dots that stand alone belong to the number before them, as in `1. ... 98` and `1 . 76`. After a
/// move they say nothing.
fn add_spaced_dots(game: &mut Written, dots: Dots) {
    let Some((last, earlier)) = game.words.split_last_mut() else { return };
    let follows_number = earlier.last().is_some_and(Word::is_number);
    if last.is_number() {
        last.dots = Dots::Ellipsis;
    } else if is_digits(&last.text) && last.annotations.is_empty() && !follows_number {
        last.dots = dots;
        game.spans_lines |= earlier.is_empty();
    }
}

/// Whether a game's last word is a `1.` that begins a line and the next game.
fn ends_with_next_start(game: &Written) -> bool {
    let [earlier @ .., before, last] = &game.words[..] else { return false };
    // PGN may number the second player's move again after a comment.
    let is_repeated = !game.tags.is_empty() && earlier.len() == 1 && !before.annotations.is_empty();
    last.text == "1" && last.dots == Dots::One && before.line < last.line && !is_repeated
}

/// Parts a word from the glyph at its end. A word such as `$2` is all glyph.
pub fn split_glyph(word: &str) -> (&str, &str) {
    let is_sign = |c: char| GLYPH_SIGNS.contains(c);
    let (text, glyph) = word.split_at(word.trim_end_matches(is_sign).len());
    match glyph {
        _ if text.strip_prefix('$').is_some_and(is_digits) => ("", word),
        // Alone, these are part of a mistyped move.
        "+" | "-" | "−" | "–" | "/" => (word, ""),
        _ => (text, glyph),
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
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

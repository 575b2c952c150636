//! A game as it is written, before any rules are applied.

use super::result::points;

#[derive(Clone, Debug, Default)]
pub struct Written {
    pub line: u64,
    pub tags: Vec<(String, String)>,
    /// What stands in brackets before the moves: a position, or else a list of moves.
    pub start: Option<String>,
    /// The comments before the first word.
    pub preface: Vec<String>,
    /// Move numbers, moves and perhaps a result.
    pub words: Vec<Word>,
    /// A line, and what is malformed there.
    pub fault: Option<(u64, &'static str)>,
    /// A game that begins with a tag or a move number runs over lines. Any other is one line.
    pub spans_lines: bool,
    /// It stands in a list of games, where some lines count 1, 2, 3 by chance.
    pub is_listed: bool,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub line: u64,
    /// Without its dots and glyphs.
    pub text: String,
    pub dots: Dots,
    /// The glyphs, `{comments}` and `(variations)` that follow it.
    pub annotations: Vec<String>,
}

/// What follows a word. Digits with dots after them are a move number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dots {
    None,
    One,
    /// `2...` numbers a move of the second player.
    Ellipsis,
}

impl Word {
    pub fn new(line: u64, text: &str, dots: Dots) -> Self {
        Self { line, text: text.to_owned(), dots, annotations: Vec::new() }
    }

    pub fn is_number(&self) -> bool {
        self.dots != Dots::None
    }

    pub fn is_result(&self) -> bool {
        self.text == "*" || points(&self.text).is_some()
    }
}

impl Written {
    pub fn tag(&self, name: &str) -> Option<&str> {
        let found = self.tags.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.trim())
    }

    pub fn has_result(&self) -> bool {
        self.words.last().is_some_and(Word::is_result)
    }

    /// How many words come before any result.
    pub fn moves_end(&self) -> usize {
        self.words.len() - usize::from(self.has_result())
    }

    pub fn annotate(&mut self, annotation: String) {
        match self.words.last_mut() {
            Some(word) => word.annotations.push(annotation),
            None => self.preface.push(annotation),
        }
    }
}

//! Splitting a game id into its name, its size and its options.

use cairn_core::{Error, Result, excerpt, require};

/// An id in lower case and without spaces: `name:part:part`.
pub struct Id {
    pub name: String,
    /// The first part, if it begins like a number.
    pub size: Option<String>,
    pub options: Vec<String>,
}

impl Id {
    pub fn split(text: &str) -> Self {
        let lower = text.to_lowercase().replace('_', "-");
        let mut parts = lower.split(':').flat_map(words_and_size).filter(|part| !part.is_empty());
        let name = parts.next().unwrap_or_default().to_owned();
        let mut options: Vec<String> = parts.map(str::to_owned).collect();
        let is_size = |part: &String| -> bool { !part.starts_with(char::is_alphabetic) };
        let size = options.iter().position(is_size).map(|index| options.remove(index));
        Self { name, size, options }
    }

    /// Whether the game is called `name`, hyphens, spaces and apostrophes aside.
    pub fn is(&self, name: &str) -> bool {
        self.name.replace(['-', ' ', '\'', '’'], "") == name.replace('-', "")
    }

    /// Splits the id of a game that must be called `name`.
    pub fn of(name: &str, text: &str) -> Result<Self> {
        let id = Self::split(text);
        if id.is(name) { Ok(id) } else { Err(Error::unknown("game", &id.name, &[name])) }
    }

    /// Takes an option such as `take=1,3` out, and returns what follows its `=`.
    pub fn take_value(&mut self, key: &str) -> Result<Option<String>> {
        let value = |option: &str| -> Option<String> {
            Some(option.strip_prefix(key)?.trim_start().strip_prefix('=')?.to_owned())
        };
        let mut given = self.options.extract_if(.., |option| value(option).is_some());
        let first = given.next();
        require!(given.next().is_none(), "the option `{key}` is given twice");
        Ok(first.as_deref().and_then(value))
    }

    /// Takes an option out, and says whether it was there.
    pub fn take_flag(&mut self, flag: &str) -> bool {
        let before = self.options.len();
        self.options.retain(|option| option.replace(' ', "-").replace('è', "e") != flag);
        self.options.len() < before
    }

    /// Refuses any option that is left, suggesting one of `known`.
    pub fn finish(&self, known: &[&str]) -> Result<()> {
        match self.options.first() {
            Some(option) => Err(Error::unknown(&format!("{} option", self.name), option, known)),
            None => Ok(()),
        }
    }
}

/// Parts `kalah 6x4 empty-capture` as if it had its colons.
fn words_and_size(part: &str) -> [&str; 3] {
    let is_digit = |c: char| -> bool { c.is_ascii_digit() };
    let (Some(first), Some(last)) = (part.find(is_digit), part.rfind(is_digit)) else {
        return [part.trim(), "", ""];
    };
    let is_word = |text: &&str| -> bool {
        text.trim().starts_with(char::is_alphabetic) && text.trim().ends_with(char::is_alphabetic)
    };
    if part.contains('=') {
        return [part.trim(), "", ""];
    }
    let before = Some(part[..first].trim_end_matches([' ', '-'])).filter(is_word);
    let after = Some(&part[last + 1..])
        .filter(|text| text.starts_with(' ') && text.trim().len() > 1)
        .filter(is_word);
    let size = &part[before.map_or(0, |_| first)..after.map_or(part.len(), |_| last + 1)];
    [before.unwrap_or_default(), size, after.unwrap_or_default()].map(str::trim)
}

/// Reads whole numbers with commas or spaces between them.
pub fn numbers(text: &str, what: &str) -> Result<Vec<u32>> {
    let inner = text.trim().trim_start_matches(['(', '[', '{']).trim_end_matches([')', ']', '}']);
    let mut numbers = Vec::new();
    for field in inner.split([',', ';']) {
        require!(
            !field.trim().is_empty(),
            "`{}` lacks a {what}; write it like 1,3,5,7",
            excerpt(text)
        );
        for word in field.split_whitespace() {
            require!(
                word.len() != 3 || !word.starts_with('0'),
                "`{}` could have a comma between thousands; write 1000 without one",
                excerpt(text)
            );
            numbers.push(number(word, what)?);
        }
    }
    Ok(numbers)
}

pub fn number(word: &str, what: &str) -> Result<u32> {
    let word = word.trim();
    let is_digits = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    require!(
        is_digits,
        "`{}` is not a {what}: it must be a whole number, 0 or more",
        excerpt(word)
    );
    word.parse().map_err(|_| Error::input(format!("{} is too large for a {what}", excerpt(word))))
}

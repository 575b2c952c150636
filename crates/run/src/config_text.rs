//! The text of a settings file: TOML, or the near misses that people type.

use cairn_core::{Error, Result, excerpt};
use cairn_io::is_grouped;
use toml::Value;

use crate::config::{Config, flatten};

/// Each dotted key with its value.
pub fn read_entries(text: &str) -> Result<Vec<(String, Value)>> {
    // TOML would read `200.000` as 200.
    let has_thousands = text
        .lines()
        .filter_map(|line| content(line).split_once('='))
        .any(|(_, value)| is_grouped(value.trim(), '.'));
    if let (Ok(table), false) = (text.parse(), has_thousands) {
        return Ok(flatten(table));
    }
    let text = text.replace(['“', '”'], "\"");
    let mut lines = (1..).zip(text.lines().map(content)).filter(|(_, line)| !line.is_empty());
    let (mut entries, mut section) = (Vec::new(), String::new());
    while let Some((number, line)) = lines.next() {
        let malformed =
            |cause: &str| Error::input(format!("line {number}, `{}`, {cause}", excerpt(line)));
        if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = format!("{}.", name.trim());
        } else if let Some((key, value)) = line.split_once('=') {
            let mut value = value.trim().to_owned();
            while value.starts_with('[') && !value.ends_with(']') {
                let (_, more) =
                    lines.next().ok_or_else(|| malformed("begins a list that never ends"))?;
                value = format!("{value}{}{more}", if value.ends_with('[') { "" } else { "," });
            }
            if value.is_empty() || value.matches('"').count() % 2 == 1 {
                return Err(malformed("is not TOML: it lacks a value, or a closing quote"));
            }
            entries.extend(flatten(
                [(format!("{section}{}", key.trim()), read_value(&value))].into_iter().collect(),
            ));
        } else if !(entries.is_empty() && section.is_empty() && is_title(line)) {
            return Err(malformed("is not TOML: a line is KEY = VALUE, [SECTION] or a # comment"));
        }
    }
    Ok(entries)
}

/// A TOML value, or else text that needs no quotes.
pub fn read_value(text: &str) -> Value {
    let text = text.trim();
    text.parse().ok().filter(|_| !is_grouped(text, '.')).unwrap_or_else(|| Value::from(text))
}

/// A line without its comment, or the empty cells that a spreadsheet adds.
fn content(line: &str) -> &str {
    let mut is_quoted = false;
    let comment = line.find(|c: char| {
        is_quoted ^= c == '"';
        c == '#' && !is_quoted
    });
    let line = line[..comment.unwrap_or(line.len())].trim_start();
    let is_padding = |c: char| -> bool { c.is_whitespace() || c == ';' || c == ',' };
    if line.starts_with(';') { "" } else { line.trim_end_matches(is_padding) }
}

/// Prose, which nothing suggests to be a setting that lacks its `=`.
fn is_title(line: &str) -> bool {
    let words: Vec<String> = line.split_whitespace().map(str::to_lowercase).collect();
    let keys = Config::general(String::new()).flat().into_keys().collect::<Vec<String>>();
    let is_key = keys.iter().flat_map(|key| key.split(['.', '_'])).any(|part| part == words[0]);
    let has_value = line.contains(':') || line.trim_end_matches('.').ends_with(char::is_numeric);
    let is_phrase = words.len() > 2 || (line.starts_with(char::is_uppercase) && !is_key);
    line.starts_with(char::is_alphabetic) && is_phrase && !has_value
}

//! The text of settings: a TOML file, or one value.

use cairn_core::{Error, Result, excerpt};
use cairn_io::is_grouped;
use toml::Value;
use toml::de::{DeTable, DeValue};

/// Each dotted key of a TOML file, with its value.
pub fn read_entries(text: &str) -> Result<Vec<(String, Value)>> {
    let table = DeTable::parse(text).map_err(|cause| not_toml(text, &cause))?;
    Ok(entries(table.get_ref(), text))
}

fn entries(table: &DeTable<'_>, text: &str) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    for (key, value) in table {
        let key = key.get_ref();
        match value.get_ref() {
            DeValue::Table(section) => {
                for (name, value) in entries(section, text) {
                    found.push((format!("{key}.{name}"), value));
                }
            }
            _ => found.push((key.to_string(), read_value(&text[value.span()]))),
        }
    }
    found
}

fn not_toml(text: &str, cause: &toml::de::Error) -> Error {
    let start = cause.span().map_or(0, |span| span.start);
    let earlier = text.bytes().take(start).filter(|&byte| byte == b'\n').count();
    let line = excerpt(text.lines().nth(earlier).unwrap_or_default().trim());
    Error::input(format!("line {}, `{line}`, is not TOML: {}", earlier + 1, cause.message()))
}

/// A TOML value, or else text that needs no quotes.
pub fn read_value(text: &str) -> Value {
    let text = text.trim();
    match text.parse() {
        // `200.000` stays as it was written, since only its setting can tell what it means.
        Ok(value) if !is_grouped(text, '.') => value,
        _ => Value::from(text),
    }
}

//! Bringing stored settings up to date. No other module knows of an earlier format.

use toml::Value;

use crate::config::FORMAT_VERSION;

/// The settings of format 1 that no longer exist.
const REMOVED: &[&str] = &["search.cache", "train.sparsity"];

/// Only settings that Cairn stored name their format, so those that a person wrote stay as they are.
pub fn migrate(entries: &mut Vec<(String, Value)>) {
    let version = entries.iter_mut().find(|(key, _)| key == "version");
    if let Some((_, version)) = version
        && version.as_integer() == Some(1)
    {
        *version = Value::from(FORMAT_VERSION);
        entries.retain(|(key, _)| !REMOVED.contains(&key.as_str()));
    }
}

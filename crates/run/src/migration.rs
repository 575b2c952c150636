//! Bringing stored settings up to date. No other module knows what earlier releases stored.

use toml::Value;

/// The settings that a run may have stored, and that no longer exist.
const REMOVED: &[&str] =
    &["search.cache", "train.sparsity", "selfplay.restarts", "selfplay.surprise_weight"];

/// Only settings that Cairn stored name their format, so those that a person wrote stay as they are.
pub fn migrate(entries: &mut Vec<(String, Value)>) {
    if entries.iter().any(|(key, _)| key == "version") {
        entries.retain(|(key, _)| !REMOVED.contains(&key.as_str()));
    }
}

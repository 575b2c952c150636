//! Bringing stored settings up to date. No other module knows what earlier releases stored.

use toml::Value;

/// The settings that a run may have stored, and that no longer exist.
const REMOVED: &[&str] = &[
    "search.cache",
    "train.sparsity",
    "selfplay.restarts",
    "selfplay.surprise_weight",
    "selfplay.searches",
    "selfplay.largest_heap",
    "growth.heap_samples",
];
/// Each earlier name of a setting, with today's.
const RENAMED: [(&str, &str); 4] = [
    ("search.exploration", "search.cpuct"),
    ("search.greed", "search.mixmax"),
    ("search.proofs", "search.mcts_solver"),
    ("search.softening", "search.policy_temperature"),
];

/// A setting's name today. An earlier name works wherever it is stored or typed.
pub fn current_name(key: &str) -> &str {
    match RENAMED.iter().find(|(earlier, _)| *earlier == key) {
        Some((_, current)) => current,
        None => key,
    }
}

/// Only settings that Cairn stored name their format, so those that a person wrote stay as they
/// are.
pub fn migrate(entries: &mut Vec<(String, Value)>) {
    if entries.iter().any(|(key, _)| key == "version") {
        entries.retain(|(key, _)| !REMOVED.contains(&key.as_str()));
    }
}

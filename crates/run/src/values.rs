//! Checking one setting's name and value against its declaration.

use cairn_core::{Allowed, Error, Result, excerpt, require};
use cairn_io::{Decimal, is_grouped};
use toml::Value;

use crate::config::settings;

/// The field's words for some settings, which spelling alone would not lead to.
const OTHER_NAMES: &[(&str, &[&str])] = &[
    (
        "search.simulations",
        &[
            "simulations",
            "num_simulations",
            "n_simulations",
            "num_mcts_sims",
            "nummctssims",
            "max_simulations",
            "sims",
            "playouts",
            "visits",
        ],
    ),
    ("search.cpuct", &["cpuct", "exploration", "c_puct", "uct_c", "pb_c_init"]),
    (
        "search.noise",
        &["dirichlet", "dirichlet_epsilon", "dirichlet_fraction", "root_exploration_fraction"],
    ),
    ("search.considered", &["max_num_considered_actions"]),
    ("search.temperature", &["tau", "temp"]),
    ("selfplay.sampled_plies", &["num_sampling_moves", "temperature_drop", "temp_threshold"]),
    ("selfplay.games", &["episodes", "num_episodes", "num_games", "numeps"]),
    ("train.learning_rate", &["lr", "lr_init", "step_size"]),
    ("train.batch", &["batch_size", "train_batch_size", "minibatch"]),
    (
        "train.buffer",
        &["buffer_size", "replay_buffer", "replay_buffer_size", "window", "window_size"],
    ),
    ("train.weight_decay", &["wd", "l2"]),
    ("net.width", &["hidden", "hidden_size", "units", "channels", "num_channels", "nn_width"]),
    ("net.neck_depth", &["blocks", "num_blocks", "num_layers", "nn_depth"]),
];

pub fn unknown(key: &str) -> Error {
    let word = key.rsplit('.').next().unwrap_or(key);
    if let Some((known, _)) = OTHER_NAMES.iter().find(|(_, names)| names.contains(&word)) {
        return Error::unknown("setting", key, &[known]);
    }
    let keys: Vec<String> = settings().map(|(key, _)| key).collect();
    Error::unknown("setting", key, &keys)
}

/// `value` as the type of `current`, if it is one that the setting allows.
pub fn check(key: &str, value: &Value, current: &Value) -> Result<Value> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    let allowed = match settings().find(|(known, _)| known == key) {
        Some((_, setting)) => setting.allowed,
        None => Allowed::Anything,
    };
    match (current, allowed) {
        (Value::Array(_), Allowed::Between(..)) => {
            let mut numbers = Vec::new();
            for item in items(value, &text) {
                numbers.push(check(key, &item, &Value::Integer(0))?);
            }
            Ok(numbers.into())
        }
        (Value::Array(_), _) => {
            let players = items(value, &text);
            require!(players.iter().all(Value::is_str), "{key} is a list of players");
            Ok(players.into())
        }
        (Value::Boolean(_), _) => {
            let (word, shown) = (text.to_lowercase(), excerpt(&text));
            let is_valid = word == "true" || word == "false";
            require!(is_valid, "{key} must be true or false, not `{shown}`");
            Ok(Value::Boolean(word == "true"))
        }
        (_, Allowed::OneOf(choices)) => {
            let word = text.to_lowercase().replace(['_', ' '], "-");
            if choices.contains(&word.as_str()) {
                return Ok(word.into());
            }
            let unknown = Error::unknown(key, &word, choices);
            Err(Error::input(format!("{unknown} of {}", choices.join(", "))))
        }
        (_, Allowed::Between(least, most)) => number(key, text, current.is_integer(), least, most),
        (Value::String(_), Allowed::Anything) => Ok(text.into()),
        (_, Allowed::Anything) => Ok(value.clone()),
    }
}

/// The items of a TOML list, or of one typed without quotes.
fn items(value: &Value, text: &str) -> Vec<Value> {
    if let Value::Array(items) = value {
        return items.clone();
    }
    let mut items = Vec::new();
    for item in text.trim_matches(['[', ']']).split([',', ';']) {
        let item = item.trim().trim_matches(['"', '\'']);
        if !item.is_empty() {
            items.push(Value::from(item));
        }
    }
    items
}

fn number(key: &str, text: String, is_whole: bool, least: f64, most: f64) -> Result<Value> {
    let text = plain_number(text, is_whole).map_err(|cause| Error::input(cause).within(key))?;
    let kind = if is_whole { "a whole number" } else { "a number" };
    let expected = format!("{key} must be {kind} from {least} to {most}, not `{}`", excerpt(&text));
    let number = match text.replace('_', "").parse::<f64>() {
        Ok(number) if number.is_finite() => number,
        _ => return Err(Error::input(expected)),
    };
    let nearest = if is_whole { number.round() } else { number }.clamp(least, most);
    require!(nearest == number, "{expected}; the nearest is {nearest}");
    if !is_whole {
        return Ok(Value::Float(number));
    }
    // A large seed has more digits than a float.
    Ok(Value::Integer(text.parse().unwrap_or(number as i64)))
}

/// A number without its marks between thousands, and with a decimal point.
fn plain_number(text: String, is_whole: bool) -> Result<String, String> {
    match text.strip_suffix(".000") {
        Some(whole) if is_whole && !whole.contains('.') => {
            Err(format!("`{text}` could be {whole} or {whole}000"))
        }
        _ if is_whole && is_grouped(&text, ',') => Decimal::Point.plain(&text),
        _ if is_whole && is_grouped(&text, '.') => Decimal::Comma.plain(&text),
        _ if text.contains([',', ' ']) => Decimal::Unknown.plain(&text),
        _ => Ok(text),
    }
}

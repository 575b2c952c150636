//! Settings as users give them: a TOML file, or `KEY=VALUE`.

use std::path::Path;

use cairn_core::{Allowed, Error, Result, excerpt, require};
use cairn_io::{Decimal, files, is_grouped};
use toml::Value;

use crate::config::{Config, settings};
use crate::config_text::{read_entries, read_value};

const MAX_BYTES: usize = 1 << 20;
/// The origin of a named method's settings.
const PRESET: &str = "the preset";
/// Settings that an earlier release had. They are named, and passed over.
const RETIRED: &[&str] = &["search.cache", "train.sparsity"];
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
    ("search.exploration", &["cpuct", "c_puct", "uct_c", "pb_c_init"]),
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

/// Values for some settings, not yet checked. Later ones win.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// The key, its value, and where it was given.
    entries: Vec<(String, Value, String)>,
}

impl Overrides {
    pub fn from_toml(text: &str, origin: &str) -> Result<Self> {
        require!(text.len() <= MAX_BYTES, "{origin} is over the limit of 1 MiB for settings");
        let mut overrides = Self::default();
        for (key, value) in read_entries(text).map_err(|error| error.within(origin))? {
            overrides.push_value(&key, value, origin);
        }
        let mut keys: Vec<&String> = overrides.entries.iter().map(|entry| &entry.0).collect();
        keys.sort();
        match keys.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(Error::input(format!("{origin} sets {} twice", excerpt(pair[0])))),
            None => Ok(overrides),
        }
    }

    pub fn from_preset(text: &str) -> Result<Self> {
        Self::from_toml(text, PRESET)
    }

    pub fn from_file(path: &Path) -> Result<Self> {
        Self::from_toml(&files::read_text(path)?, &path.display().to_string())
    }

    pub fn push_value(&mut self, key: &str, value: Value, origin: &str) {
        let parts: Vec<&str> = key.split('.').map(str::trim).collect();
        self.entries.push((
            parts.join(".").to_lowercase().replace(['-', ' '], "_"),
            value,
            origin.to_owned(),
        ));
    }

    /// Adds `KEY=VALUE`. A value needs no quotes.
    pub fn assign(&mut self, assignment: &str, origin: &str) -> Result<()> {
        let Some((key, text)) = assignment.split_once('=') else {
            let shown = excerpt(assignment);
            return Err(Error::input(format!(
                "{origin} takes KEY=VALUE, as in net.width=256, not `{shown}`"
            )));
        };
        self.push(key, text, origin);
        Ok(())
    }

    /// Adds a setting whose value is written as in TOML, or without its quotes.
    pub fn push(&mut self, key: &str, text: &str, origin: &str) {
        self.push_value(key, read_value(text), origin);
    }

    /// Adds all of `later`, which win.
    pub fn extend(&mut self, later: &Self) {
        self.entries.extend_from_slice(&later.entries);
    }

    /// Removes the game's id and returns it, since it is read before the other settings.
    pub fn take_game(&mut self) -> Option<String> {
        let given = self.entries.extract_if(.., |(key, ..)| key == "game").last()?.1;
        Some(given.as_str().map_or_else(|| given.to_string(), str::to_owned))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(key, ..)| key.as_str())
    }

    /// Whether the user gave `key`. A preset serves every game, so it has some to spare.
    pub fn is_chosen(&self, key: &str) -> bool {
        self.entries.iter().any(|(given, _, origin)| given == key && origin != PRESET)
    }

    pub fn retired(&self) -> impl Iterator<Item = &str> {
        self.keys().filter(|key| RETIRED.contains(key))
    }

    pub fn apply(&self, base: &Config) -> Result<Config> {
        let mut flat = base.flat();
        for (key, value, origin) in
            self.entries.iter().filter(|entry| !RETIRED.contains(&entry.0.as_str()))
        {
            let checked = match flat.get(key) {
                Some(current) => check(key, value, current),
                None => Err(unknown(key)),
            };
            flat.insert(key.clone(), checked.map_err(|error| error.within(origin))?);
        }
        Config::from_flat(flat)
    }
}

impl Config {
    /// Reads settings that Cairn stored. Methods that are newer than they are stay off.
    pub fn from_stored(overrides: &Overrides) -> Result<Self> {
        let mut base = Self::general(String::new());
        base.growth.start = 0;
        base.selfplay.restarts = 0.0;
        base.selfplay.surprise_weight = 0.0;
        let config = overrides.apply(&base)?;
        require!(!config.game.is_empty(), "the run's settings name no game");
        Ok(config)
    }
}

fn unknown(key: &str) -> Error {
    let word = key.rsplit('.').next().unwrap_or(key);
    match OTHER_NAMES.iter().find(|(_, names)| names.contains(&word)) {
        Some((known, _)) => Error::unknown("setting", key, &[known]),
        None => {
            Error::unknown("setting", key, &settings().map(|(key, _)| key).collect::<Vec<String>>())
        }
    }
}

fn allowed(key: &str) -> Allowed {
    let setting = settings().find(|(known, _)| known == key);
    setting.map_or(Allowed::Anything, |(_, setting)| setting.allowed)
}

/// `value` as the type of `current`, if it is one that the setting allows.
fn check(key: &str, value: &Value, current: &Value) -> Result<Value> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    match (current, allowed(key)) {
        (Value::Array(_), allowed) => {
            let items: Vec<Value> = match value {
                Value::Array(items) => items.clone(),
                _ => {
                    let items = text
                        .trim_matches(['[', ']'])
                        .split([',', ';'])
                        .map(|item| item.trim().trim_matches(['"', '\'']));
                    items.filter(|item| !item.is_empty()).map(Value::from).collect()
                }
            };
            if let Allowed::Between(..) = allowed {
                return items
                    .iter()
                    .map(|item| check(key, item, &Value::Integer(0)))
                    .collect::<Result<Vec<Value>>>()
                    .map(Value::from);
            }
            require!(items.iter().all(Value::is_str), "{key} is a list of players");
            Ok(items.into())
        }
        (Value::Boolean(_), _) => text.to_lowercase().parse().map(Value::Boolean).map_err(|_| {
            Error::input(format!("{key} must be true or false, not `{}`", excerpt(&text)))
        }),
        (_, Allowed::OneOf(choices)) => {
            let word = text.to_lowercase().replace(['_', ' '], "-");
            match choices.contains(&word.as_str()) {
                true => Ok(Value::from(word)),
                false => Err(Error::input(format!(
                    "{} of {}",
                    Error::unknown(key, &word, choices),
                    choices.join(", ")
                ))),
            }
        }
        (_, Allowed::Between(least, most)) => {
            let is_whole = current.is_integer();
            let text = plain_number(text, is_whole)
                .map_err(|cause| Error::input(format!("{key}: {cause}")))?;
            let number =
                text.replace('_', "").parse::<f64>().ok().filter(|number| number.is_finite());
            let kind = if is_whole { "a whole number" } else { "a number" };
            let expected =
                format!("{key} must be {kind} from {least} to {most}, not `{}`", excerpt(&text));
            let number = number.ok_or_else(|| Error::input(&expected))?;
            let nearest = if is_whole { number.round() } else { number }.clamp(least, most);
            require!(nearest == number, "{expected}; the nearest is {nearest}");
            Ok(match (is_whole, text.parse::<i64>()) {
                (true, Ok(exact)) => Value::Integer(exact),
                (true, Err(_)) => Value::Integer(number as i64),
                (false, _) => Value::Float(number),
            })
        }
        (Value::String(_), Allowed::Anything) => Ok(text.into()),
        (_, Allowed::Anything) => Ok(value.clone()),
    }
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

#[cfg(test)]
mod tests {
    use cairn_testkit::cases;
    use proptest::prelude::*;

    use super::*;

    fn set(assignment: &str) -> Result<Config> {
        let mut overrides = Overrides::default();
        overrides.assign(assignment, "")?;
        overrides.apply(&Config::general("nim:1,3".into()))
    }

    #[test]
    fn values_need_no_toml_ceremony() {
        assert_eq!(set("Train.Buffer = 1e5").unwrap().train.buffer, 100_000);
        assert_eq!(set("train.learning-rate=.5").unwrap().train.learning_rate, 0.5);
        assert_eq!(
            set("evaluation.opponents=random, mcts:9").unwrap().evaluation.opponents,
            ["random", "mcts:9"]
        );
        assert!(!set("search.reuse=False").unwrap().search.reuse);
        assert!(set("net.kind=MLP").unwrap().to_toml().contains("kind = \"mlp\""));
    }

    #[test]
    fn settings_are_read_as_people_save_them() {
        let read = |text: &str| Config::from_stored(&Overrides::from_toml(text, "file")?);
        let clean =
            "game = \"oware\"\n[net]\nradices = [10, 6]\n[train]\nreuse = 0.5\nbuffer = 20000\n";
        let variants = [
            "My settings, 2nd try\n\nGAME = oware # the usual\n[ Net ]\nRadices = 10; 6\n[train]\nreuse=0,5;;\nbuffer = 20,000",
            "; from a spreadsheet\ngame = “oware”,,\n,,\nnet . radices = [\n10,\n6,\n]\ntrain.reuse = \"0,5\"\ntrain.buffer = 2e4\n",
        ];
        variants.iter().for_each(|text| assert_eq!(read(text).unwrap(), read(clean).unwrap()));
        let unclear = [
            ("seed 7\ngame = oware", "line 1"),
            ("optimizer adam\ngame = oware", "line 1"),
            ("Number of sims 100\ngame = oware", "line 1"),
            ("learning rate: 0.1\ngame = oware", "line 1"),
            ("game = \"oware\"\ntrain.buffer = 200.000", "could be 200 or 200000"),
            ("game = oware\ntrain.reuse = 2,500", "could be 2.500 or 2500"),
            ("game = \"oware\"\nseed = 1\nSeed = 2", "sets seed twice"),
            ("game = \"oware\n", "closing quote"),
            ("game = oware\n[net\nwidth = 3", "line 2"),
        ];
        for (text, cause) in unclear {
            assert!(read(text).is_err_and(|error| error.to_string().contains(cause)), "{text}");
        }
    }

    #[test]
    fn a_refusal_names_the_nearest_choice() {
        let refusals = [
            ("net.widht=8", "`net.width`"),
            ("search.kind=gumble", "`gumbel`"),
            ("net.width=0", "nearest is 1"),
            ("search.reuse=maybe", "search.reuse must be true or false"),
            ("selfplay.lambda=nan", "0 to 1"),
        ];
        for (assignment, advice) in refusals {
            let error = set(assignment).unwrap_err();
            assert!(error.is_bad_input() && error.to_string().contains(advice), "{error}");
        }
    }

    #[test]
    fn every_setting_is_declared_and_every_number_has_limits() {
        let flat = Config::general("nim:1".into()).flat();
        assert_eq!(flat.len(), settings().count());
        for (key, setting) in settings() {
            let value = flat[&key].get(0).unwrap_or(&flat[&key]);
            let is_number = (value.is_integer() || value.is_float()) && key != "version";
            assert_eq!(matches!(setting.allowed, Allowed::Between(..)), is_number, "{key}");
        }
    }

    proptest! {
        #![proptest_config(cases(500))]
        #[test]
        fn a_setting_is_refused_or_stored_exactly(key: prop::sample::Index, value in "[-0-9.e]{1,6}|\\PC{0,6}") {
            let keys: Vec<String> = Config::general(String::new()).flat().into_keys().filter(|key| key != "game").collect();
            match set(&format!("{}={value}", key.get(&keys))) {
                Ok(config) => prop_assert_eq!(Config::from_stored(&Overrides::from_toml(&config.to_toml(), "")?)?, config),
                Err(error) => prop_assert!(error.is_bad_input()),
            }
        }
    }
}

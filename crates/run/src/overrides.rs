//! Settings as users give them: a TOML file, or `KEY=VALUE`.

use std::collections::BTreeSet;
use std::path::Path;

use cairn_core::{Error, Result, excerpt, require};
use cairn_io::files;
use toml::Value;

use crate::config::Config;
use crate::config_text::{read_entries, read_value};
use crate::migration::{current_name, migrate};
use crate::values::{check, unknown};

const MAX_BYTES: usize = 1 << 20;

/// Values for some settings, not yet checked. Later ones win.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    key: String,
    value: Value,
    origin: Origin,
}

#[derive(Clone, Debug)]
enum Origin {
    /// A named method.
    Preset,
    /// A file or an option of the user's, as messages name it.
    User(String),
}

impl Origin {
    fn name(&self) -> &str {
        match self {
            Self::Preset => "the preset",
            Self::User(name) => name,
        }
    }
}

/// A key in lower case, with underscores between its words, and under its current name.
fn plain_key(key: &str) -> String {
    let parts: Vec<&str> = key.split('.').map(str::trim).collect();
    current_name(&parts.join(".").to_lowercase().replace(['-', ' '], "_")).to_owned()
}

impl Overrides {
    pub fn from_toml(text: &str, origin: &str) -> Result<Self> {
        Self::read(text, &Origin::User(origin.to_owned()))
    }

    pub fn from_preset(text: &str) -> Result<Self> {
        Self::read(text, &Origin::Preset)
    }

    pub fn from_file(path: &Path) -> Result<Self> {
        Self::from_toml(&files::read_text(path)?, &path.display().to_string())
    }

    fn read(text: &str, origin: &Origin) -> Result<Self> {
        let name = origin.name();
        require!(text.len() <= MAX_BYTES, "{name} is over the limit of 1 MiB for settings");
        let mut written = read_entries(text).map_err(|error| error.within(name))?;
        migrate(&mut written);
        let (mut entries, mut keys) = (Vec::new(), BTreeSet::new());
        for (key, value) in written {
            let key = plain_key(&key);
            require!(keys.insert(key.clone()), "{name} sets {} twice", excerpt(&key));
            entries.push(Entry { key, value, origin: origin.clone() });
        }
        Ok(Self { entries })
    }

    pub fn push_value(&mut self, key: &str, value: Value, origin: &str) {
        let origin = Origin::User(origin.to_owned());
        self.entries.push(Entry { key: plain_key(key), value, origin });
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
        match self.entries.extract_if(.., |entry| entry.key == "game").last()?.value {
            Value::String(id) => Some(id),
            other => Some(other.to_string()),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.key.as_str())
    }

    /// Whether the user gave `key`. A preset serves every game, so it has some to spare.
    pub fn is_chosen(&self, key: &str) -> bool {
        self.entries.iter().any(|entry| entry.key == key && matches!(entry.origin, Origin::User(_)))
    }

    pub fn apply(&self, base: &Config) -> Result<Config> {
        let mut flat = base.flat();
        for Entry { key, value, origin } in &self.entries {
            let checked = match flat.get(key) {
                Some(current) => check(key, value, current),
                None => Err(unknown(key)),
            };
            flat.insert(key.clone(), checked.map_err(|error| error.within(origin.name()))?);
        }
        Config::from_flat(&flat)
    }
}

impl Config {
    /// Reads settings that Cairn stored. One that is newer than they are takes its general default.
    pub fn from_stored(overrides: &Overrides) -> Result<Self> {
        let config = overrides.apply(&Self::general(String::new()))?;
        require!(!config.game.is_empty(), "the run's settings name no game");
        Ok(config)
    }
}

#[cfg(test)]
mod tests {
    use cairn_core::Allowed;
    use cairn_testkit::cases;
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::config::settings;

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

    fn read(text: &str) -> Result<Config> {
        Config::from_stored(&Overrides::from_toml(text, "file")?)
    }

    #[test]
    fn every_form_of_toml_is_read_beside_a_number_with_three_decimals() {
        let text = "game = 'oware' # usual\n\"seed\" = 3\ninitial_model = 'a#1'\n\
            train = { reuse = 2.500, buffer = 20.500 }\n\
            [Search]\nexploration = 1.414\n[net]\nradices = [\n10, # tens\n6,\n]";
        let config = read(text).unwrap();
        assert_eq!((config.seed, config.initial_model.as_str()), (3, "a#1"));
        assert_eq!((config.train.reuse, config.train.buffer), (2.5, 20_500));
        assert_eq!(config.flat()["search.cpuct"], Value::Float(1.414));
        assert_eq!(config.net.radices, [10, 6]);
        assert_eq!(read(&config.to_toml()).unwrap(), config);
    }

    #[test]
    fn what_is_not_toml_or_is_unclear_is_refused() {
        let refusals = [
            ("seed 7\ngame = 'oware'", "line 1, `seed 7`, is not TOML"),
            ("seed = 7\ngame = oware", "line 2, `game = oware`, is not TOML"),
            ("game = 'oware'\n[net\nwidth = 3", "line 2"),
            ("game = 'oware'\ntrain.buffer = 200.000", "could be 200 or 200000"),
            ("game = 'oware'\ntrain.reuse = '2,500'", "could be 2.500 or 2500"),
            ("game = 'oware'\nseed = 1\nSeed = 2", "sets seed twice"),
            ("game = 'oware'\n[[net]]\nwidth = 3", "unknown setting `net`"),
            ("version = 99\ngame = 'oware'", "format version 99"),
        ];
        for (text, cause) in refusals {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_removed_setting_opens_in_stored_settings_and_is_unknown_elsewhere() {
        let text = "game = 'oware'\n[search]\ncache = 8192\n[selfplay]\nrestarts = 0.5";
        let stored = read(&format!("version = 1\n{text}")).unwrap();
        assert_eq!(stored, Config::general("oware".into()));
        for error in [read(text).unwrap_err(), set("search.cache=1").unwrap_err()] {
            assert!(error.to_string().contains("unknown setting `search.cache`"), "{error}");
        }
    }

    #[test]
    fn a_renamed_setting_answers_to_both_names() {
        let text = "game = 'oware'\n[search]\ngreed = 0.25\nsoftening = 2\nproofs = false";
        let search = read(text).unwrap().search;
        assert_eq!((search.mixmax, search.policy_temperature), (0.25, 2.0));
        assert!(!search.mcts_solver);
        assert_eq!(set("Search.Exploration=3").unwrap(), set("search.cpuct=3").unwrap());
        let error = read(&format!("{text}\nmixmax = 1")).unwrap_err();
        assert!(error.to_string().contains("sets search.mixmax twice"), "{error}");
    }

    #[test]
    fn a_file_is_the_users_choice_whatever_its_name() {
        assert!(Overrides::from_toml("seed = 2", "the preset").unwrap().is_chosen("seed"));
        assert!(!Overrides::from_preset("seed = 2").unwrap().is_chosen("seed"));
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

    fn check_refused_or_stored(key: Index, value: &str) {
        let keys: Vec<String> =
            settings().map(|(key, _)| key).filter(|key| key != "game").collect();
        match set(&format!("{}={value}", key.get(&keys))) {
            Ok(config) => assert_eq!(read(&config.to_toml()).unwrap(), config),
            Err(error) => assert!(error.is_bad_input()),
        }
    }

    proptest! {
        #![proptest_config(cases(500))]
        #[test]
        fn a_setting_is_refused_or_stored_exactly(key: Index, value in "[-0-9.e]{1,6}|\\PC{0,6}") {
            check_refused_or_stored(key, &value);
        }
    }
}

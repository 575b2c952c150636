//! A run's settings, whole and by dotted key.

use std::collections::BTreeMap;

use cairn_core::{Allowed, Error, Result, Setting, require};
use cairn_net::{NetConfig, NetKind};
use cairn_search::SearchConfig;
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::sections::{
    AdversaryConfig, EvaluationConfig, GrowthConfig, SelfPlayConfig, TrainConfig,
};

const FORMAT_VERSION: u32 = 1;

/// Everything that decides what a run computes. Threads and time limits do not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub version: u32,
    pub game: String,
    pub seed: u64,
    /// Empty for random weights.
    pub initial_model: String,
    pub exact_labels: bool,
    pub net: NetConfig,
    pub search: SearchConfig,
    pub selfplay: SelfPlayConfig,
    pub train: TrainConfig,
    pub growth: GrowthConfig,
    pub adversary: AdversaryConfig,
    pub evaluation: EvaluationConfig,
}

const TOP_LEVEL: &[Setting] = &[
    Setting { key: "version", allowed: Allowed::Anything, meaning: "The format of the settings" },
    Setting { key: "game", allowed: Allowed::Anything, meaning: "The game's id" },
    Setting {
        key: "seed",
        allowed: Allowed::Between(0.0, i64::MAX as f64),
        meaning: "Seeds the weights, the games and the batches",
    },
    Setting {
        key: "initial_model",
        allowed: Allowed::Anything,
        meaning: "The model that the run began from",
    },
    Setting {
        key: "exact_labels",
        allowed: Allowed::Anything,
        meaning: "Whether that model saw exact labels. Cairn sets it, and it cannot be unset",
    },
];

const SECTIONS: [(&str, &[Setting]); 8] = [
    ("", TOP_LEVEL),
    ("net.", NetConfig::SETTINGS),
    ("search.", SearchConfig::SETTINGS),
    ("selfplay.", SelfPlayConfig::SETTINGS),
    ("train.", TrainConfig::SETTINGS),
    ("growth.", GrowthConfig::SETTINGS),
    ("adversary.", AdversaryConfig::SETTINGS),
    ("evaluation.", EvaluationConfig::SETTINGS),
];

/// Every setting with its dotted key, in the manual's order.
pub fn settings() -> impl Iterator<Item = (String, Setting)> {
    SECTIONS.into_iter().flat_map(|(section, settings)| {
        settings.iter().map(move |&setting| (format!("{section}{}", setting.key), setting))
    })
}

/// Settings by dotted key, such as `net.width`.
pub type Flat = BTreeMap<String, Value>;

impl Config {
    /// The defaults for any game, before the game has had its say.
    pub fn general(game: String) -> Self {
        Self {
            version: FORMAT_VERSION,
            game,
            seed: 1,
            initial_model: String::new(),
            exact_labels: false,
            net: NetConfig::default(),
            search: SearchConfig::default(),
            selfplay: SelfPlayConfig::default(),
            train: TrainConfig::default(),
            growth: GrowthConfig::default(),
            adversary: AdversaryConfig::default(),
            evaluation: EvaluationConfig::default(),
        }
    }

    pub fn learns_by_induction(&self) -> bool {
        self.train.induction && self.net.kind == NetKind::Heaps && self.net.depth == 0
    }

    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("every setting was read from TOML")
    }

    pub fn flat(&self) -> Flat {
        // Through the text, which has 0.1 where a direct conversion from f32 has 0.10000000149.
        let table: toml::Table = self.to_toml().parse().expect("our own TOML parses");
        let mut flat = Flat::new();
        for (key, value) in table {
            if let Value::Table(section) = value {
                for (name, value) in section {
                    flat.insert(format!("{key}.{name}"), value);
                }
            } else {
                flat.insert(key, value);
            }
        }
        flat
    }

    pub(crate) fn from_flat(flat: &Flat) -> Result<Self> {
        let lines: Vec<String> =
            flat.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        let config: Self =
            toml::from_str(&lines.join("\n")).map_err(|cause| Error::input(cause.message()))?;
        require!(
            config.version == FORMAT_VERSION,
            "the settings have format version {}, and this Cairn reads version {FORMAT_VERSION}",
            config.version
        );
        Ok(config)
    }

    /// The settings in which `other` differs, each with the value here and the value there.
    pub fn differences(&self, other: &Self) -> Vec<(String, Value, Value)> {
        let mut differences = Vec::new();
        for ((key, here), there) in self.flat().into_iter().zip(other.flat().into_values()) {
            if here != there {
                differences.push((key, here, there));
            }
        }
        differences
    }

    /// Refuses to change what a run is stuck with: its game, seed, network and first weights.
    pub fn check_can_become(&self, wanted: &Self) -> Result<()> {
        let mut fixed = Vec::new();
        for (key, here, there) in self.differences(wanted) {
            if ["game", "seed", "initial_model"].contains(&&*key) || key.starts_with("net.") {
                fixed.push(format!("{key} = {here}, not {there}"));
            }
        }
        let fixed = fixed.join("; ");
        require!(fixed.is_empty(), FolderTaken: "this run has {fixed}, and that cannot change");
        require!(
            wanted.exact_labels || !self.exact_labels,
            FolderTaken: "exact_labels cannot be unset: the run began from a model that saw them"
        );
        let share = self.selfplay.held_out;
        require!(
            wanted.selfplay.held_out <= share,
            FolderTaken: "selfplay.held_out cannot rise from {share}: the run has seen the rest"
        );
        Ok(())
    }
}

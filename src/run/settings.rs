//! A run's settings and the values that each may take.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::Value;

use crate::error::{Error, Result, require};
use crate::game::Game;
use crate::net::{Kernel, MAX_DEPTH, MAX_WIDTH, NetSettings, TrainSettings};
use crate::player::{MAX_SIMULATIONS, Spec};
use crate::search::SearchSettings;
use crate::selfplay::{SelfPlay, SelfPlaySettings};

pub const FORMAT_VERSION: u32 = 1;

/// Everything that decides what a run computes. Threads and time limits do not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub version: u32,
    pub game: String,
    pub seed: u64,
    /// The model that the run began from; empty for random weights.
    pub initial_model: String,
    pub net: NetSettings,
    pub search: SearchSettings,
    pub selfplay: SelfPlaySettings,
    pub train: TrainSettings,
    pub evaluation: EvaluationSettings,
}

/// The `[evaluation]` settings; `docs/settings.md` describes each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvaluationSettings {
    pub opponents: Vec<String>,
    pub pairs: usize,
    pub simulations: u32,
    pub positions: usize,
    pub stones: u32,
    pub nodes: u64,
    pub interval: u64,
    pub models: usize,
}

impl Default for EvaluationSettings {
    fn default() -> Self {
        Self {
            opponents: ["random", "minimax:2", "minimax:4", "minimax:6"].map(String::from).into(),
            pairs: 50,
            simulations: 32,
            positions: 1000,
            stones: 0,
            nodes: 200_000_000,
            interval: 100,
            models: 20,
        }
    }
}

/// What a setting accepts, beyond its type.
pub enum Allowed {
    Between(f64, f64),
    OneOf(&'static [&'static str]),
    Anything,
}

pub fn allowed(key: &str) -> Allowed {
    use Allowed::{Anything, Between, OneOf};
    match key {
        "seed" => Between(0.0, i64::MAX as f64),
        "net.kind" => OneOf(&["mlp", "heaps"]),
        "net.input" => OneOf(&["one-hot", "thermometer", "place-value"]),
        "net.radices" => Between(2.0, 255.0),
        "net.lead" => OneOf(&["input", "result", "both"]),
        "net.width" | "net.neck" => Between(1.0, MAX_WIDTH as f64),
        "net.depth" | "net.neck_depth" => Between(0.0, MAX_DEPTH as f64),
        "net.levels" => Between(1.0, 255.0),
        "search.kind" => OneOf(&["gumbel", "puct"]),
        "search.simulations" => Between(1.0, 100_000.0),
        "search.cache" => Between(0.0, 1e8),
        "search.considered" => Between(1.0, 65_536.0),
        "search.margin_weight"
        | "search.value_scale"
        | "search.value_floor"
        | "search.exploration" => Between(0.0, 100.0),
        "search.greed" | "train.sparsity" | "train.lag" => Between(0.0, 1.0),
        "search.softening" => Between(0.1, 100.0),
        "search.temperature" => Between(0.0, 1e6),
        "search.noise" | "selfplay.varied_starts" | "selfplay.random_moves" | "selfplay.lambda" => {
            Between(0.0, 1.0)
        }
        "train.weight_decay" | "train.averaging" | "train.buffer_share" => Between(0.0, 1.0),
        "selfplay.games" => Between(1.0, 250_000.0),
        "selfplay.opening_plies" => Between(0.0, 1000.0),
        "train.batch" => Between(1.0, 65_536.0),
        "train.shards" => Between(1.0, 256.0),
        "train.reuse" => Between(0.01, 1000.0),
        "train.learning_rate" => Between(1e-9, 1.0),
        "train.decay_steps" => Between(1.0, 1e12),
        "train.buffer" => Between(1.0, 1e8),
        "evaluation.pairs" => Between(0.0, 100_000.0),
        "evaluation.simulations" => Between(0.0, MAX_SIMULATIONS.into()),
        "evaluation.positions" => Between(0.0, 1e6),
        "evaluation.stones" => Between(0.0, 1e6),
        "evaluation.nodes" => Between(1.0, 1e15),
        "evaluation.interval" => Between(1.0, 1e9),
        "evaluation.models" => Between(2.0, 10_000.0),
        _ => Anything,
    }
}

/// Settings by dotted key, such as `net.width`.
pub type Flat = BTreeMap<String, Value>;

pub fn flatten(table: toml::Table) -> Vec<(String, Value)> {
    let entries = |(key, value): (String, Value)| -> Vec<(String, Value)> {
        match value {
            Value::Table(inner) => {
                flatten(inner).into_iter().map(|(k, v)| (format!("{key}.{k}"), v)).collect()
            }
            value => vec![(key, value)],
        }
    };
    table.into_iter().flat_map(entries).collect()
}

impl Settings {
    /// The defaults for any game, before the game has had its say.
    pub fn general(game: String) -> Self {
        Self {
            version: FORMAT_VERSION,
            game,
            seed: 1,
            initial_model: String::new(),
            net: NetSettings::default(),
            search: SearchSettings::default(),
            selfplay: SelfPlaySettings::default(),
            train: TrainSettings::default(),
            evaluation: EvaluationSettings::default(),
        }
    }

    /// One iteration's games.
    pub fn self_play<'a, G: Game>(
        &self,
        game: &'a G,
        kernel: &'a Kernel,
        iteration: u64,
    ) -> SelfPlay<'a, G> {
        let Self { seed, search, selfplay, .. } = *self;
        SelfPlay { game, kernel, search, settings: selfplay, seed, iteration }
    }

    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("every setting was read from TOML")
    }

    pub fn flat(&self) -> Flat {
        // Through the text, which has 0.1 where a direct conversion from f32 has 0.10000000149.
        flatten(self.to_toml().parse().expect("our own TOML parses")).into_iter().collect()
    }

    pub(super) fn from_flat(flat: Flat) -> Result<Self> {
        let lines: Vec<String> =
            flat.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        let settings: Self =
            toml::from_str(&lines.join("\n")).map_err(|cause| Error::input(cause.message()))?;
        require!(
            settings.version == FORMAT_VERSION,
            "the settings have format version {}, and this Cairn reads version {FORMAT_VERSION}",
            settings.version
        );
        for opponent in &settings.evaluation.opponents {
            let spec =
                opponent.parse().map_err(|error: Error| error.within("evaluation.opponents"))?;
            // Settings files are passed around, and should not be able to run programs.
            require!(
                !matches!(spec, Spec::Engine(_)),
                "evaluation.opponents: use `cairn arena` for {opponent}"
            );
        }
        Ok(settings)
    }

    /// The settings in which `other` differs, each with the value here and the value there.
    pub fn differences(&self, other: &Self) -> Vec<(String, Value, Value)> {
        let values = self.flat().into_iter().zip(other.flat().into_values());
        values
            .filter(|((_, here), there)| here != there)
            .map(|((key, here), there)| (key, here, there))
            .collect()
    }

    /// Refuses changes to what a run is stuck with: its game, its seed, its network and its first weights.
    pub fn check_can_become(&self, wanted: &Self) -> Result<()> {
        let is_fixed = |key: &str| -> bool {
            ["game", "seed", "initial_model"].contains(&key) || key.starts_with("net.")
        };
        let fixed = self.differences(wanted).into_iter().filter(|(key, ..)| is_fixed(key));
        let fixed: Vec<String> =
            fixed.map(|(key, here, there)| format!("{key} = {here}, not {there}")).collect();
        require!(
            fixed.is_empty(),
            "this run has {}, and that cannot change; start a new run with another --out",
            fixed.join("; ")
        );
        Ok(())
    }
}

//! A training run's settings and logs.

mod config;
mod config_text;
mod growth;
mod held_out;
mod inert;
mod logs;
mod migration;
mod observer;
mod overrides;
mod paths;
mod sections;
mod size;
mod values;

pub use self::config::{Config, settings};
pub use self::held_out::{Boards, HeldOut};
pub use self::logs::{
    AccuracyRow, AdversaryRow, AdversaryVerdict, ArenaRow, ChangeRow, Log, MetricsRow, coverage,
};
pub use self::observer::{Observation, Observer, is_milestone};
pub use self::overrides::Overrides;
pub use self::paths::{CONFIG, FAILURE, Numbered, saved_models};
pub use self::sections::{
    AdversaryConfig, EvaluationConfig, GrowthConfig, SelfPlayConfig, TrainConfig,
};

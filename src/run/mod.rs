//! What is stored: settings, run folders with their logs and checkpoints, and tournaments.

mod checkpoint;
mod folder;
mod journal;
mod limits;
mod logs;
mod overrides;
mod settings;
mod settings_text;
mod tournament;
mod variants;

pub use checkpoint::{Checkpoint, Checkpoints, saved_models};
pub use folder::{CONFIG, FAILURE, RunFolder};
pub use journal::Journals;
pub use logs::{AccuracyRow, ArenaRow, ChangeRow, Log, MetricsRow};
pub use overrides::Overrides;
pub use settings::Settings;
pub use tournament::{GameRow, MatchResult, SequentialResult, Standing, Tournament};
pub use variants::Variant;

//! Self-play, the learner and checkpoints.
//!
//! It must never depend on `cairn-solve`, directly or not, so that no oracle can reach a model.
//! `.ci/run` checks that.

mod buffer;
mod checkpoint;
mod epoch;
mod event;
mod executor;
mod folder;
mod journal;
mod learner;
mod resume;
mod samples;
mod selfplay;
mod setup;
mod state;
#[cfg(test)]
mod tests;
mod training;

pub use self::buffer::ReplayBuffer;
pub use self::checkpoint::{Checkpoint, Checkpoints};
pub use self::event::{Event, Iteration};
pub use self::executor::{Executor, Local};
pub use self::learner::{Device, Learner, LearnerState};
pub use self::samples::Samples;
pub use self::selfplay::{GROUP_GAMES, SelfPlay, SelfPlayStats, groups, merge};
pub use self::setup::Setup;
pub use self::training::Training;

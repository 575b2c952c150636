//! Self-play, the learner and checkpoints.
//!
//! It must never depend on `cairn-solve`, directly or not, so that no oracle can reach a model.
//! `.ci/run` checks that.

mod adversary;
mod allowance;
mod archive;
mod buffer;
mod checkpoint;
mod cpu;
mod episode;
mod epoch;
mod event;
mod executor;
mod folder;
mod games;
mod induction;
mod journal;
mod learner;
mod migration;
mod recorded;
mod resume;
mod samples;
mod selfplay;
mod setup;
mod state;
mod status;
#[cfg(test)]
mod tests;
mod training;

pub use self::adversary::Schedule;
pub use self::allowance::Allowance;
pub use self::buffer::ReplayBuffer;
pub use self::checkpoint::{Checkpoint, Checkpoints};
pub use self::cpu::CpuClock;
pub use self::event::{Event, Iteration};
pub use self::executor::{Executor, Local};
pub use self::folder::RunFolder;
pub use self::games::{Games, SelfPlayStats};
pub use self::induction::Induction;
pub use self::learner::{Device, Learner, LearnerState};
pub use self::recorded::{Leaves, SelfPlayed};
pub use self::samples::{MoveTarget, Samples};
pub use self::selfplay::{GROUP_GAMES, Round, SelfPlay, groups};
pub use self::setup::Setup;
pub use self::status::Status;
pub use self::training::{Reached, Training};

//! The evaluator. burn defines it in [`graph`] and trains it in [`learner`]; search runs its
//! weights through the faster [`kernel`].

mod architecture;
mod device;
mod gradients;
mod graph;
mod input;
mod kernel;
mod learner;
mod model;
mod panels;
mod rows;
mod stem;
#[cfg(test)]
mod tests;

pub use architecture::{Architecture, MAX_DEPTH, MAX_WIDTH, NetSettings};
pub use device::Device;
pub use gradients::Losses;
pub use kernel::{Kernel, KernelEvaluator, peak_multiply_adds};
pub use learner::{Learner, LearnerState, TrainSettings};
pub use model::Model;

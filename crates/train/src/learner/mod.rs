//! The learner: the networks in burn, their gradients, and the optimizer.

mod band;
mod descent;
mod device;
mod gradients;
mod graph;
#[cfg(test)]
mod kernel_tests;
mod kinds;
mod loss;
mod tensors;
#[cfg(test)]
mod tests;

pub use self::descent::{Learner, LearnerState};
pub use self::device::Device;
pub use self::loss::Losses;

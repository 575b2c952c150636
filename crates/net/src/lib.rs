//! Network architectures, model files and SIMD inference.

mod architecture;
mod config;
mod growth;
mod kernel;
pub mod kinds;
mod locate;
mod model;
mod network;
mod rows;

pub use self::architecture::{
    Architecture, LayerNames, MAX_SHARPNESS, Matrix, VALUE_OUTPUTS, Weights,
};
pub use self::config::{InputCode, Lead, MAX_DEPTH, MAX_WIDTH, NetConfig};
pub use self::growth::Embedding;
pub use self::kernel::{KERNEL_BATCH, Kernel, KernelEvaluator};
pub use self::kinds::NetKind;
pub use self::locate::{NEWEST_MODEL, model_file};
pub use self::model::Model;
pub use self::network::{Network, Prediction};
pub use self::rows::{LANES, Rows};

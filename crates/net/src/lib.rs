//! Network architectures, model files and SIMD inference.

mod architecture;
mod config;
mod features;
mod growth;
mod kernel;
mod locate;
mod model;
mod network;
mod pairs;
mod panels;
mod rows;

pub use self::architecture::{
    Architecture, HEAP_GAIN, Layers, MAX_SHARPNESS, Matrix, VALUE_OUTPUTS,
};
pub use self::config::{InputCode, Lead, MAX_DEPTH, MAX_WIDTH, NetConfig, NetKind};
pub use self::features::Features;
pub use self::growth::Embedding;
pub use self::kernel::{HeapPool, Kernel, KernelEvaluator, peak_multiply_adds};
pub use self::locate::{NEWEST_MODEL, model_file};
pub use self::model::Model;
pub use self::network::{Network, Prediction};
pub use self::pairs::Pairs;
pub use self::panels::{Panels, SPAN, Strip, Sum, set_bits};
pub use self::rows::Rows;

//! The networks' forward pass as SIMD code, chosen for the processor at run time.
//!
//! Each row is summed in a fixed order, so a position's result is the same in any batch.

mod forward;
mod heaps;
mod layer;
mod lookup;
mod pair_table;
mod peak;
mod units;

pub use self::forward::{Kernel, KernelEvaluator};
pub use self::heaps::HeapPool;
pub use self::peak::peak_multiply_adds;

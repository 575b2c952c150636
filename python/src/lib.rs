//! The native half of the Python package. Results cross as JSON, and numbers as NumPy's arrays.

mod arguments;
mod arrays;
mod calls;
mod classes;
mod model;
mod network;
mod numbers;
mod records;
mod runs;
mod work;

#[pyo3::pymodule]
mod _cairn {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::arguments::Loaded;
    #[pymodule_export]
    use crate::calls::{arena, evaluate, exploit, prove, search, solve, solved_positions, verify};
    #[pymodule_export]
    use crate::classes::{Game, Position, unpickle_game};
    #[pymodule_export]
    use crate::model::{Model, export};
    #[pymodule_export]
    use crate::records::{agreement, replay, review};
    #[pymodule_export]
    use crate::runs::{charts, fit, logs, report, self_play, sweep, train};
    #[pymodule_export]
    use crate::work::Error;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| cairn_cli::main_of(arguments))
    }
}

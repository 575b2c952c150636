//! What a solver may use.

use std::path::PathBuf;

use cairn_core::Progress;

/// What a [`Solver`](crate::Solver) may use.
#[derive(Clone)]
#[non_exhaustive]
pub struct SolverConfig {
    /// The most memory for its tables, which grow as they are needed. By default, 4 GB.
    pub memory_bytes: u64,
    /// A folder that keeps endgame tables and test sets for later. By default, none.
    pub cache: Option<PathBuf>,
    /// Hears of long work, such as building a table or solving a test set.
    pub progress: Progress,
}

impl SolverConfig {
    /// The defaults, with this much memory.
    pub fn with_memory(memory_bytes: u64) -> Self {
        Self { memory_bytes, cache: None, progress: Progress::default() }
    }

    /// The folder in which the command keeps its cache.
    pub fn usual_cache() -> Option<PathBuf> {
        let chosen = std::env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty());
        Some(chosen.map(PathBuf::from).or_else(dirs::cache_dir)?.join("cairn"))
    }
}

impl Default for SolverConfig {
    fn default() -> Self {
        Self::with_memory(4_000_000_000)
    }
}

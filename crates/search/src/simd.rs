//! Which vector instructions to use. Search and the kernel give the same bits with any of them.

use std::sync::LazyLock;

use cairn_core::{Error, Result};
use fearless_simd::Level;

/// What `CAIRN_SIMD` allows, or else what is wrong with it.
static LEVEL: LazyLock<Result<Level, String>> = LazyLock::new(|| {
    let cap = std::env::var_os("CAIRN_SIMD").unwrap_or_default();
    match cap.to_string_lossy().trim().to_lowercase().as_str() {
        "" | "avx512" => Ok(Level::new()),
        #[cfg(target_arch = "x86_64")]
        "avx2" => Ok(Level::new().as_avx2().map_or(Level::new(), Level::Avx2)),
        #[cfg(not(target_arch = "x86_64"))]
        "avx2" => Ok(Level::new()),
        "sse2" => Ok(Level::baseline()),
        _ => Err(format!("CAIRN_SIMD is sse2, avx2 or avx512, not `{}`", cap.display())),
    }
});

/// The best that this processor has, within `CAIRN_SIMD`. It fails if that is misspelt.
pub fn checked_simd_level() -> Result<Level> {
    LEVEL.clone().map_err(Error::input)
}

/// The same, for code that cannot fail. A misspelt cap gives the least.
pub fn simd_level() -> Level {
    LEVEL.clone().unwrap_or(Level::baseline())
}

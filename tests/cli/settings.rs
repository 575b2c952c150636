//! Settings files and defaults.

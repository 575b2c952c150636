//! Search and matches.

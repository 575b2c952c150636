//! Game records, as people write them.

//! Atomic writes, checksummed files, and text as people save it.

pub mod duration;
pub mod files;
mod numbers;
mod sealed;
mod secrets;
mod table;

pub use self::numbers::{Decimal, is_grouped};
pub use self::sealed::Format;
pub use self::secrets::{SERVER_SCHEMES, hide_secrets};
pub use self::table::{CsvTable, as_text, is_comment, read_as_written, to_csv};

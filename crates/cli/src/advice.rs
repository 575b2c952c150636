//! What a user of the command can do about an error.

use cairn_core::{Error, ErrorKind};

/// `error`, with `advice` added to its message.
pub fn advised(error: &Error, advice: &str) -> Error {
    Error::new(error.kind(), format!("{error}{advice}"))
}

/// The advice that fits an error's kind in any command.
pub fn usual_advice(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::FolderTaken => "; give the output another path",
        ErrorKind::UnknownGame => "; `cairn games` lists them",
        ErrorKind::NoModel => "; `cairn train` makes one",
        _ => "",
    }
}

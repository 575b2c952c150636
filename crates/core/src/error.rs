//! The one error type, and the wording of "did you mean".

use std::any::Any;
use std::fmt::Display;
use std::io;
use std::path::Path;

/// The result of anything in Cairn that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An id, a position, a setting or a file is malformed, or cannot be read.
    Input,
    /// A file is not text in the encoding that it was read in.
    Encoding,
    /// An id names no game.
    UnknownGame,
    /// There is no such model.
    NoModel,
    /// A folder holds something that Cairn will not overwrite.
    FolderTaken,
    /// A run's folder was moved or replaced while it was being trained.
    Moved,
    /// An exact answer was needed, and the solver reached its limits first.
    Unsolved,
    /// A file could not be written.
    Write,
    /// A [`Stop`](crate::Stop) ended work that has no partial result.
    Stopped,
    /// An outside engine misbehaved.
    Engine,
    /// A cluster's server or workers failed.
    Cluster,
    /// Training gave numbers that are not finite.
    Diverged,
    /// A fault in Cairn, in a game's rules or in the system.
    Internal,
}

/// A failure, with a kind and a message that names its cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// Something that the user typed or supplied is wrong.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether other input would mend it. The command line then exits with 2 rather than 1.
    pub fn is_bad_input(&self) -> bool {
        use ErrorKind::{Encoding, FolderTaken, Input, NoModel, UnknownGame};
        matches!(self.kind, Input | Encoding | UnknownGame | NoModel | FolderTaken)
    }
}

#[doc(hidden)]
impl Error {
    /// A panic that was caught, on this thread or on a worker.
    pub fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let message =
            format!("a fault in the program stopped it ({text}); what it had saved is intact");
        Self::new(ErrorKind::Internal, message)
    }

    pub fn reading(path: &Path, cause: &io::Error) -> Self {
        Self::input(format!("cannot read {}: {cause}", path.display()))
    }

    pub fn writing(path: &Path, cause: impl Display) -> Self {
        Self::new(ErrorKind::Write, format!("cannot write {}: {cause}", path.display()))
    }

    /// Says where the failure happened: a file, a line, a setting.
    pub fn within(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// `word` is not among `choices`, which are all a `sort` of thing.
    pub fn unknown<S: AsRef<str>>(sort: &str, word: &str, choices: &[S]) -> Self {
        let shown = excerpt(word);
        Self::input(match nearest(&shown, choices) {
            Some(choice) => format!("unknown {sort} `{shown}`; the nearest is `{choice}`"),
            None => format!("unknown {sort} `{shown}`"),
        })
    }
}

/// Returns early with an error unless the condition holds. Its kind is `Input` unless one is named.
#[macro_export]
macro_rules! require {
    ($condition:expr, $kind:ident: $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::new($crate::ErrorKind::$kind, format!($($message)+)));
        }
    };
    ($condition:expr, $($message:tt)+) => {
        $crate::require!($condition, Input: $($message)+)
    };
}

/// The choice that is spelled most like `word`.
pub fn nearest<'a, S: AsRef<str>>(word: &str, choices: &'a [S]) -> Option<&'a str> {
    let likeness = |choice: &str| -> f64 {
        // `width` should find `net.width`.
        let tail = choice.rsplit('.').next().unwrap_or(choice);
        let against = |text: &str| -> f64 { strsim::normalized_damerau_levenshtein(word, text) };
        against(choice).max(against(tail)) + 0.1 * strsim::jaro_winkler(word, choice)
    };
    choices.iter().rev().map(AsRef::as_ref).max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Enough of the user's text to recognise it in a message.
pub fn excerpt(text: &str) -> String {
    const LENGTH: usize = 80;
    let printable = |c: char| -> char { if c.is_control() { '?' } else { c } };
    let head: String = text.chars().take(LENGTH).map(printable).collect();
    if text.chars().nth(LENGTH).is_some() { head + "..." } else { head }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_choice_survives_typos_and_a_missing_section() {
        let keys = ["net.kind", "net.width", "net.depth", "search.simulations"];
        assert_eq!(nearest("net.widht", &keys), Some("net.width"));
        assert_eq!(nearest("simulations", &keys), Some("search.simulations"));
        assert_eq!(nearest("search.sims", &keys), Some("search.simulations"));
    }
}

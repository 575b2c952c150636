//! The crate's one error type, and the wording of "did you mean".

use std::fmt::Display;
use std::io;
use std::path::Path;

/// The result of anything in Cairn that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names its cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    bad_input: bool,
}

impl Error {
    /// Something that the user typed or supplied is wrong.
    pub fn input(message: impl Into<String>) -> Self {
        Self { message: message.into(), bad_input: true }
    }

    /// Whether other input would mend it. The command line then exits with 2 rather than 1.
    pub fn is_bad_input(&self) -> bool {
        self.bad_input
    }

    pub(crate) fn failure(message: impl Into<String>) -> Self {
        Self { message: message.into(), bad_input: false }
    }

    /// A panic that was caught, on this thread or on a worker.
    pub(crate) fn of_panic(panic: &(dyn std::any::Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Self::failure(format!(
            "a fault in the program stopped it ({text}); what it had saved is intact"
        ))
    }

    pub(crate) fn reading(path: &Path, cause: &io::Error) -> Self {
        Self::input(format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn writing(path: &Path, cause: impl Display) -> Self {
        Self::failure(format!("cannot write {}: {cause}", path.display()))
    }

    /// Says where the failure happened: a file, a line, a setting.
    pub(crate) fn within(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// `word` is not among `choices`, which are all a `kind` of thing.
    pub(crate) fn unknown<S: AsRef<str>>(kind: &str, word: &str, choices: &[S]) -> Self {
        let shown = excerpt(word);
        Self::input(match nearest(&shown, choices) {
            Some(choice) => format!("unknown {kind} `{shown}`; the nearest is `{choice}`"),
            None => format!("unknown {kind} `{shown}`"),
        })
    }
}

/// Returns early with [`Error::input`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::input(format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// The choice that is spelled most like `word`.
pub(crate) fn nearest<'a, S: AsRef<str>>(word: &str, choices: &'a [S]) -> Option<&'a str> {
    let likeness = |choice: &str| -> f64 {
        // `width` should find `net.width`.
        let tail = choice.rsplit('.').next().unwrap_or(choice);
        let against = |text: &str| -> f64 { strsim::normalized_damerau_levenshtein(word, text) };
        against(choice).max(against(tail)) + 0.1 * strsim::jaro_winkler(word, choice)
    };
    choices.iter().rev().map(AsRef::as_ref).max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Enough of the user's text to recognise it in a message.
pub(crate) fn excerpt(text: &str) -> String {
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

//! Who has been heard from lately.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use cairn_core::excerpt;

/// After this long without a greeting, nobody is there.
const SILENCE: Duration = Duration::from_secs(3);

/// When each process of the other role was last heard, in this edition.
pub struct Presence {
    began: Instant,
    heard: Mutex<HashMap<String, Instant>>,
}

impl Default for Presence {
    fn default() -> Self {
        Self { began: Instant::now(), heard: Mutex::default() }
    }
}

impl Presence {
    pub fn is_alone(&self) -> bool {
        self.names().is_some_and(|names| names.is_empty())
    }

    /// Who is there, unless it is too soon to tell.
    pub fn names(&self) -> Option<Vec<String>> {
        let mut heard = self.heard.lock().unwrap_or_else(PoisonError::into_inner);
        heard.retain(|_, when| when.elapsed() <= SILENCE);
        (self.began.elapsed() > SILENCE).then(|| heard.keys().cloned().collect())
    }

    pub fn hear(&self, name: &str) {
        self.heard
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(excerpt(name), Instant::now());
    }
}

//! The pairs of an unfinished tournament, kept as they end so that the same arena can resume.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use cairn_core::{Error, Result, require};
use cairn_io::files::{self, Lock};
use serde::Serialize;
use serde_json::json;

use super::folder::clear;
use super::matches::Pair;

/// A line for the tournament's terms, then one for each pair.
const FILE: &str = "unfinished.jsonl";
const FORMAT_VERSION: u32 = 1;

/// A match's number, and a pair's within it.
type Place = (usize, usize);

pub struct Journal {
    path: PathBuf,
    earlier: HashMap<Place, Pair>,
    /// Held for each write, and holds the first that failed.
    failure: Mutex<Option<Error>>,
}

impl Journal {
    /// Locks a folder that is empty, or has an unfinished tournament.
    pub fn lock(folder: &Path) -> Result<Lock> {
        files::open_folder(folder, "an empty folder", |folder| folder.join(FILE).exists())
    }

    /// Begins in a locked folder, or resumes a tournament on the same `terms` there.
    pub fn open(folder: &Path, terms: &impl Serialize) -> Result<Self> {
        let path = folder.join(FILE);
        let mut text = format!("{}\n", json!({ "version": FORMAT_VERSION, "terms": terms }));
        let mut earlier = HashMap::new();
        if path.exists() {
            let stored =
                std::fs::read_to_string(&path).map_err(|cause| Error::reading(&path, &cause))?;
            require!(
                stored.starts_with(&text),
                FolderTaken: "{} has an unfinished tournament of other players, models or options",
                folder.display()
            );
            for line in stored.lines().skip(1) {
                // A line that a crash has torn is played again.
                if let Ok((place, pair)) = serde_json::from_str(line) {
                    earlier.insert(place, pair);
                }
            }
            text = stored + "\n";
            clear(folder);
        }
        files::write_durably(&path, text.as_bytes())?;
        Ok(Self { path, earlier, failure: Mutex::default() })
    }

    /// The first pairs of a match, as far as an earlier call played them.
    pub fn played(&self, contest: usize) -> Vec<Pair> {
        (0..).map_while(|pair| self.earlier.get(&(contest, pair)).cloned()).collect()
    }

    pub fn add(&self, place: Place, pair: &Pair) {
        let mut failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        let line = format!("{}\n", json!((place, pair)));
        if failure.is_none() {
            *failure = files::append_lazily(&self.path, |_| line.into()).err();
        }
    }

    /// Keeps the pairs for a later call, unless the tournament is over.
    pub fn close(self, is_over: bool) -> Result<()> {
        if is_over {
            return std::fs::remove_file(&self.path)
                .map_err(|cause| Error::writing(&self.path, cause));
        }
        match self.failure.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Some(failure) => Err(failure),
            None => files::sync(&self.path),
        }
    }
}

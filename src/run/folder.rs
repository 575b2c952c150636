//! A run's folder: telling one from anything else, and keeping a second trainer out.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Checkpoints, Overrides, Settings};
use crate::error::{Error, Result, require};
use crate::files;

pub const CONFIG: &str = "config.toml";
/// Why the last call of `train` failed, for a morning when its terminal is gone.
pub const FAILURE: &str = "failure.txt";
const LOCK: &str = ".lock";

/// A folder that this process alone may train in.
pub struct RunFolder {
    path: PathBuf,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

impl RunFolder {
    /// The settings of the run in `path`, or `None` if a new run may start there.
    pub fn settings_in(path: &Path) -> Result<Option<Settings>> {
        let (config, shown) = (path.join(CONFIG), path.display());
        // The lock file tells a run from a folder where someone keeps a config.toml of their own.
        let is_run = [LOCK, "metrics.csv"].iter().any(|name| path.join(name).exists());
        let spare = || is_run.then(|| Checkpoints::open(path).settings()).flatten();
        // Nothing but zeros is what a crash of the file system leaves.
        if is_run && std::fs::read(&config).is_ok_and(|bytes| bytes.iter().any(|&byte| byte != 0)) {
            let advise = |error: Error| match spare() {
                Some(_) => Error::input(format!(
                    "{error}. Delete {} to use the checkpoint's copy",
                    config.display()
                )),
                None => error,
            };
            return Overrides::from_file(&config)
                .and_then(|stored| Settings::from_stored(&stored))
                .map(Some)
                .map_err(advise);
        }
        if let Some(settings) = spare() {
            return Ok(Some(settings));
        }
        require!(
            !path.exists() || path.is_dir(),
            "{shown} is a file, not a run folder; choose another --out"
        );
        // The output of the very command that starts the run may be going there.
        let is_leftover = |name: &String| -> bool {
            let is_output = [".log", ".out", ".err"].iter().any(|ending| name.ends_with(ending));
            is_output
                || [LOCK, FAILURE, "lost+found", ".DS_Store", ".gitkeep"].contains(&name.as_str())
                || files::is_partial(name)
        };
        require!(
            files::names_in(path).iter().all(is_leftover),
            "{shown} holds files but no run with its {CONFIG}, and Cairn will not overwrite them; choose another --out"
        );
        Ok(None)
    }

    pub fn lock(path: &Path) -> Result<Self> {
        files::create_folder(path)?;
        let lock_path = path.join(LOCK);
        let lock = File::create(&lock_path).map_err(|cause| Error::writing(&lock_path, cause))?;
        // Some network file systems have no locks, which is no reason to refuse to train.
        require!(
            !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)),
            "another cairn is training in {}; stop it or choose another --out",
            path.display()
        );
        for folder in [path.to_owned(), path.join("checkpoints"), path.join("charts")] {
            files::remove_partials(&folder, Duration::ZERO);
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Keeps the reason for a failure, or clears the last one. A full disk may not allow it.
    pub fn record(&self, failure: Option<&Error>) {
        let path = self.path.join(FAILURE);
        match failure {
            Some(error) => _ = files::write_durably(&path, format!("{error}\n").as_bytes()),
            None => _ = std::fs::remove_file(path),
        }
    }

    pub fn write_settings(&self, settings: &Settings) -> Result<()> {
        files::write_durably(&self.path.join(CONFIG), settings.to_toml().as_bytes())
    }
}

//! A run's folder: telling one from anything else, and keeping a second trainer out.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use cairn_core::{Error, Result, require};
use cairn_io::files;
use cairn_run::{CONFIG, Config, FAILURE, Overrides};

use same_file::Handle;

use crate::checkpoint::Checkpoints;

const LOCK: &str = ".lock";

/// A folder that this process alone may train in.
pub struct RunFolder {
    path: PathBuf,
    /// The system releases it when the process ends, however that happens.
    lock: Handle,
}

impl RunFolder {
    /// The settings of the run in `path`, or `None` if a new run may start there.
    pub fn config_in(path: &Path) -> Result<Option<Config>> {
        let (config, shown) = (path.join(CONFIG), path.display());
        let is_run = Self::is_run(path);
        let spare = || is_run.then(|| Checkpoints::open(path).config()).flatten();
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
                .and_then(|stored| Config::from_stored(&stored))
                .map(Some)
                .map_err(advise);
        }
        if let Some(config) = spare() {
            return Ok(Some(config));
        }
        require!(
            !path.exists() || path.is_dir(),
            FolderTaken: "{shown} is a file, not a run folder"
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
            FolderTaken: "{shown} holds files but no run with its {CONFIG}, and Cairn will not overwrite them"
        );
        Ok(None)
    }

    pub fn lock(path: &Path) -> Result<Self> {
        files::create_folder(path)?;
        let lock_path = path.join(LOCK);
        let lock = File::create(&lock_path).map_err(|cause| Error::writing(&lock_path, cause))?;
        // `is_locked` holds the lock for a moment. Some network file systems have none, which is no
        // reason to refuse to train.
        let is_taken = |pause: Duration| {
            thread::sleep(pause);
            matches!(lock.try_lock(), Err(TryLockError::WouldBlock))
        };
        require!(![Duration::ZERO, Duration::from_millis(50)].into_iter().all(is_taken),
            FolderTaken: "another cairn is training in {}",
            path.display()
        );
        for folder in [path.to_owned(), path.join("checkpoints"), path.join("charts")] {
            files::remove_partials(&folder, Duration::ZERO);
        }
        let lock = Handle::from_file(lock).map_err(|cause| Error::writing(&lock_path, cause))?;
        Ok(Self { path: path.to_owned(), lock })
    }

    /// Whether a folder holds a run, and not someone's own `config.toml`.
    pub fn is_run(path: &Path) -> bool {
        [LOCK, "metrics.csv"].iter().any(|name| path.join(name).exists())
    }

    /// Whether a trainer is at work in a folder.
    pub fn is_locked(path: &Path) -> bool {
        File::open(path.join(LOCK))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Fails if the name no longer leads to the folder that was locked.
    pub fn check_held(&self) -> Result<()> {
        require!(Handle::from_path(self.path.join(LOCK)).is_ok_and(|lock| lock == self.lock), Moved: "{} was moved or replaced while it was being trained; the run resumes from wherever it is now", self.path.display());
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Keeps the reason for a failure, or clears the last one. A full disk may not allow it.
    pub fn record(&self, failure: Option<&Error>) {
        let path = self.path.join(FAILURE);
        match failure {
            _ if self.check_held().is_err() => {}
            Some(error) => _ = files::write_durably(&path, format!("{error}\n").as_bytes()),
            None => _ = std::fs::remove_file(path),
        }
    }

    pub fn write_config(&self, config: &Config) -> Result<()> {
        files::write_durably(&self.path.join(CONFIG), config.to_toml().as_bytes())
    }
}

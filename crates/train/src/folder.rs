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
        if Self::is_run(path)
            && let Some(config) = Self::stored_config(path)?
        {
            return Ok(Some(config));
        }
        let shown = path.display();
        let is_file = path.exists() && !path.is_dir();
        require!(!is_file, FolderTaken: "{shown} is a file, not a run folder");
        require!(
            files::names_in(path).iter().all(|name| is_leftover(name)),
            FolderTaken: "{shown} holds files but no run with its {CONFIG}, \
                and Cairn will not overwrite them"
        );
        Ok(None)
    }

    /// A run's settings file or, if that is lost, its checkpoint's copy.
    fn stored_config(path: &Path) -> Result<Option<Config>> {
        let file = path.join(CONFIG);
        // Nothing but zeros is what a crash of the file system leaves.
        if std::fs::read(&file).unwrap_or_default().iter().all(|&byte| byte == 0) {
            return Ok(Checkpoints::open(path).config());
        }
        match Overrides::from_file(&file).and_then(|stored| Config::from_stored(&stored)) {
            Ok(config) => Ok(Some(config)),
            Err(error) if Checkpoints::open(path).config().is_some() => {
                let file = file.display();
                Err(Error::input(format!("{error}. Delete {file} to use the checkpoint's copy")))
            }
            Err(error) => Err(error),
        }
    }

    pub fn lock(path: &Path) -> Result<Self> {
        files::create_folder(path)?;
        let lock_path = path.join(LOCK);
        let lock = File::create(&lock_path).map_err(|cause| Error::writing(&lock_path, cause))?;
        // `is_locked` holds the lock for a moment. Some network file systems have none, which is no
        // reason to refuse to train.
        let is_taken = || matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        if is_taken() {
            thread::sleep(Duration::from_millis(50));
            require!(!is_taken(), FolderTaken: "another cairn is training in {}", path.display());
        }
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
        let is_held = Handle::from_path(self.path.join(LOCK)).is_ok_and(|lock| lock == self.lock);
        let shown = self.path.display();
        require!(
            is_held,
            Moved: "{shown} was moved or replaced while it was being trained; \
                the run resumes from wherever it is now"
        );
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

/// Whether a file may lie in the folder of a new run.
fn is_leftover(name: &str) -> bool {
    // The output of the very command that starts the run may be going there.
    let is_output = [".log", ".out", ".err"].iter().any(|ending| name.ends_with(ending));
    is_output
        || [LOCK, FAILURE, "lost+found", ".DS_Store", ".gitkeep"].contains(&name)
        || files::is_partial(name)
}

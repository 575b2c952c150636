//! Keeping a second process from writing the same output.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use cairn_core::{Error, ErrorKind, Result};
use same_file::Handle;

/// Held until it is dropped, or the process ends.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    _file: Handle,
}

/// What to do when another process is writing the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfBusy {
    Refuse,
    /// For outputs that are shared, and held only for a moment.
    Wait,
}

impl Lock {
    /// Locks the file `path`, which stands for `output`. Making it shows that its folder is
    /// writable.
    pub(super) fn take(path: PathBuf, output: &Path, if_busy: IfBusy) -> Result<Self> {
        let failed = |cause| Error::writing(output, cause);
        loop {
            let file = File::options().append(true).create(true).open(&path).map_err(failed)?;
            // Some network file systems have no locks, which is no reason to refuse to write.
            if if_busy == IfBusy::Wait {
                let _ = file.lock();
            } else if let Err(TryLockError::WouldBlock) = file.try_lock() {
                let message = format!("another cairn is writing {}", output.display());
                return Err(Error::new(ErrorKind::FolderTaken, message));
            }
            // The last holder removes the file, perhaps just after it was opened here.
            let file = Handle::from_file(file).map_err(failed)?;
            if Handle::from_path(&path).is_ok_and(|named| named == file) {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

//! Writing so that a crash leaves the old file or the new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use cairn_core::{Error, Result};

use super::faults;

/// In two parts, so that tests can stop it in the middle as a full disk would.
fn write(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    let (first, rest) = bytes.split_at(bytes.len() / 2);
    file.write_all(first)?;
    faults::step()?;
    file.write_all(rest)
}

/// Replaces a file in one step, and returns once the new one is on the disk.
pub fn write_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, &[bytes], true)
}

/// Replaces a file in one step. For what can be made again, such as a chart.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_parts_atomically(path, &[bytes])
}

pub fn write_parts_atomically(path: &Path, parts: &[&[u8]]) -> Result<()> {
    replace(path, parts, false)
}

/// Whether a name is that of a file that `replace` has not finished: `NAME.PID.partial`.
pub fn is_partial(name: &str) -> bool {
    let process = name.strip_suffix(".partial").and_then(|rest| rest.rsplit_once('.'));
    process.is_some_and(|(_, id)| id.parse::<u32>().is_ok())
}

/// Removes the unfinished files in a folder that nothing has written to for `idle`.
pub fn remove_partials(folder: &Path, idle: Duration) {
    for path in
        names_in(folder).iter().filter(|name| is_partial(name)).map(|name| folder.join(name))
    {
        let age = path
            .metadata()
            .and_then(|file| file.modified())
            .map(|time| time.elapsed().unwrap_or_default());
        if age.is_ok_and(|age| age >= idle) {
            let _ = fs::remove_file(path);
        }
    }
}

/// Adds to a file, and returns once that is on the disk. `bytes` is told whether the file is new.
pub fn append(path: &Path, bytes: impl FnOnce(bool) -> Vec<u8>) -> Result<()> {
    append_lazily(path, bytes).and_then(|()| sync(path))
}

/// Like [`append`], but the system writes it to the disk when it likes, or at [`sync`].
pub fn append_lazily(path: &Path, bytes: impl FnOnce(bool) -> Vec<u8>) -> Result<()> {
    let append = || -> io::Result<()> {
        let mut file = File::options().append(true).create(true).open(path)?;
        let is_new = file.metadata()?.len() == 0;
        write(&mut file, &bytes(is_new))
    };
    append().map_err(|cause| Error::writing(path, cause))
}

/// Returns once what has been added to a file is on the disk.
pub fn sync(path: &Path) -> Result<()> {
    let sync = || -> io::Result<()> {
        faults::step()?;
        if !path.is_file() {
            return Ok(());
        }
        if_supported(File::options().append(true).open(path)?.sync_data())
    };
    sync().map_err(|cause| Error::writing(path, cause))
}

/// Shared folders, such as SMB's and VirtualBox's, may have no way to sync. What was written is
/// then as safe as they can make it.
fn if_supported(synced: io::Result<()>) -> io::Result<()> {
    match synced {
        Err(cause) if is_unsupported(&cause) => Ok(()),
        synced => synced,
    }
}

fn is_unsupported(cause: &io::Error) -> bool {
    // macOS answers its full sync with ENOTSUP or ENOTTY, for which Rust has no kinds.
    #[cfg(unix)]
    if matches!(cause.raw_os_error(), Some(libc::ENOTSUP | libc::ENOTTY)) {
        return true;
    }
    matches!(cause.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported)
}

fn replace(path: &Path, parts: &[&[u8]], durable: bool) -> Result<()> {
    let mut partial = path.as_os_str().to_owned();
    partial.push(format!(".{}.partial", std::process::id()));
    let partial = PathBuf::from(partial);
    let attempt = || -> io::Result<()> {
        let mut file = File::create(&partial)?;
        parts.iter().try_for_each(|part| write(&mut file, part))?;
        if durable {
            if_supported(file.sync_all())?;
        }
        fs::rename(&partial, path)?;
        faults::step()?;
        // A rename is an entry in the folder, which only Unix lets us sync.
        if durable && cfg!(unix) {
            if_supported(File::open(Path::new(".").join(path).with_file_name("."))?.sync_all())?;
        }
        Ok(())
    };
    attempt().map_err(|cause| {
        let _ = fs::remove_file(&partial);
        Error::writing(path, cause)
    })
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::writing(path, cause))
}

/// The names in a folder, sorted. A folder that is absent has none.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

/// The words of `text`, in any alphabet, as a file name that every system accepts.
pub fn slug(text: &str) -> String {
    const LONGEST: usize = 80;
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = words.join("-");
    if slug.len() <= LONGEST {
        return slug;
    }
    format!(
        "{}-{:08x}",
        &slug[..slug.floor_char_boundary(LONGEST)],
        crc32fast::hash(text.as_bytes())
    )
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_sync_fails_only_if_the_disk_does() {
        let sync = |code: i32| if_supported(Err(io::Error::from_raw_os_error(code)));
        for code in [libc::EINVAL, libc::ENOTSUP, libc::ENOSYS, libc::ENOTTY] {
            assert!(sync(code).is_ok());
        }
        for code in [libc::EIO, libc::ENOSPC, libc::EDQUOT] {
            assert!(sync(code).is_err());
        }
    }
}

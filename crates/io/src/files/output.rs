//! The one way to open a file or a folder that the user names as an output.
//!
//! An output is opened before the work starts. It is then known to be writable, no other Cairn can
//! write it, and whatever it held already is of the kind that will take its place.

use std::fs::File;
use std::path::{Path, PathBuf};

use cairn_core::{Error, Result, require};
use same_file::Handle;

use super::UTF_8;
use super::input::{decode, read_bytes};
use super::lock::{IfBusy, Lock};
use super::write::{append, create_folder, is_partial, names_in, write_durably};

const FOLDER_LOCK: &str = ".cairn.lock";

/// A file that this process may write.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    _lock: Lock,
}

type Recognise<'a> = dyn Fn(&[u8]) -> bool + 'a;

/// A kind of output file, and what opening one must check.
#[must_use]
pub struct OutputKind<'a> {
    name: &'a str,
    is_own: Box<Recognise<'a>>,
    inputs: Vec<&'a Path>,
    if_busy: IfBusy,
}

impl<'a> OutputKind<'a> {
    /// `name` completes "FILE is not ...", and `is_own` recognises the text of such a file.
    pub fn new(name: &'a str, is_own: impl Fn(&str) -> bool + 'a) -> Self {
        Self::binary(name, move |bytes| decode(bytes, UTF_8).is_ok_and(|text| is_own(&text)))
    }

    /// As [`new`](Self::new), for a file that is not text.
    pub fn binary(name: &'a str, is_own: impl Fn(&[u8]) -> bool + 'a) -> Self {
        Self { name, is_own: Box::new(is_own), inputs: Vec::new(), if_busy: IfBusy::Refuse }
    }

    /// For an output that never takes the place of another.
    pub fn new_file() -> Self {
        Self::new("a new file", |_| false)
    }

    /// Files that the command reads, which the output must not be under any name.
    pub fn inputs<P: AsRef<Path> + ?Sized + 'a>(
        mut self,
        paths: impl IntoIterator<Item = &'a P>,
    ) -> Self {
        self.inputs.extend(paths.into_iter().map(P::as_ref));
        self
    }

    pub fn if_busy(self, if_busy: IfBusy) -> Self {
        Self { if_busy, ..self }
    }

    /// Makes the file's folder if need be. The file itself stays as it is until it is written.
    pub fn open(&self, path: &Path) -> Result<Output> {
        let shown = path.display();
        let is_file = path.is_file() || (!path.exists() && path != "-");
        require!(is_file && path.file_name().is_some(), FolderTaken: "{shown} is not a file");
        // Replacing a link would leave the file that it leads to as it was.
        let target = if path.is_symlink() { path.canonicalize() } else { Ok(path.to_owned()) };
        let target = target.map_err(|cause| Error::writing(path, cause))?;
        create_folder(target.parent().unwrap_or(Path::new("")))?;
        let lock = format!(".{}.lock", target.file_name().unwrap_or_default().display());
        let lock = Lock::take(target.with_file_name(lock), path, self.if_busy)?;
        if path.exists() {
            self.check_existing(path)?;
        }
        Ok(Output { path: target, _lock: lock })
    }

    fn check_existing(&self, path: &Path) -> Result<()> {
        let (shown, name) = (path.display(), self.name);
        let own = Handle::from_path(path).map_err(|cause| Error::writing(path, cause))?;
        for &input in &self.inputs {
            let input = if input == "-" { Handle::stdin() } else { Handle::from_path(input) };
            let is_same = input.is_ok_and(|input| input == own);
            require!(!is_same, FolderTaken: "{shown} is an input, and Cairn will not overwrite it");
        }
        let bytes = read_bytes(path)?;
        require!(
            bytes.is_empty() || (self.is_own)(&bytes),
            FolderTaken: "{shown} is not {name}, and Cairn will not overwrite it"
        );
        File::options().append(true).open(path).map_err(|cause| Error::writing(path, cause))?;
        Ok(())
    }
}

impl Output {
    /// Replaces the file in one step, and returns once it is on the disk.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        write_durably(&self.path, bytes)
    }

    /// Adds text on a line of its own, and returns once it is on the disk.
    pub fn append(&self, text: &str) -> Result<()> {
        let old = if self.path.exists() { read_bytes(&self.path)? } else { Vec::new() };
        let is_open_line = old.last().is_some_and(|&byte| byte != b'\n');
        if std::str::from_utf8(&old).is_ok() && !old.contains(&0) && !is_open_line {
            return append(&self.path, |_| text.into());
        }
        // An editor has saved it in UTF-16, or without the last line's end.
        self.write(format!("{}\n{text}", decode(&old, UTF_8)?.trim_end()).as_bytes())
    }
}

/// Makes a folder if need be, and locks it. One that holds anything must pass `is_own`.
///
/// `name` completes "FOLDER is not ...".
pub fn open_folder(path: &Path, name: &str, is_own: impl Fn(&Path) -> bool) -> Result<Lock> {
    let shown = path.display();
    require!(!path.is_file(), FolderTaken: "{shown} is a file, and Cairn will not overwrite it");
    create_folder(path)?;
    let lock = Lock::take(path.join(FOLDER_LOCK), path, IfBusy::Refuse)?;
    let is_empty = names_in(path).iter().all(|name| name == FOLDER_LOCK || is_partial(name));
    require!(
        is_empty || is_own(path),
        FolderTaken: "{shown} is not {name}, and Cairn will not overwrite it"
    );
    Ok(lock)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn notes<'a>() -> OutputKind<'a> {
        OutputKind::new("a file of notes", |text| text.starts_with("notes"))
    }

    fn refusal<T: std::fmt::Debug>(opened: Result<T>) -> String {
        opened.unwrap_err().to_string()
    }

    #[test]
    fn only_a_file_of_the_same_kind_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/file");
        for text in ["", "notes 1", "notes 2", "a letter"] {
            notes().open(&path).unwrap().write(text.as_bytes()).unwrap();
        }
        assert!(refusal(notes().open(&path)).contains("is not a file of notes"));
        assert!(refusal(notes().open(folder.path())).contains("is not a file"));
        assert!(refusal(notes().open(&path.join("below"))).contains("cannot write"));
        assert_eq!(fs::read(&path).unwrap(), b"a letter");
        assert_eq!(names_in(&folder.path().join("new")), ["file"]);
    }

    #[test]
    fn an_input_is_refused_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let [input, other] = ["input", "other"].map(|name| folder.path().join(name));
        fs::write(&input, "notes").unwrap();
        fs::hard_link(&input, &other).unwrap();
        assert!(refusal(notes().inputs([&input]).open(&other)).contains("is an input"));
    }

    #[test]
    fn an_output_has_one_writer_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let open_it = || open_folder(folder.path(), "empty", |_| false);
        let first = (open_it().unwrap(), notes().open(&path).unwrap());
        assert!(refusal(open_it()).contains("another cairn"));
        assert!(refusal(notes().open(&path)).contains("another cairn"));
        drop(first);

        let add = || notes().if_busy(IfBusy::Wait).open(&path).unwrap().append("notes\n").unwrap();
        std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(add))));
        assert_eq!(fs::read_to_string(&path).unwrap(), "notes\n".repeat(8));
        assert!(refusal(open_it()).contains("is not empty"));
    }

    #[test]
    fn text_is_added_to_a_file_that_an_editor_has_saved() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let utf16 = "\u{feff}notes\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for old in [b"notes".to_vec(), utf16] {
            fs::write(&path, old).unwrap();
            notes().open(&path).unwrap().append("more\n").unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "notes\nmore\n");
        }
    }
}

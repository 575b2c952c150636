//! Keeping a run's logs whole, whatever happens to the files that people open.
//!
//! Rows go first to a copy in `checkpoints/`, whose length and checksum each checkpoint records.
//! The CSV file that people see is put back from that copy whenever it differs.

use std::fs::{self, File};
use std::io::Read;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use cairn_core::Result;
use cairn_io::{files, to_csv};
use cairn_run::{AccuracyRow, AdversaryRow, ArenaRow, ChangeRow, Log, MetricsRow};
use serde::{Deserialize, Serialize};

/// The part of a log that a checkpoint vouches for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    bytes: u64,
    checksum: u32,
}

impl Extent {
    fn plus(self, bytes: &[u8]) -> Self {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        hasher.update(bytes);
        Self { bytes: self.bytes + bytes.len() as u64, checksum: hasher.finalize() }
    }

    /// That part of a file, if the file has it unchanged.
    fn read(self, path: &Path) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path).ok()?.take(self.bytes).read_to_end(&mut bytes).ok()?;
        (Self::default().plus(&bytes) == self).then_some(bytes)
    }
}

/// One for each log, in the order of [`Journals`].
pub type Extents = [Extent; 5];

/// All the logs of a run.
pub struct Journals {
    pub metrics: Journal<MetricsRow>,
    pub arena: Journal<ArenaRow>,
    pub accuracy: Journal<AccuracyRow>,
    pub changes: Journal<ChangeRow>,
    pub adversary: Journal<AdversaryRow>,
}

impl Journals {
    /// Brings the logs back to a committed iteration with its extents, or else makes them empty.
    pub fn open(
        run: &Path,
        committed: Option<(u64, Extents)>,
        notify: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let at = |log: usize| committed.map(|(iteration, extents)| (iteration, extents[log]));
        Ok(Self {
            metrics: Journal::open(run, at(0), notify)?,
            arena: Journal::open(run, at(1), notify)?,
            accuracy: Journal::open(run, at(2), notify)?,
            changes: Journal::open(run, at(3), notify)?,
            adversary: Journal::open(run, at(4), notify)?,
        })
    }

    /// Returns once the copies are on the disk.
    pub fn sync(&self) -> Result<()> {
        [
            &self.metrics.kept,
            &self.arena.kept,
            &self.accuracy.kept,
            &self.changes.kept,
            &self.adversary.kept,
        ]
        .into_iter()
        .try_for_each(|path| files::sync(path))
    }

    pub fn extents(&self) -> Extents {
        [
            self.metrics.extent,
            self.arena.extent,
            self.accuracy.extent,
            self.changes.extent,
            self.adversary.extent,
        ]
    }
}

pub struct Journal<T> {
    run: PathBuf,
    shown: PathBuf,
    kept: PathBuf,
    extent: Extent,
    rows: PhantomData<T>,
}

impl<T: Log> Journal<T> {
    fn open(
        run: &Path,
        committed: Option<(u64, Extent)>,
        notify: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let mut journal = Self {
            run: run.to_owned(),
            shown: run.join(T::FILE),
            kept: run.join("checkpoints").join(T::FILE).with_extension("log"),
            extent: Extent::default(),
            rows: PhantomData,
        };
        journal.restore(committed, notify).map(|()| journal)
    }

    fn restore(
        &mut self,
        committed: Option<(u64, Extent)>,
        notify: &mut dyn FnMut(String),
    ) -> Result<()> {
        let (header, shown) = (T::header(), self.shown.display());
        let from_rows =
            |rows: Vec<T>| -> Vec<u8> { [header.clone(), to_csv(rows, false)].concat() };
        // A checkpoint from before a log existed vouches for none of it.
        let content = match committed.filter(|(_, extent)| extent.bytes > 0) {
            None => header.clone(),
            Some((iteration, extent)) => {
                match extent.read(&self.kept).or_else(|| extent.read(&self.shown)) {
                    Some(content) if content.starts_with(&header) => content,
                    // An earlier version had other columns.
                    Some(content) => from_rows(T::parse(&String::from_utf8_lossy(&content))?),
                    None => {
                        notify(format!(
                            "{shown} and its copy both differ from the checkpoint; keeping the \
                             rows that can be read"
                        ));
                        let rows = T::read(&self.run).unwrap_or_default().into_iter();
                        from_rows(rows.filter(|row| row.iteration() <= iteration).collect())
                    }
                }
            }
        };
        // Rows that were never committed, or the lack of the last ones, are a crash's doing.
        let [old, copy] = [&self.shown, &self.kept].map(|path| fs::read(path).unwrap_or_default());
        let written = &old[..old.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        let is_open_elsewhere = self.is_open_elsewhere();
        if !content.starts_with(written) && !copy.starts_with(written) && !is_open_elsewhere {
            let mut names =
                (1..).map(|number: u32| self.shown.with_extension(format!("edited-{number}.csv")));
            let aside = names.find(|name| !name.exists()).unwrap_or_default();
            files::write_durably(&aside, &old)?;
            notify(format!("{shown} had been edited; that version is now {}", aside.display()));
        }
        if !is_open_elsewhere {
            files::write_durably(&self.shown, &content)?;
        }
        files::write_durably(&self.kept, &content)?;
        self.extent = Extent::default().plus(&content);
        Ok(())
    }

    pub fn append(&mut self, rows: &[T]) -> Result<()> {
        let Some(first) = rows.first() else { return Ok(()) };
        let is_open_elsewhere = self.is_open_elsewhere();
        if !is_open_elsewhere && !self.looks_untouched() {
            self.restore(Some((first.iteration(), self.extent)), &mut |_| {})?;
        }
        let bytes = to_csv(rows, false);
        files::append_lazily(&self.kept, |_| bytes.clone())?;
        if !is_open_elsewhere {
            files::append_lazily(&self.shown, |_| bytes.clone())?;
        }
        self.extent = self.extent.plus(&bytes);
        Ok(())
    }

    /// On Windows, a spreadsheet keeps others from writing to its file, which catches up later.
    fn is_open_elsewhere(&self) -> bool {
        self.shown.exists() && File::options().append(true).open(&self.shown).is_err()
    }

    /// A spreadsheet may save the file in its own form while the run goes on.
    fn looks_untouched(&self) -> bool {
        let has_length =
            |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() == self.extent.bytes);
        [&self.shown, &self.kept].into_iter().all(has_length)
            && Extent::default().plus(&T::header()).read(&self.shown).is_some()
    }
}

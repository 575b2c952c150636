//! Endgame tables on disk, a file for each number of stones, and the threads that build them.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use bytemuck::Pod;
use cairn_core::{Budget, Progress};
use cairn_io::{Format, files};

use crate::config::SolverConfig;
use crate::pages::zeroed_table;

const FORMAT: Format = Format { magic: b"cairnegt", version: 1 };
/// Layers with fewer positions are quicker to build than to read.
pub const SMALLEST_STORED: u64 = 100_000;
/// Smaller layers are built too soon for a progress bar to be read.
const SMALLEST_SHOWN: u64 = 2_000_000;
/// A half-written table that has lain this long is not another process's work in progress.
const ABANDONED: Duration = Duration::from_secs(3600);

/// Tells a builder, which says how many positions it has done, whether to go on.
pub type GoOn<'a> = &'a (dyn Fn(u64) -> bool + Sync);

pub struct LayerCache {
    /// Names the folder, and goes into each checksum, so that a table of other rules is not
    /// believed.
    rules: String,
    folder: Option<PathBuf>,
    progress: Progress,
}

impl LayerCache {
    pub fn new(rules: String, config: &SolverConfig) -> Self {
        let folder = config.cache.as_ref().map(|cache| cache.join(&rules));
        Self { rules, folder, progress: config.progress.clone() }
    }

    pub fn has(&self, stones: usize) -> bool {
        self.path(stones).is_some_and(|path| path.exists())
    }

    /// A layer of `length` entries: the stored one if it is whole, or else a new one, which is
    /// then stored. `None` if `budget` runs late first.
    pub fn read_or_build<T: Pod + Send>(
        &self,
        stones: usize,
        length: usize,
        budget: &Budget,
        build: impl FnOnce(GoOn<'_>) -> Option<Vec<T>> + Send,
    ) -> Option<Vec<T>> {
        if let Some(layer) = self.read(stones, length) {
            return Some(layer);
        }
        let (task, total) = (format!("endgame table, {stones} stones"), length as u64);
        let go_on = |done: u64| -> bool {
            if total >= SMALLEST_SHOWN {
                self.progress.task(&task, done, total);
            }
            !budget.is_late()
        };
        let layer = on_threads_of_its_own(|| build(&go_on));
        go_on(total);
        layer.inspect(|layer| self.write(stones, layer))
    }

    fn path(&self, stones: usize) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("v{}-{stones:03}-stones.bin", FORMAT.version)))
    }

    fn header(&self, stones: usize, bytes: &[u8]) -> Vec<u8> {
        FORMAT.labelled_header(&format!("{}/{stones}", self.rules), bytes)
    }

    fn read<T: Pod>(&self, stones: usize, length: usize) -> Option<Vec<T>> {
        let mut file = File::open(self.path(stones)?).ok()?;
        let (mut header, mut layer) = ([0; Format::HEADER_BYTES], zeroed_table(length));
        let bytes = bytemuck::cast_slice_mut(&mut layer);
        file.read_exact(&mut header).and_then(|()| file.read_exact(bytes)).ok()?;
        (self.header(stones, bytes) == header).then_some(layer)
    }

    fn write<T: Pod>(&self, stones: usize, layer: &[T]) {
        if let (Some(folder), Some(path)) = (&self.folder, self.path(stones))
            && layer.len() as u64 >= SMALLEST_STORED
        {
            files::remove_partials(folder, ABANDONED);
            let bytes = bytemuck::cast_slice(layer);
            // Without a cache the next run builds the layer again, which is slower but right.
            let _ = files::create_folder(folder).and_then(|()| {
                files::write_parts_atomically(&path, &[&self.header(stones, bytes), bytes])
            });
        }
    }
}

/// A pool thread that waits steals other work, which could then wait for the lock that it holds.
pub fn on_threads_of_its_own<T: Send>(work: impl FnOnce() -> Option<T> + Send) -> Option<T> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build().ok()?;
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join().ok()?)
}

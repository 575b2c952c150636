//! Endgame tables: the mover's future margin in every position, one layer for each number of stones.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Acquire, Ordering::Release};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use super::layer;
use super::packed::{Row, Rules};
use super::pages::zeroed_table;
use crate::budget::Meter;
use crate::files;
use crate::oracle::OnProgress;
use crate::sealed::Format;

const FORMAT: Format = Format { magic: b"cairnegt", version: 1 };
/// A margin is stored in a signed byte.
const MAX_LAYERS: usize = 128;
/// Layers with fewer positions are quicker to build than to read.
const SMALLEST_STORED: u64 = 100_000;
/// Smaller layers are built too soon for a progress bar to be read.
const SMALLEST_SHOWN: u64 = 2_000_000;
/// A half-written table that has lain this long is not another process's work in progress.
const ABANDONED: Duration = Duration::from_secs(3600);
/// How many entries can be built, or read from the cache, in the time of one search node.
const BUILT_PER_NODE: u64 = 24;
const READ_PER_NODE: u64 = 500;

pub struct Endgames {
    layers: [OnceLock<Vec<i8>>; MAX_LAYERS],
    /// Layers below this many stones are there.
    ready: AtomicUsize,
    growing: Mutex<()>,
    max_bytes: u64,
    folder: Option<PathBuf>,
    on_progress: OnProgress,
}

impl Endgames {
    pub fn new(max_bytes: u64, folder: Option<PathBuf>, on_progress: OnProgress) -> Self {
        let layers = std::array::from_fn(|_| OnceLock::new());
        Self {
            layers,
            ready: AtomicUsize::new(0),
            growing: Mutex::new(()),
            max_bytes,
            folder,
            on_progress,
        }
    }

    /// The future margin of the position at `index`, if its layer is there.
    #[inline]
    pub fn get<R: Row>(&self, rules: &Rules<R>, stones: usize, index: u64) -> Option<i32> {
        let layer = self.layers.get(stones)?.get()?;
        Some(layer[(index - rules.layer(stones).start) as usize].into())
    }

    /// Adds layers of up to `stones`, for as long as the tables cost less than the `nodes` that
    /// have been searched. That way a small question never waits for a large table.
    pub fn grow<R: Row>(&self, rules: &Rules<R>, stones: usize, nodes: u64, meter: &Meter) {
        let next = || -> Option<usize> {
            let next = self.ready.load(Acquire);
            let entries = (next <= stones && next < MAX_LAYERS).then(|| rules.layer(next).end)?;
            let earned = |per_node: u64| -> bool { entries <= SMALLEST_STORED + nodes * per_node };
            let is_stored = || -> bool { self.path(next).is_some_and(|path| path.exists()) };
            let pays = earned(BUILT_PER_NODE) || (earned(READ_PER_NODE) && is_stored());
            (pays && entries <= self.max_bytes).then_some(next)
        };
        if next().is_none() {
            return;
        }
        let _one_builder = self.growing.lock();
        while let Some(stones) = next() {
            let Some(layer) = self.read(rules, stones).or_else(|| self.build(rules, stones, meter))
            else {
                return;
            };
            self.layers[stones].get_or_init(|| layer);
            self.ready.store(stones + 1, Release);
        }
    }

    fn path(&self, stones: usize) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("v{}-{stones:03}-stones.bin", FORMAT.version)))
    }

    /// A layer from the cache, unless it is absent or damaged.
    fn read<R: Row>(&self, rules: &Rules<R>, stones: usize) -> Option<Vec<i8>> {
        let mut file = File::open(self.path(stones)?).ok()?;
        let (mut header, mut layer) =
            ([0; Format::HEADER_BYTES], zeroed_table(length(rules, stones)));
        let bytes = bytemuck::cast_slice_mut(&mut layer);
        file.read_exact(&mut header).and_then(|()| file.read_exact(bytes)).ok()?;
        (FORMAT.labelled_header(&self.label(stones), bytes) == header).then_some(layer)
    }

    /// Goes into the checksum, so that a table of other rules under this name is not believed.
    fn label(&self, stones: usize) -> String {
        let rules =
            self.folder.as_deref().and_then(|folder| folder.file_name()).unwrap_or_default();
        format!("{}/{stones}", rules.display())
    }

    fn build<R: Row>(&self, rules: &Rules<R>, stones: usize, meter: &Meter) -> Option<Vec<i8>> {
        let smaller: Vec<&[i8]> =
            self.layers.iter().map_while(OnceLock::get).map(Vec::as_slice).collect();
        let (task, total) =
            (format!("endgame table, {stones} stones"), length(rules, stones) as u64);
        let go_on = |done: u64| -> bool {
            if total >= SMALLEST_SHOWN {
                (self.on_progress)(&task, done, total);
            }
            !meter.is_late()
        };
        let layer = on_threads_of_its_own(|| layer::build(rules, &smaller, &go_on));
        go_on(total);
        if let (Some(layer), Some(folder), Some(path)) = (&layer, &self.folder, self.path(stones))
            && total >= SMALLEST_STORED
        {
            files::remove_partials(folder, ABANDONED);
            // Without a cache the next run builds the layer again, which is slower but right.
            let bytes = bytemuck::cast_slice(layer);
            let header = FORMAT.labelled_header(&self.label(stones), bytes);
            let _ = files::create_folder(folder)
                .and_then(|()| files::write_parts_atomically(&path, &[&header, bytes]));
        }
        layer
    }
}

fn length<R: Row>(rules: &Rules<R>, stones: usize) -> usize {
    (rules.layer(stones).end - rules.layer(stones).start) as usize
}

/// A pool thread that waits steals other work, which could then wait for the lock that it holds.
fn on_threads_of_its_own<T: Send>(work: impl FnOnce() -> Option<T> + Send) -> Option<T> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build().ok()?;
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join().ok()?)
}

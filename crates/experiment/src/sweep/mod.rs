//! Training over seeds and settings.

mod standing;
mod variants;

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use cairn_core::{Error, Game, Limits, Result, Stop, thread_pool};
use cairn_io::files;
use cairn_report::{Report, XAxis, check_free};
use cairn_run::{Log, MetricsRow};
use cairn_train::{Checkpoints, CpuClock, Setup};

pub use self::standing::{RunStanding, mean};
pub use self::variants::Variant;
use crate::trainer::Trainer;

/// The runs to make. Each gets `limits`, with its times counted over all calls.
pub struct Sweep<'a, G: Game> {
    pub trainer: &'a Trainer<G>,
    pub variants: &'a [Variant],
    pub seeds: u16,
    /// The runs that train at once, each on its share of the threads.
    pub jobs: usize,
    pub folder: &'a Path,
    pub limits: Limits,
}

/// Trains the entry at an index, within some limits.
type Train<'a, G> = &'a (dyn Fn(&Trainer<G>, usize, &Limits) -> Result<()> + Sync);

/// One run of a sweep.
pub struct Entry {
    pub name: String,
    pub setup: Setup,
}

impl<G: Game> Sweep<'_, G> {
    /// The folder that the user named or else the usual one, unless it holds something else.
    pub fn folder(game: &G, named: Option<PathBuf>) -> Result<PathBuf> {
        let usual = Path::new("runs").join(files::slug(&format!("sweep-{}", game.id())));
        let folder = named.unwrap_or(usual);
        check_free(&folder)?;
        Ok(folder)
    }

    /// Every run, checked before any begins. Each seed goes through all the settings in turn, so
    /// that a sweep that is cut short, or a machine that slows, treats them alike.
    pub fn plan(&self) -> Result<Vec<Entry>> {
        let first = self.trainer.config()?.seed;
        let mut entries = Vec::new();
        for seed in first..first + u64::from(self.seeds) {
            for variant in self.variants {
                let suffix = if seed == 1 { String::new() } else { format!("-seed-{seed}") };
                let folder = self.folder.join(variant.folder_name() + &suffix);
                let mut trainer = self.trainer.clone().dir(folder).seed(seed);
                trainer.overrides = variant.around(&trainer.overrides, &trainer.game().id())?;
                let setup = trainer.setup()?;
                let name = variant.name();
                let game = trainer.game();
                setup.config.check_size(game).map_err(|error| error.within(&name))?;
                entries.push(Entry { name, setup });
            }
        }
        self.check_effects(&entries)?;
        Ok(entries)
    }

    /// Trains each run that has work left, in order. A failure stops the others.
    pub fn run(&self, entries: &[Entry], train: Train<'_, G>) -> Result<()> {
        // The first run would otherwise pay for the test positions of them all.
        if let (Some(first), Some(_)) = (entries.first(), self.limits.cpu)
            && self.remaining(first)?.is_some()
        {
            self.trainer.warm_up(&first.setup, &self.limits)?;
        }
        let jobs = self.jobs.min(entries.len());
        let (next, failed) = (AtomicUsize::new(0), Stop::new());
        let job = |trainer: &Trainer<G>| -> Result<()> {
            while !failed.is_raised() {
                let index = next.fetch_add(1, Relaxed);
                let Some(entry) = entries.get(index) else { break };
                if let Some(limits) = self.remaining(entry)? {
                    train(trainer, index, &limits.until(&failed))
                        .map_err(|error| error.within(entry.setup.folder.display()))?;
                }
            }
            Ok(())
        };
        if jobs <= 1 {
            return job(self.trainer);
        }

        let mut trainer = self.trainer.clone();
        trainer.cpu_clock = CpuClock::Pool;
        let threads = (rayon::current_num_threads() / jobs).max(1);
        let on_own_pool = || -> Result<()> {
            let outcome = thread_pool(threads).and_then(|pool| pool.install(|| job(&trainer)));
            outcome.inspect_err(|_| failed.raise())
        };
        thread::scope(|scope| {
            let running: Vec<_> = (0..jobs).map(|_| scope.spawn(on_own_pool)).collect();
            for job in running {
                job.join().unwrap_or_else(|panic| resume_unwind(panic))?;
            }
            Ok(())
        })
    }

    /// How each run that has begun stands.
    pub fn standings(&self, entries: &[Entry]) -> Result<Vec<RunStanding>> {
        let mut standings = Vec::new();
        for Entry { name, setup } in entries {
            standings.extend(RunStanding::read(
                name.clone(),
                setup.config.seed,
                setup.folder.clone(),
            )?);
        }
        Ok(standings)
    }

    /// Writes the page that compares the runs, if there are any, and returns its path.
    pub fn report(&self, standings: &[RunStanding]) -> Result<Option<PathBuf>> {
        if standings.is_empty() {
            return Ok(None);
        }
        let report = Report::new(standings.iter().map(|run| &run.folder))
            .labels(standings.iter().map(|run| &run.settings))
            .x(if self.limits.cpu.is_some() { XAxis::Cpu } else { XAxis::Seconds });
        report.write(self.folder).map(Some)
    }

    /// Refuses to vary a setting that no run would notice.
    fn check_effects(&self, entries: &[Entry]) -> Result<()> {
        let game = self.trainer.game();
        for key in self.variants.iter().flat_map(Variant::keys).collect::<BTreeSet<String>>() {
            let mut reasons = Vec::new();
            for (variant, entry) in self.variants.iter().zip(entries) {
                if variant.keys().contains(&key) {
                    reasons.push(entry.setup.config.why_inert(game, &key));
                }
            }
            if let Some(Some(reason)) = reasons.first()
                && !reasons.contains(&None)
            {
                return Err(Error::input(format!(
                    "{key} has no effect, since {reason}, so its values would give equal runs"
                )));
            }
        }
        Ok(())
    }

    /// What is left for a run to do, if anything.
    fn remaining(&self, Entry { setup, .. }: &Entry) -> Result<Option<Limits>> {
        let committed = Checkpoints::open(&setup.folder).last();
        let mut metrics = MetricsRow::read(&setup.folder)?;
        metrics.retain(|row| Some(row.iteration) <= committed);
        if self.limits.is_stopped() || self.is_finished(&metrics) {
            return Ok(None);
        }
        let less = |limit: Option<Duration>, seconds: f64| -> Option<Duration> {
            Some(limit?.saturating_sub(Duration::try_from_secs_f64(seconds).unwrap_or_default()))
        };
        let mut limits = self.limits.clone();
        limits.time = less(limits.time, metrics.last().map_or(0.0, |row| row.seconds));
        limits.cpu = less(limits.cpu, cpu_seconds(&metrics));
        Ok(Some(limits))
    }

    /// A run ends at the iteration nearest its time, which may fall a little short of it.
    fn is_finished(&self, metrics: &[MetricsRow]) -> bool {
        let Some(last) = metrics.last() else { return false };
        let mut evaluation: f64 = 0.0;
        for row in &metrics[1..] {
            evaluation = evaluation.max(row.evaluation_seconds);
        }
        let slack = last.selfplay_seconds + last.training_seconds + evaluation;
        let spent = cpu_seconds(metrics);
        let cpu_slack = last.cpu_seconds.unwrap_or(0.0).max(slack * spent / last.seconds.max(1e-3));
        self.limits.iterations.is_some_and(|total| last.iteration >= total)
            || self.limits.time.is_some_and(|time| last.seconds + slack >= time.as_secs_f64())
            || self.limits.cpu.is_some_and(|cpu| spent + cpu_slack >= cpu.as_secs_f64())
    }
}

fn cpu_seconds(metrics: &[MetricsRow]) -> f64 {
    metrics.iter().filter_map(|row| row.cpu_seconds).sum()
}

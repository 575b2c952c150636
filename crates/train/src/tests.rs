use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::{ErrorKind, Game, Limits, Move, Progress, Result};
use cairn_games::{Board, Kalah};
use cairn_io::files::{self, faults};
use cairn_net::{Model, NEWEST_MODEL};
use cairn_run::{
    AccuracyRow, ArenaRow, Config, FAILURE, Log, MetricsRow, Observation, Observer, Overrides,
};
use cairn_testkit::{kalah, other_rules_as_kalah};

use crate::cpu::CpuClock;
use crate::event::Event;
use crate::executor::Local;
use crate::learner::Device;
use crate::setup::Setup;
use crate::training::Training;

const TINY: &str = "net.width = 8\nselfplay.games = 6\nsearch.simulations = 4\ntrain.batch = 32";

/// Logs a row of each kind for every other model.
struct Counter;

impl Observer for Counter {
    fn is_due(&self, iteration: u64) -> bool {
        iteration.is_multiple_of(2)
    }

    fn observe(&mut self, model: &Model, _: &Limits) -> Result<Observation> {
        let mut arena = ArenaRow::default();
        arena.iteration = model.iteration;
        arena.wins = crc32fast::hash(&model.to_bytes()).into();
        let mut accuracy = AccuracyRow::default();
        accuracy.iteration = model.iteration;
        Ok(Observation { arena: vec![arena], accuracy: vec![accuracy] })
    }
}

fn setup(folder: &Path) -> Setup {
    let config = Overrides::from_toml(TINY, "")
        .unwrap()
        .apply(&Config::general("kalah:2x2".into()))
        .unwrap();
    Setup { folder: folder.to_owned(), config, parent: None, notices: Vec::new() }
}

fn training<'a, G: Game>(game: &'a G, setup: &'a Setup, iterations: u64) -> Training<'a, G> {
    Training {
        game,
        setup,
        executor: &Local,
        device: Device::Cpu,
        cpu_clock: CpuClock::Process,
        memory_bytes: 1 << 26,
        progress: Progress::default(),
        limits: Limits::iterations(iterations),
    }
}

/// Adds each iteration that it ends to `ended`.
fn train(setup: &Setup, iterations: u64, ended: &mut Vec<u64>) -> Result<Option<u64>> {
    let reached =
        training(&kalah("kalah:2x2"), setup, iterations).run(&mut Counter, &mut |event| {
            if let Event::Iteration(iteration) = event {
                ended.push(iteration.metrics.iteration);
            }
        })?;
    Ok(reached.iteration)
}

/// The model and the logs, without what measures the machine.
fn outcome(folder: &Path) -> (Vec<u8>, String) {
    let metrics = MetricsRow::read(folder).unwrap();
    let metrics: Vec<_> =
        metrics.iter().map(|row| (row.iteration, row.samples, row.buffer, row.loss)).collect();
    let logs = format!(
        "{metrics:?}{:?}{:?}",
        ArenaRow::read(folder).unwrap(),
        AccuracyRow::read(folder).unwrap()
    );
    (std::fs::read(folder.join(NEWEST_MODEL)).unwrap(), logs)
}

#[test]
fn every_write_fails_in_turn_and_no_checkpoint_is_lost() {
    let root = tempfile::tempdir().unwrap();
    let whole = root.path().join("whole");
    train(&setup(&whole), 3, &mut Vec::new()).unwrap();
    // From nothing, and again from a checkpoint, since resuming has writes of its own.
    for resumed_after in [None, Some(2)] {
        let mut failures = 0;
        loop {
            let folder = root.path().join(format!("{resumed_after:?}-{failures}"));
            let mut ended = Vec::new();
            if let Some(iteration) = resumed_after {
                train(&setup(&folder), iteration, &mut ended).unwrap();
            }
            faults::fail_after(Some(failures));
            let Err(error) = train(&setup(&folder), 3, &mut ended) else {
                break;
            };
            assert!(
                error.to_string().starts_with("cannot write") && !error.is_bad_input(),
                "{error}"
            );
            // The first iteration of a run is saved at once, and the last of a call at its end.
            if !ended.is_empty() {
                assert!(
                    Model::load(folder.join(NEWEST_MODEL)).unwrap().iteration
                        >= resumed_after.unwrap_or(0)
                );
            }
            ended.clear();
            train(&setup(&folder), 3, &mut ended).unwrap();
            assert!(outcome(&folder) == outcome(&whole), "{error}");
            assert!(ended.iter().all(|&done| Some(done) > resumed_after), "{error}: {ended:?}");
            failures += 1;
        }
        faults::fail_after(None);
        assert!(failures > 20, "{failures}");
    }
}

#[test]
fn retention_bounds_the_folder_and_the_buffer_stays_full() {
    let folder = tempfile::tempdir().unwrap();
    let mut setup = setup(folder.path());
    setup.config.train.buffer = 100;
    setup.config.evaluation.models = 5;
    train(&setup, 120, &mut Vec::new()).unwrap();
    let names = files::names_in(&folder.path().join("checkpoints"));
    let count = |kind: &str| names.iter().filter(|name| name.starts_with(kind)).count();
    assert!((count("state"), count("model")) == (2, 5) && count("samples") < 20, "{names:?}");
    for row in &MetricsRow::read(folder.path()).unwrap()[80..] {
        assert!(
            (100..160).contains(&row.buffer)
                && row.memory_mb > Some(0.0)
                && row.cpu_seconds.is_some()
        );
    }
}

/// Kalah that panics when its fuse of moves has burnt down.
#[derive(Clone)]
struct Fused(Kalah, Arc<AtomicI64>);

impl Game for Fused {
    type State = Board;

    fn play(&self, board: &Board, mv: Move) -> Board {
        assert!(self.1.fetch_sub(1, Relaxed) != 0, "the fuse");
        self.0.play(board, mv)
    }
    fn encode(&self, board: &Board, cells: &mut [i16]) {
        self.0.encode(board, cells);
    }
    other_rules_as_kalah!();
}

#[test]
fn a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_model() {
    let folder = tempfile::tempdir().unwrap();
    let mut setup = setup(folder.path());
    let mut parent = setup.first_model(&kalah("kalah:2x2")).unwrap();
    parent
        .weights
        .iter_mut()
        .flat_map(|matrix| &mut matrix.values)
        .for_each(|value| *value *= 1e15);
    setup.parent = Some(parent.clone());
    let error = train(&setup, 5, &mut Vec::new()).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Diverged && error.to_string().contains("iteration 1"),
        "{error}"
    );
    assert_eq!(Model::load(folder.path()).unwrap(), parent);
    assert!(
        std::fs::read_to_string(folder.path().join(FAILURE)).unwrap().contains(&error.to_string())
    );
}

#[test]
fn a_workers_panic_stops_the_run_with_its_reason_and_the_run_resumes() {
    let fuse = Arc::new(AtomicI64::new(-1));
    let game = Fused(kalah("kalah:2x2"), Arc::clone(&fuse));
    let root = tempfile::tempdir().unwrap();
    let [whole, broken] = ["whole", "broken"].map(|name| setup(&root.path().join(name)));
    train(&whole, 3, &mut Vec::new()).unwrap();
    let light = &mut |event: Event<'_>| {
        if matches!(event, Event::Iteration(log) if log.metrics.iteration == 1) {
            fuse.store(20, Relaxed);
        }
    };
    let error = training(&game, &broken, 3).run(&mut Counter, light).unwrap_err();
    assert!(
        error.to_string().contains("the fuse") && broken.folder.join(FAILURE).exists(),
        "{error}"
    );
    assert_eq!(train(&broken, 3, &mut Vec::new()).unwrap(), Some(3));
    assert!(
        outcome(&broken.folder) == outcome(&whole.folder) && !broken.folder.join(FAILURE).exists()
    );
}

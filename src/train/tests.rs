use std::path::Path;
use std::sync::atomic::AtomicI64;

use super::*;
use crate::files::faults;
use crate::game::Move;
use crate::games::{Board, Kalah};
use crate::player::NEWEST_MODEL;
use crate::run::{FAILURE, Log, Overrides};
use crate::testing::kalah;

const TINY: &str = "net.width = 8\nselfplay.games = 6\nsearch.simulations = 4\ntrain.batch = 32\n\
    evaluation.opponents = [\"random\"]\nevaluation.pairs = 2\nevaluation.positions = 10";
const RESOURCES: &Resources =
    &Resources { memory_bytes: 1 << 24, cache: None, on_progress: |_, _, _| {} };

static MACHINES: Machines = Machines { cluster: None, device: Device::Cpu };

fn training<'a, G: Game>(kit: &'a Kit<G>, folder: &'a Path, iterations: u64) -> Training<'a, G> {
    let settings =
        Overrides::from_toml(TINY, "").unwrap().apply(&Settings::defaults(kit).unwrap()).unwrap();
    let (iterations, stop) = (Some(iterations), Arc::default());
    Training {
        kit,
        resources: RESOURCES,
        machines: &MACHINES,
        folder: folder.to_owned(),
        settings,
        parent: None,
        time: None,
        iterations,
        stop,
    }
}

/// Trains with no charts, and adds each iteration that it commits to `commits`.
fn train_quietly<G: Game>(training: &Training<'_, G>, commits: &mut Vec<u64>) -> Result<()> {
    let folder = RunFolder::lock(&training.folder)?;
    let model = Model::untrained(&training.kit.game, &training.settings.net, 1)?;
    let mut trainer =
        Trainer::open(training, &folder, model, Examiner::new(training)?, &mut |_| {})?;
    while trainer.committed() < training.iterations {
        commits.push(trainer.iterate(|_| false)?.unwrap().0.metrics.iteration);
    }
    Ok(())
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
fn every_write_of_a_checkpoint_fails_in_turn_and_nothing_is_lost() {
    let (kit, root) = (kalah("kalah:2x2"), tempfile::tempdir().unwrap());
    let whole = root.path().join("whole");
    train_quietly(&training(&kit, &whole, 3), &mut Vec::new()).unwrap();
    // From nothing, and again from a checkpoint, since resuming has writes of its own.
    for resumed_after in [None, Some(1)] {
        let mut failures = 0;
        loop {
            let folder = root.path().join(format!("{resumed_after:?}-{failures}"));
            let mut commits = Vec::new();
            if let Some(iteration) = resumed_after {
                train_quietly(&training(&kit, &folder, iteration), &mut commits).unwrap();
            }
            faults::fail_after(Some(failures));
            let Err(error) = train_quietly(&training(&kit, &folder, 3), &mut commits) else {
                break;
            };
            assert!(
                error.to_string().starts_with("cannot write") && !error.is_bad_input(),
                "{error}"
            );
            if let Some(&last) = commits.last() {
                assert!(Model::load(&folder.join(NEWEST_MODEL)).unwrap().iteration >= last);
            }
            train_quietly(&training(&kit, &folder, 3), &mut commits).unwrap();
            assert!(outcome(&folder) == outcome(&whole), "{error}");
            assert!(commits.is_sorted_by(|a, b| a < b), "{error}: {commits:?}");
            failures += 1;
        }
        faults::fail_after(None);
        assert!(failures > 35, "{failures}");
    }
}

#[test]
fn retention_bounds_the_folder_and_the_buffer_stays_full() {
    let (kit, folder) = (kalah("kalah:2x2"), tempfile::tempdir().unwrap());
    let mut training = training(&kit, folder.path(), 120);
    (training.settings.train.buffer, training.settings.evaluation.models) = (100, 5);
    train_quietly(&training, &mut Vec::new()).unwrap();
    let names = crate::files::names_in(&folder.path().join("checkpoints"));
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

#[test]
fn a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_model() {
    let (kit, folder) = (kalah("kalah:2x2"), tempfile::tempdir().unwrap());
    let mut training = training(&kit, folder.path(), 5);
    let mut parent = Model::untrained(&kit.game, &training.settings.net, 1).unwrap();
    parent
        .weights
        .iter_mut()
        .flat_map(|matrix| &mut matrix.values)
        .for_each(|value| *value *= 1e15);
    training.parent = Some(parent.clone());
    let error = training.run(&mut |_| {}).unwrap_err().to_string();
    assert!(error.contains("stopped being finite in iteration 1"), "{error}");
    assert_eq!(Model::load(&folder.path().join(NEWEST_MODEL)).unwrap(), parent);
    for file in [FAILURE, "report.html"] {
        assert!(std::fs::read_to_string(folder.path().join(file)).unwrap().contains(&error));
    }
}

/// Kalah that panics when its fuse of moves has burnt down.
#[derive(Clone)]
struct Fused(Kalah, Arc<AtomicI64>);

impl Game for Fused {
    type State = Board;

    fn play(&self, board: &Board, mv: Move) -> Board {
        assert!(self.1.fetch_sub(1, Ordering::Relaxed) != 0, "the fuse");
        self.0.play(board, mv)
    }
    fn encode(&self, board: &Board, cells: &mut [i16]) {
        self.0.encode(board, cells);
    }
    crate::testing::other_rules_as_kalah!();
}

#[test]
fn a_workers_panic_stops_the_run_with_its_reason_and_the_run_resumes() {
    let (fuse, root) = (Arc::new(AtomicI64::new(-1)), tempfile::tempdir().unwrap());
    let kit = Kit::searching(Fused(kalah("kalah:2x2").game, Arc::clone(&fuse)), RESOURCES);
    let [whole, broken] = ["whole", "broken"].map(|name| root.path().join(name));
    train_quietly(&training(&kit, &whole, 3), &mut Vec::new()).unwrap();
    let light = &mut |event: Event<'_>| {
        if matches!(event, Event::Committed(log) if log.metrics.iteration == 1) {
            fuse.store(20, Ordering::Relaxed);
        }
    };
    let error = training(&kit, &broken, 3).run(light).unwrap_err();
    assert!(error.to_string().contains("the fuse") && broken.join(FAILURE).exists(), "{error}");
    assert_eq!(training(&kit, &broken, 3).run(&mut |_| {}).unwrap(), Some(3));
    assert!(outcome(&broken) == outcome(&whole) && !broken.join(FAILURE).exists());
}

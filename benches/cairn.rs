//! Moves, inference, search and a training step, on one thread and with each game's own settings.

use std::ops::ControlFlow;

use cairn::game::Game;
use cairn::games::{Kalah, Nim};
use cairn::{Device, Limits, Model, Position, Trainer};
use cairn_core::{Openings, perft};
use cairn_net::Kernel;
use cairn_run::{Config, Overrides};
use cairn_search::Batch;
use cairn_train::{Learner, ReplayBuffer, Round, SelfPlay};
use divan::Bencher;
use divan::counter::ItemsCount;

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    divan::main();
}

trait Subject: Game {
    fn usual() -> Self;
}

impl Subject for Kalah {
    fn usual() -> Self {
        "kalah:6x4".parse().unwrap()
    }
}

impl Subject for Nim {
    fn usual() -> Self {
        "nim:1,3,5,7,9,11,13".parse().unwrap()
    }
}

/// The settings and the model that a run begins with, for 64 games an iteration.
fn untrained<G: Game>(game: &G) -> (Config, Model) {
    let folder = tempfile::tempdir().unwrap();
    let trainer = Trainer::new(game).dir(folder.path()).set("selfplay.games", 64);
    let trainer = trainer.set("evaluation.pairs", 0).set("evaluation.positions", 0);
    trainer.run(&Limits::iterations(0), |_| ControlFlow::Continue(())).unwrap();
    let stored = Overrides::from_file(&folder.path().join("config.toml")).unwrap();
    (Config::from_stored(&stored).unwrap(), Model::load(folder.path()).unwrap())
}

fn self_play<G: Game>(game: &G, model: &Model, config: &Config) -> SelfPlay<G> {
    SelfPlay::new(game, Round { model, config, iteration: 1 }).unwrap()
}

#[divan::bench(types = [Kalah, Nim], max_time = 2)]
fn moves<G: Subject>(bencher: Bencher<'_, '_>) {
    let start = Position::start(&G::usual());
    let depth = (1..).find(|&depth| perft(&start, depth) > 50_000).unwrap();
    bencher.counter(ItemsCount::new(perft(&start, depth))).bench_local(|| perft(&start, depth));
}

#[divan::bench(types = [Kalah, Nim], args = [1, 24], min_time = 1)]
fn inference<G: Subject>(bencher: Bencher<'_, '_>, size: usize) {
    let game = G::usual();
    let kernel = Kernel::new(&untrained(&game).1, &game).unwrap();
    let mut evaluator = kernel.evaluator();
    let mut batch = Batch::new(&game);
    Openings::new(&game, 6, 0).take(size).for_each(|opening| batch.push(&game, opening.state()));
    bencher.counter(ItemsCount::new(size)).bench_local(|| batch.evaluate(&mut evaluator));
}

#[divan::bench(types = [Kalah, Nim], max_time = 2)]
fn search<G: Subject>(bencher: Bencher<'_, '_>) {
    let game = G::usual();
    let (config, model) = untrained(&game);
    let selfplay = self_play(&game, &model, &config);
    let play = || selfplay.run(&Limits::NONE).unwrap();
    bencher.counter(ItemsCount::new(play().stats.simulations)).bench_local(play);
}

#[divan::bench(types = [Kalah, Nim], max_time = 2)]
fn training_step<G: Subject>(bencher: Bencher<'_, '_>) {
    let game = G::usual();
    let (config, model) = untrained(&game);
    let samples = self_play(&game, &model, &config).run(&Limits::NONE).unwrap().samples;
    let mut buffer = ReplayBuffer::default();
    buffer.push(samples, usize::MAX);
    let state = model.weights.into();
    let mut learner =
        Learner::new(&model.architecture, &game.layout(), &config, state, Device::Cpu).unwrap();
    bencher
        .counter(ItemsCount::new(config.train.batch))
        .bench_local(|| buffer.train_step(&mut learner, 0));
}

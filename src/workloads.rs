//! The pieces of work that `benches/` times. Not part of the stable interface.

use std::sync::atomic::AtomicBool;

use crate::evaluator::Batch;
use crate::game::{Game, History, perft};
use crate::games::{Kit, Visitor, visit};
use crate::net::{Device, Kernel, Learner, Model};
use crate::oracle::Resources;
use crate::replay::ReplayBuffer;
use crate::run::Settings;
use crate::selfplay::{SelfPlay, SelfPlaySettings};
use crate::{Result, arena::Openings};

/// Times a piece of work, given its name and the number of items that one call handles.
pub type Timer<'a> = &'a mut dyn FnMut(&str, u64, &mut dyn FnMut());

/// Hands `timer` moves, inference, search and a training step, at a game's default settings.
///
/// # Errors
/// If `id` names no game.
pub fn time_all(id: &str, timer: Timer<'_>) -> Result<()> {
    visit(id, &Resources::default(), Workloads(timer))
}

struct Workloads<'a>(Timer<'a>);

impl Visitor for Workloads<'_> {
    type Output = ();

    fn visit<G: Game>(self, kit: Kit<G>) -> Result<()> {
        let kit = &kit;
        let (Self(timer), game, settings) = (self, &kit.game, Settings::defaults(kit)?);
        let start = History::from_start(game);
        let depth = (1..12).find(|&depth| perft(&start, depth) > 50_000).unwrap_or(12);
        timer("moves", perft(&start, depth), &mut || {
            _ = std::hint::black_box(perft(&start, depth))
        });

        let model = Model::untrained(game, &settings.net, settings.seed)?;
        let kernel = Kernel::new(&model, game)?;
        for size in [1, 24] {
            let (mut batch, mut evaluator) = (Batch::new(game), kernel.evaluator());
            Openings::new(game, 6, 0)
                .take(size)
                .for_each(|opening| batch.push(game, opening.state()));
            timer(&format!("inference/{size}"), size as u64, &mut || {
                batch.evaluate(&mut evaluator)
            });
        }

        let games = SelfPlaySettings { games: 64, ..settings.selfplay };
        let selfplay = SelfPlay {
            game,
            kernel: &kernel,
            search: settings.search,
            settings: games,
            seed: 0,
            iteration: 1,
        };
        let play = || selfplay.run(&AtomicBool::new(false)).expect("nothing stops it");
        let (samples, tally) = play();
        timer("search", tally.simulations, &mut || drop(play()));

        let mut buffer = ReplayBuffer::default();
        buffer.push(samples, usize::MAX);
        let mut learner = Learner::new(
            &model.architecture,
            &game.layout(),
            settings.train,
            model.weights.into(),
            Device::Cpu,
        )?;
        timer("training step", settings.train.batch as u64, &mut || {
            _ = buffer.teach(&mut learner, 0)
        });
        Ok(())
    }
}

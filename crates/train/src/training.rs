//! The loop: self-play, training, observation, checkpoint.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use cairn_core::{Error, Game, Limits, Result, Stopwatch};
use cairn_run::Observer;

use crate::cpu::CpuClock;
use crate::event::Event;
use crate::executor::Executor;
use crate::folder::RunFolder;
use crate::learner::Device;
use crate::setup::Setup;
use crate::state::{Parts, RunState};

/// A run that is about to begin or to go on.
pub struct Training<'a, G: Game> {
    pub game: &'a G,
    pub setup: &'a Setup,
    pub executor: &'a dyn Executor<G>,
    pub device: Device,
    pub cpu_clock: CpuClock,
    /// A stop abandons the iteration under way, which a resumed run repeats exactly.
    pub limits: Limits,
}

impl<G: Game> Training<'_, G> {
    /// Trains up to a limit or a stop. Returns the last committed iteration.
    pub fn run(
        &self,
        observer: &mut dyn Observer,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<Option<u64>> {
        let started = Stopwatch::start();
        // Everything that can be refused is refused before the folder is touched.
        let model = self.setup.first_model(self.game)?;
        let folder = RunFolder::lock(&self.setup.folder)?;

        self.setup.notices.iter().for_each(|notice| tell(Event::Notice(notice)));
        if self.executor.is_remote() && self.setup.config.train.lag == 0 {
            tell(Event::Notice(
                "Workers wait while the learner trains; train.lag=1 keeps them busy.",
            ));
        }
        let parts = Parts {
            game: self.game,
            config: &self.setup.config,
            executor: self.executor,
            folder: &folder,
            device: self.device,
            cpu_clock: self.cpu_clock,
            limits: self.limits.clone(),
        };
        let mut run = RunState::open(parts, model, &mut |text| tell(Event::Notice(&text)))?;
        if let Some(iteration) = run.archive.committed() {
            tell(Event::Resumed(iteration));
        }

        folder.record(None);
        let train = AssertUnwindSafe(|| self.train(&mut run, observer, started, tell));
        let outcome =
            catch_unwind(train).unwrap_or_else(|panic| Err(Error::of_panic(panic.as_ref())));
        // Whatever ended the call, its last whole iteration is worth keeping.
        let outcome = outcome.and(run.archive.commit());
        folder.record(outcome.as_ref().err());
        outcome.map(|()| run.archive.committed())
    }

    fn train(
        &self,
        run: &mut RunState<'_, G>,
        observer: &mut dyn Observer,
        started: Stopwatch,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<()> {
        let Limits { time, iterations, .. } = self.limits;
        let mut last_iteration = Duration::ZERO;
        let mut last_observation = Duration::ZERO;
        for number in
            run.archive.committed().map_or(0, |last| last + 1)..=iterations.unwrap_or(u64::MAX)
        {
            let began = Stopwatch::start();
            let Some(mut iteration) = run.advance(number)? else { break };

            let state = run.sound_state(&iteration.metrics)?;
            // The call ends at the iteration that comes nearest to its time.
            let ahead = last_iteration.max(began.elapsed()) / 2 + last_observation;
            let is_last = iterations == Some(number)
                || time.is_some_and(|time| started.elapsed() + ahead >= time);
            let is_observed = is_last || observer.is_due(number);
            let mut observation = Duration::ZERO;
            if is_observed {
                let Some(time) = run.observe(observer, &mut iteration)? else { break };
                observation = time;
                // The first observation also solves the test positions.
                last_observation = if number > 0 { time } else { Duration::ZERO };
            }

            run.record(&mut iteration, state, is_observed)?;
            last_iteration = began.elapsed().saturating_sub(observation);
            tell(Event::Iteration(&iteration));
            if is_last {
                break;
            }
        }
        Ok(())
    }
}

//! The loop: self-play, training, observation, checkpoint.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use cairn_core::{Error, Game, Limits, Progress, Result, Stopwatch};
use cairn_run::Observer;
use cairn_walk::every_opening;

use crate::allowance::Allowance;
use crate::cpu::CpuClock;
use crate::event::Event;
use crate::executor::Executor;
use crate::folder::RunFolder;
use crate::induction::HeapRules;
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
    /// For the adversary's walks.
    pub memory_bytes: u64,
    pub progress: Progress,
    /// A stop abandons the iteration under way, which a resumed run repeats exactly.
    pub limits: Limits,
}

/// Where a call left its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reached {
    /// The last committed iteration.
    pub iteration: Option<u64>,
    /// Whether the adversary found nothing against that iteration's model.
    pub is_unbeatable: bool,
}

impl<G: Game> Training<'_, G> {
    /// Trains up to a limit or a stop, or until its adversary finds nothing.
    pub fn run(
        &self,
        observer: &mut dyn Observer,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<Reached> {
        let allowance = Allowance::start(&self.limits, self.cpu_clock);
        // Everything that can be refused is refused before the folder is touched.
        let model = self.setup.first_model(self.game)?;
        every_opening(self.game, self.setup.config.adversary.openings)?;
        let is_induction = self.setup.config.learns_by_induction();
        let heap_rules = is_induction.then(|| HeapRules::read(self.game)).transpose()?;
        let folder = RunFolder::lock(&self.setup.folder)?;

        self.setup.notices.iter().for_each(|notice| tell(Event::Notice(notice)));
        if self.executor.is_remote() && is_induction {
            tell(Event::Notice("Induction runs on one core here, so workers get no jobs."));
        } else if self.executor.is_remote() && self.setup.config.train.lag == 0 {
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
            memory_bytes: self.memory_bytes,
            progress: &self.progress,
            limits: self.limits.clone(),
            allowance: &allowance,
            heap_rules,
        };
        let mut run = RunState::open(parts, model, &mut |text| tell(Event::Notice(&text)))?;
        if let Some(iteration) = run.archive.committed() {
            tell(Event::Resumed(iteration));
        }

        folder.record(None);
        let train = AssertUnwindSafe(|| self.train(&mut run, observer, &allowance, tell));
        let outcome =
            catch_unwind(train).unwrap_or_else(|panic| Err(Error::of_panic(panic.as_ref())));
        // Whatever ended the call, its last whole iteration is worth keeping.
        let outcome = outcome.and(run.archive.commit());
        folder.record(outcome.as_ref().err());
        outcome?;
        Ok(Reached { iteration: run.archive.committed(), is_unbeatable: run.is_unbeatable() })
    }

    fn train(
        &self,
        run: &mut RunState<'_, G>,
        observer: &mut dyn Observer,
        allowance: &Allowance,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<()> {
        let iterations = self.limits.iterations;
        let mut last_iteration = Duration::ZERO;
        let (mut last_observation, mut observing) = (Duration::ZERO, Duration::ZERO);
        let first = run.archive.committed().map_or(0, |last| last + 1);
        for number in first..=iterations.unwrap_or(u64::MAX) {
            if run.is_unbeatable() {
                break;
            }
            let began = Stopwatch::start();
            let notify = &mut |text: String| tell(Event::Notice(&text));
            let mut advanced = run.advance(number, notify)?;
            while advanced.is_none() && !self.limits.is_stopped() && allowance.has_cpu_left() {
                advanced = run.advance(number, notify)?;
            }
            let Some(mut iteration) = advanced else { break };

            let state = run.sound_state(&iteration.metrics)?;
            // The call ends at the iteration that comes nearest to its time. A round of the
            // adversary says nothing of the next iteration, and heeds the time itself.
            let own = if iteration.adversary.is_some() { Duration::ZERO } else { began.elapsed() };
            let ahead = last_iteration.max(own) / 2 + last_observation;
            let is_last = iterations == Some(number)
                || run.is_unbeatable()
                || allowance.left().is_some_and(|left| left <= ahead);
            let allowed = allowance.for_observation(observing, is_last);
            let is_observed =
                is_last || (observer.is_due(number) && allowed != Some(Duration::ZERO));
            let mut observation = Duration::ZERO;
            if is_observed {
                // The certificate is kept even if a stop cuts its evaluation short.
                match run.observe(observer, &mut iteration, allowed)? {
                    Some(time) => observation = time,
                    None if run.is_unbeatable() => {}
                    None => break,
                }
                observing += observation;
                if allowed.is_some_and(|allowed| observation >= allowed) {
                    let notice =
                        format!("There was no time to finish evaluating iteration {number}.");
                    tell(Event::Notice(&notice));
                } else if number > 0 {
                    // The first observation also solves the test positions.
                    last_observation = observation;
                }
            }

            run.record(&mut iteration, state, is_observed)?;
            if iteration.adversary.is_none() {
                last_iteration = began.elapsed().saturating_sub(observation);
            }
            tell(Event::Iteration(&iteration));
            if is_last || allowance.is_spent() {
                break;
            }
        }
        Ok(())
    }
}

//! Training, with evaluation and charts looking on.

use std::fmt::Display;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cairn_core::{ErrorKind, Game, Limits, Result, Stop, on_pool, require};
use cairn_eval::{Player, RunObserver, Spec, load_player};
use cairn_models::load_model;
use cairn_run::{Config, Observer, Overrides};
use cairn_solve::{Solver, SolverConfig};
use cairn_train::{CpuClock, Device, Event, Executor, Local, Setup, Training};
use serde::Serialize;

use crate::charts::Charts;
use crate::presets::{method, preset};

/// What the solver may use beside a learner, which needs memory too.
const SOLVER_BYTES: u64 = 400_000_000;
/// What the adversary may use, unless the user says.
const ADVERSARY_BYTES: u64 = 3_600_000_000;

/// Trains a model by self-play, in a run folder. The same call again resumes the run.
#[derive(Clone)]
#[must_use]
pub struct Trainer<G: Game> {
    pub(crate) solver: Solver<G>,
    /// A game's own defaults, which a resumed run's settings come before.
    defaults: Overrides,
    pub(crate) overrides: Overrides,
    executor: Arc<dyn Executor<G>>,
    pub(crate) device: Device,
    pub(crate) cpu_clock: CpuClock,
    pub(crate) folder: Option<PathBuf>,
    memory_bytes: Option<u64>,
    adversary_follows: bool,
}

/// Where a call to [`Trainer::run`] left its run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The game's id.
    pub game: String,
    /// The run's folder, which `Model::load` takes.
    #[serde(serialize_with = "lossy")]
    pub folder: PathBuf,
    /// The last iteration that is saved, unless it stopped before the first.
    pub iteration: Option<u64>,
    /// Whether a [`Stop`] or the callback ended it.
    pub interrupted: bool,
    /// Whether the run has an adversary, and no defence beats the saved network.
    pub unbeatable: bool,
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

impl<G: Game> Trainer<G> {
    /// A trainer with the settings that suit `game`.
    pub fn new(game: &G) -> Self {
        Self::with_solver(&Solver::with_config(game, SolverConfig::with_memory(SOLVER_BYTES)))
    }

    /// Like [`new`](Self::new), for the solver's game. It measures the run, and never teaches it.
    pub fn with_solver(solver: &Solver<G>) -> Self {
        Self {
            solver: solver.clone(),
            defaults: Overrides::default(),
            overrides: Overrides::default(),
            executor: Arc::new(Local),
            device: Device::default(),
            cpu_clock: CpuClock::Process,
            folder: None,
            memory_bytes: None,
            adversary_follows: false,
        }
    }

    /// The run's folder. Without one, it is named after the game and the seed, in `runs/`.
    pub fn dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Changes one of the settings in `docs/settings.md`. [`run`](Self::run) refuses a bad one.
    pub fn set(mut self, key: &str, value: impl Display) -> Self {
        self.overrides.push(key, &value.to_string(), "the settings");
        self
    }

    /// Trains by a named method: `default`, `alphazero` or `alphazero-tuned`. What is
    /// [`set`](Self::set) still holds.
    pub fn preset(self, name: &str) -> Result<Self> {
        let mut overrides = method(name)?;
        overrides.extend(&self.overrides);
        Ok(Self { overrides, ..self })
    }

    /// Begins a new run from a model file, a run folder or `builtin`, which settings may enlarge.
    pub fn start_from(mut self, model: &str) -> Self {
        self.overrides.push_value("initial_model", model.into(), "the model to start from");
        self
    }

    /// Trains until no defence beats the network alone: from the start, and after every opening of
    /// up to `openings` plies. [`Run::unbeatable`] says whether it got there.
    pub fn until_unbeatable(self, openings: usize) -> Self {
        self.set("adversary.enabled", true).set("adversary.openings", openings)
    }

    /// Spends the limits of [`run`](Self::run) on plain self-play, and then trains without a limit
    /// until no defence beats the network alone.
    pub fn then_unbeatable(self) -> Self {
        Self { adversary_follows: true, ..self.set("adversary.enabled", false) }
    }

    /// The most memory for the solver that measures the run and for its adversary, together.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory_bytes: Some(bytes), ..self }
    }

    /// Seeds the weights, the games and the batches. The default is 1.
    pub fn seed(self, seed: u64) -> Self {
        self.set("seed", seed)
    }

    /// Where the learner runs. The default is the CPU.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Trains until `limits` give out or `on_event` breaks.
    ///
    /// The time and the CPU time count for this call, and the iterations for the whole run.
    pub fn run(
        &self,
        limits: &Limits,
        mut on_event: impl FnMut(Event<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Run> {
        on_pool(|| self.train(&self.setup()?, limits, &mut on_event))
    }

    /// For a front end: a trainer with a small solver like `solver`, unless the user gave `memory`.
    #[doc(hidden)]
    pub fn beside(solver: &Solver<G>, memory: Option<u64>) -> Self {
        Self { memory_bytes: memory, ..Self::with_solver(&solver.with_memory(SOLVER_BYTES)) }
    }

    /// Takes a program's own defaults, and the user's settings.
    #[doc(hidden)]
    pub fn settings(self, defaults: Overrides, overrides: Overrides) -> Self {
        Self { defaults, overrides, ..self }
    }

    /// Leaves self-play to a cluster.
    #[doc(hidden)]
    pub fn executor(self, executor: impl Executor<G> + 'static) -> Self {
        Self { executor: Arc::new(executor), ..self }
    }

    /// The game that it trains for.
    pub fn game(&self) -> &G {
        self.solver.game()
    }

    /// The settings of a new run.
    #[doc(hidden)]
    pub fn config(&self) -> Result<Config> {
        self.overrides.apply(&self.default_config()?)
    }

    pub(crate) fn default_config(&self) -> Result<Config> {
        self.defaults.apply(&preset(&self.solver)?)
    }

    /// The folder and its settings, checked. Nothing is written.
    #[doc(hidden)]
    pub fn setup(&self) -> Result<Setup> {
        let game = self.solver.game();
        let load = |name: &str| load_model(game, name);
        let setup =
            Setup::new(game, &self.default_config()?, self.folder.clone(), &self.overrides, &load)?;
        require!(
            setup.config.game == game.id(),
            "the game is {}, and a setting cannot change it",
            game.id()
        );
        self.opponents(&setup.config)?;
        Ok(setup)
    }

    /// [`run`](Self::run), on this thread's pool.
    #[doc(hidden)]
    pub fn train(
        &self,
        setup: &Setup,
        limits: &Limits,
        on_event: &mut dyn FnMut(Event<'_>) -> ControlFlow<()>,
    ) -> Result<Run> {
        require!(
            !self.adversary_follows || limits.ends_a_run(),
            "self-play needs a limit of time, CPU time or iterations for the adversary to follow it"
        );
        let run = self.train_stage(setup, limits, on_event)?;
        if !self.adversary_follows || run.interrupted {
            return Ok(run);
        }
        let finisher = self.clone().set("adversary.enabled", true);
        finisher.train_stage(&finisher.setup()?, &limits.stops(), on_event)
    }

    fn train_stage(
        &self,
        setup: &Setup,
        limits: &Limits,
        on_event: &mut dyn FnMut(Event<'_>) -> ControlFlow<()>,
    ) -> Result<Run> {
        let game = self.solver.game();
        let (solver, memory_bytes) = match self.memory_bytes {
            None => (self.solver.clone(), ADVERSARY_BYTES),
            Some(all) if setup.config.adversary.enabled => {
                (self.solver.with_memory(all / 4), all - all / 4)
            }
            Some(all) => (self.solver.with_memory(all), 0),
        };
        let mut observer =
            RunObserver::new(&solver, &setup.config, self.opponents(&setup.config)?, &setup.folder);
        let stop = Stop::new();
        let mut tell = |event: Event<'_>| {
            if on_event(event).is_break() {
                stop.raise();
            }
        };
        if observer.lacks_oracle() {
            tell(Event::Notice(&format!(
                "There is no oracle for {}, so this run charts strength alone, and no accuracy.",
                game.id()
            )));
        }

        let limits = limits.clone().until(&stop);
        let training = Training {
            game,
            setup,
            executor: self.executor.as_ref(),
            device: self.device,
            cpu_clock: self.cpu_clock,
            memory_bytes,
            progress: solver.config().progress.clone(),
            limits: limits.clone(),
        };
        let mut charts = Charts::new(&setup.folder);
        let reached = training.run(&mut observer, &mut |event| {
            tell(event);
            if let Some(notice) = charts.watch(event, limits.iterations) {
                tell(Event::Notice(&notice));
            }
        });
        let interrupted = limits.is_stopped();
        // Also after a failure, which the page then shows, unless the folder is another's by now.
        let is_own = !reached.as_ref().is_err_and(|error| error.kind() == ErrorKind::Moved);
        if is_own && let Some(notice) = charts.finish(interrupted) {
            tell(Event::Notice(&notice));
        }
        let reached = reached?;
        Ok(Run {
            game: game.id(),
            folder: setup.folder.clone(),
            iteration: reached.iteration,
            interrupted,
            unbeatable: reached.is_unbeatable,
        })
    }

    /// Solves a run's first test positions ahead of it, so that they are in the solver's cache.
    pub(crate) fn warm_up(&self, setup: &Setup, limits: &Limits) -> Result<()> {
        let mut config = setup.config.clone();
        (config.evaluation.pairs, config.evaluation.simulations) = (0, 0);
        let solver =
            self.memory_bytes.map_or(self.solver.clone(), |all| self.solver.with_memory(all));
        let mut observer = RunObserver::new(&solver, &config, Vec::new(), &setup.folder);
        observer.observe(&setup.first_model(self.game())?, &limits.stops()).map(drop)
    }

    fn opponents(&self, config: &Config) -> Result<Vec<Player<G>>> {
        let load = |spec: &String| -> Result<Player<G>> {
            // Settings come from files, which must not be able to run commands.
            require!(!matches!(spec.parse()?, Spec::Engine(_)), "use `cairn arena` for {spec}");
            load_player(&self.solver, spec)
        };
        let opponents: Result<Vec<Player<G>>> =
            config.evaluation.opponents.iter().map(load).collect();
        opponents.map_err(|error| error.within("evaluation.opponents"))
    }
}

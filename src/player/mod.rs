//! Everything that picks moves.

mod agents;
mod builtin;
mod process;
mod recipe;
mod requests;
mod spec;
mod uci;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use self::agents::{MinimaxAgent, PerfectAgent, RandomAgent, Rollouts, SearchAgent};
pub use self::builtin::builtin_model;
pub use self::process::kill_all_engines;
pub use self::recipe::Recipe;
pub use self::requests::{read_limits, read_position};
pub use self::spec::{Effort, MAX_SIMULATIONS, Spec, USUAL_SIMULATIONS};
use self::uci::Engine;
pub use self::uci::{joined_moves, play_joined_moves};
#[cfg(any(test, fuzzing))]
pub use self::uci::{position_command, read_reply, read_score};
use crate::budget::{Budget, Meter};
use crate::error::{Error, Result, nearest};
use crate::evaluator::Estimate;
use crate::files;
use crate::game::{Game, History, Move};
use crate::games::Kit;
use crate::net::{Kernel, Model};
use crate::oracle::Oracle;
use crate::seed::Stream;

/// A run folder's newest model.
pub const NEWEST_MODEL: &str = "model.safetensors";

/// A move, with what its player thinks of the position. All of it is for the mover.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub mv: Move,
    /// From -1, a certain loss, to 1. A player with no opinion says 0.
    pub value: f32,
    pub margin: Option<f32>,
    /// The chance of a draw, from players whose value is a probability.
    pub draw: Option<f32>,
    /// Plies or simulations done.
    pub steps: u32,
    /// Whether a budget ended the search before the spec's depth.
    pub cut_short: bool,
    /// The moves expected, `mv` first.
    pub line: Vec<Move>,
}

impl Choice {
    fn plain(mv: Move) -> Self {
        Self {
            mv,
            value: 0.0,
            margin: None,
            draw: None,
            steps: 0,
            cut_short: false,
            line: vec![mv],
        }
    }

    /// The chances of a win, a draw and a loss, if the player has them.
    pub fn chances(&self) -> Option<[f32; 3]> {
        Some(Estimate { value: self.value, draw: self.draw?, margin: 0.0 }.chances())
    }
}

/// Why a player gave no move.
#[derive(Clone, Debug)]
pub enum Failure {
    /// An outside engine misbehaved. It loses the game, and a match goes on.
    Forfeit(String),
    Error(Error),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Forfeit(reason) => Self::failure(reason),
            Failure::Error(error) => error,
        }
    }
}

/// Limits on one move, beyond the player's own.
#[derive(Clone, Debug, Default)]
pub struct Caps {
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub time: Option<Duration>,
    pub stop: Option<Arc<AtomicBool>>,
}

impl Caps {
    /// A meter for these caps within a player's own `budget`.
    fn meter(&self, budget: Budget) -> Meter {
        let time = budget.time.into_iter().chain(self.time).min();
        let nodes = budget.nodes.min(self.nodes.unwrap_or(u64::MAX));
        Budget { nodes, time }.start().or_until(self.stop.clone())
    }
}

/// A player at work on one thread. Nothing that it keeps between moves affects them.
pub trait Agent<G: Game> {
    /// Picks a move in an unfinished position.
    fn choose(
        &mut self,
        history: &History<'_, G>,
        random: &mut Stream,
        caps: &Caps,
    ) -> Result<Choice, Failure>;

    /// Says that the next position belongs to another game.
    fn new_game(&mut self) {}
}

/// A player that threads can share.
#[derive(Clone)]
pub struct Player<'k, G: Game> {
    pub name: String,
    game: &'k G,
    brain: Brain<'k, G>,
    recipe: Option<Arc<Recipe>>,
}

#[derive(Clone)]
enum Brain<'k, G: Game> {
    Random,
    Minimax(Effort),
    Rollouts(Effort),
    Perfect(&'k dyn Oracle<G>),
    Network(Arc<Kernel>, Effort),
    Engine(Arc<Engine>),
}

impl<'k, G: Game> Player<'k, G> {
    /// The player that `spec` names. An outside engine is given `engine_effort` for each move.
    pub fn load(kit: &'k Kit<G>, spec: &str, engine_effort: Effort) -> Result<Self> {
        let made = |recipe: Recipe| -> Result<Self> { Self::from_recipe(kit, Arc::new(recipe)) };
        let player = match spec.parse()? {
            Spec::Random => made(Recipe::Random),
            Spec::Minimax(effort) => made(Recipe::Minimax(effort)),
            Spec::Rollouts(effort) => made(Recipe::Rollouts(effort)),
            Spec::Perfect => made(Recipe::Perfect),
            Spec::Builtin(effort) => {
                made(Recipe::Network(builtin_model(&kit.game)?.into(), effort))
            }
            Spec::Model(path, effort) => {
                let path = model_file(&path)?;
                made(Recipe::Network(Model::load(&path)?.into(), effort))
                    .map_err(|error| error.within(path.display()))
            }
            Spec::Engine(command) => {
                let brain = Brain::Engine(Arc::new(Engine::new(command, engine_effort)?));
                Ok(Self { name: String::new(), game: &kit.game, brain, recipe: None })
            }
        };
        Ok(Self { name: spec.trim().to_owned(), ..player? })
    }

    /// A player with no name.
    pub fn from_recipe(kit: &'k Kit<G>, recipe: Arc<Recipe>) -> Result<Self> {
        let brain = match &*recipe {
            Recipe::Random => Brain::Random,
            Recipe::Minimax(effort) => Brain::Minimax(*effort),
            Recipe::Rollouts(effort) => Brain::Rollouts(*effort),
            Recipe::Perfect => Brain::Perfect(kit.oracle.as_ref()),
            Recipe::Network(model, effort) => {
                Brain::Network(Arc::new(Kernel::new(model, &kit.game)?), *effort)
            }
        };
        Ok(Self { name: String::new(), game: &kit.game, brain, recipe: Some(recipe) })
    }

    pub fn network(game: &'k G, kernel: Arc<Kernel>, simulations: u32) -> Self {
        let brain = Brain::Network(kernel, Effort::Steps(simulations));
        Self { name: format!("model@{simulations}"), game, brain, recipe: None }
    }

    /// How another machine would make this player, if it can.
    pub fn recipe(&self) -> Option<&Recipe> {
        self.recipe.as_deref()
    }

    /// The same network with other simulations, if this player is one.
    pub fn with_simulations(&self, simulations: u32) -> Option<Self> {
        let Brain::Network(kernel, _) = &self.brain else { return None };
        Some(Self::network(self.game, Arc::clone(kernel), simulations))
    }

    /// Whether it throws dice, so that even a game that it repeats is a fresh sample.
    pub fn is_random(&self) -> bool {
        matches!(self.brain, Brain::Random | Brain::Rollouts(_))
    }

    pub fn is_perfect(&self) -> bool {
        matches!(self.brain, Brain::Perfect(_))
    }

    pub fn is_network_alone(&self) -> bool {
        matches!(self.brain, Brain::Network(_, Effort::Steps(0)))
    }

    /// Whether a position and its history always get the same move.
    pub fn is_deterministic(&self) -> bool {
        matches!(
            self.brain,
            Brain::Perfect(_)
                | Brain::Minimax(Effort::Steps(_))
                | Brain::Network(_, Effort::Steps(_))
        )
    }

    pub fn agent(&self) -> Box<dyn Agent<G> + '_> {
        match &self.brain {
            Brain::Random => Box::new(RandomAgent),
            Brain::Minimax(effort) => Box::new(MinimaxAgent::new(*effort)),
            Brain::Rollouts(effort) => {
                Box::new(SearchAgent::new(self.game, Rollouts::default(), *effort))
            }
            Brain::Perfect(oracle) => Box::new(PerfectAgent { oracle: *oracle }),
            Brain::Network(kernel, effort) => Box::new(SearchAgent::new(
                self.game,
                agents::Network::new(self.game, kernel),
                *effort,
            )),
            Brain::Engine(engine) => Box::new(engine.session()),
        }
    }
}

/// The model file that a path stands for.
pub fn model_file(path: &Path) -> Result<PathBuf> {
    let shown = path.display();
    if path.is_dir() {
        let newest = path.join(NEWEST_MODEL);
        let missing =
            || Error::input(format!("{shown} is not a run folder: it has no {NEWEST_MODEL}"));
        return newest.exists().then_some(newest).ok_or_else(missing);
    }
    if path.exists() || path == Path::new("-") {
        return Ok(path.to_owned());
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    let neighbours = files::names_in(&Path::new(".").join(folder));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let advice = match nearest(&name, &neighbours) {
        Some(name) => format!("the nearest name there is {}", folder.join(name).display()),
        None => String::from("`cairn train` makes one"),
    };
    Err(Error::input(format!("there is no model file or run folder {shown}; {advice}")))
}

//! The settings of search outside self-play.

use cairn_core::{Error, Game, GameExt, Limits, Result, excerpt, require};
use serde::{Deserialize, Serialize};

use crate::config::{SearchConfig, SearchKind};

/// How a model searches. No value comes from self-play's defaults, so tuning training leaves every
/// player as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayConfig {
    /// These four mean what they do in [`SearchConfig`].
    pub cpuct: f32,
    pub mixmax: f32,
    pub policy_temperature: f32,
    pub margin_weight: f32,
    /// Above 0, moves are drawn by their visits, or by the policy, to the power of one over this.
    pub temperature: f32,
    /// The share of moves that are random.
    pub blunders: f32,
    /// The most threads for a timed search.
    pub threads: f32,
}

/// How a player finds its move, which decides the options that have an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Tree search with a network, for this many simulations if it has a count.
    Tree(Option<u32>),
    /// Tree search with random games.
    Rollouts,
    /// Graph search with a network, against the clock.
    Graph,
}

impl Method {
    /// That of a model with these limits for each move.
    pub fn of_model(limits: &Limits) -> Self {
        match (limits.simulations, limits.time) {
            (None, Some(_)) => Self::Graph,
            (simulations, _) => Self::Tree(simulations),
        }
    }

    /// Why an option would change nothing, if that is so.
    fn why_ignored(self, option: &str) -> Option<&'static str> {
        match (self, option) {
            (Self::Graph, "temperature") => Some("a timed search always plays its best move"),
            (Self::Graph, _) | (_, "blunders") | (Self::Tree(Some(0)), "temperature") => None,
            (_, "threads") => Some("only a timed model searches on several threads"),
            (Self::Tree(Some(0)), _) => Some("the network alone does not search"),
            (Self::Tree(Some(1)), _) => Some("one simulation tries only the network's favourite"),
            (Self::Rollouts, "policy_temperature") => Some("random games have no policy"),
            _ => None,
        }
    }
}

type Field = fn(&mut PlayConfig) -> &mut f32;

/// Each option's name, least and greatest value, and place.
const OPTIONS: [(&str, f32, f32, Field); 7] = [
    ("cpuct", 0.0, 100.0, |config| &mut config.cpuct),
    ("mixmax", 0.0, 1.0, |config| &mut config.mixmax),
    ("policy_temperature", 0.1, 100.0, |config| &mut config.policy_temperature),
    ("margin_weight", 0.0, 5.0, |config| &mut config.margin_weight),
    ("temperature", 0.0, 100.0, |config| &mut config.temperature),
    ("blunders", 0.0, 1.0, |config| &mut config.blunders),
    ("threads", 1.0, 1024.0, |config| &mut config.threads),
];

impl PlayConfig {
    pub const MODEL: Self = Self {
        cpuct: 1.2,
        mixmax: 0.7,
        policy_temperature: 1.7,
        margin_weight: 1.0,
        temperature: 0.0,
        blunders: 0.0,
        threads: 1024.0,
    };

    /// One random game is too noisy for the best move's value to be trusted.
    pub const ROLLOUTS: Self = Self { cpuct: 3.0, mixmax: 0.0, ..Self::MODEL };

    /// Every option's name and value.
    pub fn values(mut self) -> Vec<(&'static str, f32)> {
        OPTIONS.iter().map(|(name, .., field)| (*name, *field(&mut self))).collect()
    }

    /// The options that have an effect on `method`.
    pub fn options(self, method: Method) -> Vec<(&'static str, f32)> {
        let mut options = self.values();
        options.retain(|(name, _)| method.why_ignored(name).is_none());
        options
    }

    /// Sets an option that has an effect on `method`, and returns its usual spelling.
    pub fn set(&mut self, name: &str, text: &str, method: Method) -> Result<&'static str> {
        let spelling = name.replace('-', "_").to_lowercase();
        // These two are also known by their earlier names.
        let spelling = match spelling.as_str() {
            "greed" => "mixmax",
            "softening" => "policy_temperature",
            other => other,
        };
        let Some((name, least, most, field)) = OPTIONS.into_iter().find(|row| row.0 == spelling)
        else {
            return Err(Error::unknown("search option", name, &OPTIONS.map(|row| row.0)));
        };
        if let Some(reason) = method.why_ignored(name) {
            return Err(Error::input(format!("{name} has no effect here, since {reason}")));
        }
        let value = text.parse().unwrap_or(f32::NAN);
        require!(
            (least..=most).contains(&value),
            "{name} is a number from {least} to {most}, not `{}`",
            excerpt(text)
        );
        *field(self) = value;
        Ok(name)
    }

    /// Refuses an option that has no effect in `game`.
    pub fn check_game<G: Game>(&self, game: &G) -> Result<()> {
        require!(
            game.keeps_score() || self.margin_weight == Self::MODEL.margin_weight,
            "margin_weight has no effect here, since {} keeps no score",
            game.id()
        );
        Ok(())
    }

    /// A copy with one option changed, for a player of `game`.
    pub(crate) fn with<G: Game>(
        mut self,
        name: &str,
        text: &str,
        method: Method,
        game: &G,
    ) -> Result<Self> {
        self.set(name, text, method)?;
        self.check_game(game)?;
        Ok(self)
    }

    /// Whether it throws dice.
    pub fn is_random(&self) -> bool {
        self.temperature > 0.0 || self.blunders > 0.0
    }
}

/// PUCT without noise, which can stop at any moment.
impl From<PlayConfig> for SearchConfig {
    fn from(play: PlayConfig) -> Self {
        let PlayConfig { cpuct, mixmax, policy_temperature, margin_weight, temperature, .. } = play;
        Self {
            kind: SearchKind::Puct,
            simulations: 0,
            reuse: false,
            mcts_solver: true,
            mixmax,
            policy_temperature,
            margin_weight,
            considered: 1,
            value_scale: 0.0,
            value_floor: 0.0,
            cpuct,
            noise: 0.0,
            temperature,
        }
    }
}

//! Player specs, such as `minimax:6` or `runs/kalah-6x4@100`.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, excerpt, nearest, require};
use crate::{duration, minimax};

pub const MAX_SIMULATIONS: u32 = 10_000_000;
/// For a model that is named without `@`.
pub const USUAL_SIMULATIONS: u32 = 100;

/// How hard a player thinks about one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effort {
    /// Plies of minimax, or simulations.
    Steps(u32),
    Time(Duration),
}

impl Effort {
    fn parse(text: &str, unit: &str, allowed: std::ops::RangeInclusive<u32>) -> Result<Self> {
        let text = text.trim();
        // `1M` is likelier to mean a million than a minute.
        let has_unit = text.ends_with(char::is_alphabetic) && !text.ends_with(['M', 'k', 'K']);
        if text.starts_with(|c: char| c.is_ascii_digit()) && has_unit {
            return Ok(Self::Time(duration::parse(text)?));
        }
        let steps = text.parse().ok().filter(|steps| allowed.contains(steps));
        steps.map(Self::Steps).ok_or_else(|| {
            let (least, most, text) = (allowed.start(), allowed.end(), excerpt(text));
            Error::input(format!(
                "`{text}` is not {least} to {most} {unit}, nor a time such as 100ms"
            ))
        })
    }

    pub fn steps(self) -> Option<u32> {
        if let Self::Steps(steps) = self { Some(steps) } else { None }
    }

    pub fn time(self) -> Option<Duration> {
        if let Self::Time(time) = self { Some(time) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spec {
    Random,
    Minimax(Effort),
    Rollouts(Effort),
    Perfect,
    /// The shipped model for the game.
    Builtin(Effort),
    /// A model file or a run folder.
    Model(PathBuf, Effort),
    /// A program and its arguments.
    Engine(Vec<String>),
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let (kind, rest) = text.split_once(':').unwrap_or((text, ""));
        let within =
            |error: Error| -> Error { error.within(format_args!("player `{}`", excerpt(text))) };
        let simulations = |text: &str, least: u32| -> Result<Effort> {
            Effort::parse(text, "simulations", least..=MAX_SIMULATIONS).map_err(within)
        };
        match (kind.trim().to_lowercase().as_str(), rest) {
            ("random", "") => Ok(Self::Random),
            ("perfect", "") => Ok(Self::Perfect),
            ("minimax", "") => {
                Err(Error::input("minimax needs a depth or a time, as in minimax:6"))
            }
            ("mcts", "") => Err(Error::input("mcts needs simulations or a time, as in mcts:400")),
            ("minimax", depth) => Effort::parse(depth, "plies", 1..=minimax::MAX_DEPTH)
                .map(Self::Minimax)
                .map_err(within),
            ("mcts", effort) => simulations(effort, 1).map(Self::Rollouts),
            ("uci", command) => {
                let words = shlex::split(command).unwrap_or_default();
                require!(
                    !words.is_empty(),
                    "uci: needs a command with balanced quotes, as in uci:./engine"
                );
                Ok(Self::Engine(words))
            }
            ("builtin", "") => Ok(Self::Builtin(Effort::Steps(USUAL_SIMULATIONS))),
            _ if Path::new(text).exists() => {
                Ok(Self::Model(text.into(), Effort::Steps(USUAL_SIMULATIONS)))
            }
            _ => match text.rsplit_once('@') {
                Some((name, effort)) if name.trim().eq_ignore_ascii_case("builtin") => {
                    simulations(effort, 0).map(Self::Builtin)
                }
                Some((path, effort)) => Ok(Self::Model(path.into(), simulations(effort, 0)?)),
                None => {
                    let kinds = [
                        "random",
                        "minimax:6",
                        "mcts:400",
                        "perfect",
                        "builtin@100",
                        "uci:COMMAND",
                    ];
                    let text = excerpt(text);
                    let kind = nearest(&text, &kinds).unwrap_or_default();
                    Err(Error::input(format!(
                        "`{text}` is no player and no model file; the nearest player is `{kind}`, \
                         and a model is given as PATH@100"
                    )))
                }
            },
        }
    }
}

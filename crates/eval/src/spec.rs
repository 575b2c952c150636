//! Player specs, such as `minimax:6` or `runs/kalah-6x4@100`.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use cairn_core::{Error, Limits, Result, excerpt, nearest, require};
use cairn_io::duration;
use cairn_search::{MAX_PLIES, MAX_SIMULATIONS};

/// For a model that is named without `@`.
pub const USUAL_SIMULATIONS: u32 = 100;

#[derive(Clone, Debug)]
pub enum Spec {
    Random,
    Minimax(Limits),
    Rollouts(Limits),
    Perfect,
    /// The shipped model for the game.
    Builtin(Limits),
    /// A model file or a run folder.
    Model(PathBuf, Limits),
    /// A program and its arguments.
    Engine(Vec<String>),
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let (kind, rest) = text.split_once(':').unwrap_or((text, ""));
        let within = |error: Error| error.within(format_args!("player `{}`", excerpt(text)));
        let usual = Limits::simulations(USUAL_SIMULATIONS);
        match (kind.trim().to_lowercase().as_str(), rest) {
            ("random", "") => Ok(Self::Random),
            ("perfect", "") => Ok(Self::Perfect),
            ("minimax", "") => {
                Err(Error::input("minimax needs a depth or a time, as in minimax:6"))
            }
            ("mcts", "") => Err(Error::input("mcts needs simulations or a time, as in mcts:400")),
            ("minimax", depth) => effort(depth, "plies", 1..=MAX_PLIES, Limits::depth)
                .map(Self::Minimax)
                .map_err(within),
            ("mcts", effort) => simulations(effort, 1).map(Self::Rollouts).map_err(within),
            ("uci", command) => {
                let words = shlex::split(command).unwrap_or_default();
                require!(
                    !words.is_empty(),
                    "uci: needs a command with balanced quotes, as in uci:./engine"
                );
                Ok(Self::Engine(words))
            }
            ("builtin", "") => Ok(Self::Builtin(usual)),
            _ if Path::new(text).exists() => Ok(Self::Model(text.into(), usual)),
            _ => {
                let (name, effort) = text.rsplit_once('@').ok_or_else(|| unknown_player(text))?;
                let limits = simulations(effort, 0).map_err(within)?;
                let is_builtin = name.trim().eq_ignore_ascii_case("builtin");
                Ok(if is_builtin {
                    Self::Builtin(limits)
                } else {
                    Self::Model(name.into(), limits)
                })
            }
        }
    }
}

fn simulations(text: &str, least: u32) -> Result<Limits> {
    effort(text, "simulations", least..=MAX_SIMULATIONS, Limits::simulations)
}

/// Reads a time, or a number of steps that `limit` makes a limit of.
fn effort(
    text: &str,
    unit: &str,
    allowed: RangeInclusive<u32>,
    limit: fn(u32) -> Limits,
) -> Result<Limits> {
    let text = text.trim();
    // `1M` is likelier to mean a million than a minute.
    let has_unit = text.ends_with(char::is_alphabetic) && !text.ends_with(['M', 'k', 'K']);
    if text.starts_with(|c: char| c.is_ascii_digit()) && has_unit {
        return Ok(Limits::time(duration::parse(text)?));
    }
    match text.parse() {
        Ok(steps) if allowed.contains(&steps) => Ok(limit(steps)),
        _ => Err(Error::input(format!(
            "`{}` is not {} to {} {unit}, nor a time such as 100ms",
            excerpt(text),
            allowed.start(),
            allowed.end()
        ))),
    }
}

fn unknown_player(text: &str) -> Error {
    let kinds = ["random", "minimax:6", "mcts:400", "perfect", "builtin@100", "uci:COMMAND"];
    let text = excerpt(text);
    let kind = nearest(&text, &kinds).unwrap_or_default();
    Error::input(format!(
        "`{text}` is no player and no model file; the nearest player is `{kind}`, \
         and a model is given as PATH@100"
    ))
}

//! Player specs, such as `minimax:6` or `runs/kalah-6x4@100`.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use cairn_core::{Error, Limits, Result, excerpt, nearest, require};
use cairn_io::duration;
use cairn_search::{MAX_PLIES, MAX_SIMULATIONS, Method};

use crate::strength::{Strength, Tables};

/// For a model that is named without `@`.
pub const USUAL_SIMULATIONS: u32 = 100;
const ONLY_MODELS_TAKE_OPTIONS: &str =
    "only a model takes options, and they follow its effort, as in builtin@100,cpuct=2";

#[derive(Clone, Debug)]
pub enum Spec {
    Random,
    Minimax(Limits),
    AlphaBeta(Limits),
    Rollouts(Limits),
    Perfect,
    /// The shipped model for the game.
    Builtin(Strength),
    /// A model file or a run folder.
    Model(PathBuf, Strength),
    /// A program and its arguments.
    Engine(Vec<String>),
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let (kind, rest) = text.split_once(':').unwrap_or((text, ""));
        let within = |error: Error| error.within(format_args!("player `{}`", excerpt(text)));
        let usual = Strength::from(Limits::simulations(USUAL_SIMULATIONS));
        let has_options = text.contains(',') && text.contains('=');
        match (kind.trim().to_lowercase().as_str(), rest) {
            ("uci", command) => {
                let words = command_words(command, cfg!(windows));
                require!(
                    !words.is_empty(),
                    "uci: needs a command with balanced quotes, as in uci:./engine"
                );
                Ok(Self::Engine(words))
            }
            ("level", _) => Ok(Self::Builtin(format!("level{rest}").parse().map_err(within)?)),
            _ if has_options && !text.contains('@') && !Path::new(text).exists() => {
                Err(within(Error::input(ONLY_MODELS_TAKE_OPTIONS)))
            }
            ("random", "") => Ok(Self::Random),
            ("perfect", "") => Ok(Self::Perfect),
            (kind @ ("minimax" | "alphabeta"), "") => {
                Err(Error::input(format!("{kind} needs a depth or a time, as in {kind}:6")))
            }
            ("minimax", depth) => Ok(Self::Minimax(plies(depth).map_err(within)?)),
            ("alphabeta", depth) => Ok(Self::AlphaBeta(plies(depth).map_err(within)?)),
            ("mcts", "") => Err(Error::input("mcts needs simulations or a time, as in mcts:400")),
            ("mcts", effort) => Ok(Self::Rollouts(simulations(effort, 1).map_err(within)?)),
            ("builtin", "") => Ok(Self::Builtin(usual)),
            _ if Path::new(text).exists() => Ok(Self::Model(text.into(), usual)),
            _ => {
                let (name, effort) = text.rsplit_once('@').ok_or_else(|| unknown_player(text))?;
                let strength = effort.parse().map_err(within)?;
                if name.trim().eq_ignore_ascii_case("builtin") {
                    Ok(Self::Builtin(strength))
                } else {
                    Ok(Self::Model(name.into(), strength))
                }
            }
        }
    }
}

/// Splits as a shell does, except that on Windows a backslash parts folders, and escapes nothing.
pub(crate) fn command_words(command: &str, is_windows: bool) -> Vec<String> {
    const STAND_IN: &str = "\0";
    let command = if is_windows { command.replace('\\', STAND_IN) } else { command.to_owned() };
    shlex::split(&command).into_iter().flatten().map(|word| word.replace(STAND_IN, "\\")).collect()
}

/// Reads `100`, `50ms` or `level3`, and after it any `,NAME=VALUE`.
impl FromStr for Strength {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let end = text.find('=').and_then(|sign| text[..sign].rfind(',')).unwrap_or(text.len());
        let (effort, options) = text.split_at(end);
        let mut strength = match effort.trim().to_lowercase().strip_prefix("level") {
            Some(level) => Strength::level(level)?,
            None => simulations(effort, 0)?.into(),
        };
        let method = Method::of_model(&strength.limits);
        let mut names = Vec::new();
        for option in options.split(',').skip(1) {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let name = if name.trim().eq_ignore_ascii_case("tables") {
                strength.tables = tables(value.trim())?;
                "tables"
            } else {
                strength.config.set(name.trim(), value.trim(), method)?
            };
            require!(!names.contains(&name), "{name} is given twice");
            names.push(name);
        }
        Ok(strength)
    }
}

fn tables(text: &str) -> Result<Tables> {
    match (text.to_lowercase().as_str(), text.parse()) {
        ("on" | "true" | "yes", _) => Ok(Tables::On),
        ("off" | "false" | "no" | "0", _) => Ok(Tables::Off),
        // `tables=1` is likelier to mean `on` than one stone.
        (_, Ok(stones @ 2..)) => Ok(Tables::UpTo(stones)),
        _ => Err(Error::input(format!(
            "tables is on, off or the most stones in play, from 2; not `{}`",
            excerpt(text)
        ))),
    }
}

fn plies(text: &str) -> Result<Limits> {
    effort(text, "plies", 1..=MAX_PLIES, Limits::depth)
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
    let kinds = [
        "random",
        "minimax:6",
        "alphabeta:8",
        "level:3",
        "mcts:400",
        "perfect",
        "builtin@100",
        "uci:COMMAND",
    ];
    let text = excerpt(text);
    let kind = nearest(&text, &kinds).unwrap_or_default();
    Error::input(format!(
        "`{text}` is no player and no model file; the nearest player is `{kind}`, \
         and a model is given as PATH@100"
    ))
}

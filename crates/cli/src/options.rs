//! The options that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cairn_core::{Error, ErrorKind, Game, Limits, Position, Result, Seat, excerpt};
use cairn_eval::{Player, load_players};
use cairn_games::records;
use cairn_io::files::{Encoding, UTF_8};
use cairn_io::{duration, files};
use cairn_solve::{Solver, SolverConfig};

use crate::advice::advised;
use crate::progress;

#[derive(clap::Args)]
#[command(next_help_heading = "General")]
pub struct Global {
    /// Print one JSON object a line on standard output, and nothing else there
    #[arg(long, global = true)]
    pub json: bool,
    /// Seed for everything random [default: 1]
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Most memory for the exact solver and for walking defences [default: 4GB]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_memory)]
    pub memory: Option<u64>,
    /// The encoding of records, positions and settings files, such as windows-1251 [default: UTF-8,
    /// or UTF-16 with a byte-order mark]
    #[arg(long, global = true, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// `cairn`, or the name of the game that a user's own program adds.
    #[arg(skip)]
    pub program: String,
}

fn parse_memory(text: &str) -> Result<u64> {
    let bytes =
        parse_size::parse_size(text).ok().filter(|bytes| (4_000_000..=1 << 44).contains(bytes));
    bytes.ok_or_else(|| {
        Error::input(format!("`{}` is not a size from 4MB to 16TB, such as 2GB", excerpt(text)))
    })
}

fn parse_encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::input(format!(
            "`{}` is not an encoding such as windows-1251, windows-1252, koi8-r or utf-16le",
            excerpt(label)
        ))
    })
}

impl Global {
    /// A text file of the user's.
    pub fn read_text(&self, path: &Path) -> Result<String> {
        files::read_text_in(path, self.encoding.unwrap_or(UTF_8)).map_err(|error| {
            match error.kind() {
                ErrorKind::Encoding => {
                    advised(&error, ", or name its encoding, as in --encoding windows-1251")
                }
                _ => error,
            }
        })
    }

    #[cfg(feature = "train")]
    pub fn read_settings(&self, path: &Path) -> Result<cairn_run::Overrides> {
        cairn_run::Overrides::from_toml(&self.read_text(path)?, &path.display().to_string())
    }

    pub fn read_positions<G: Game>(&self, game: &G, path: &Path) -> Result<Vec<Position<G>>> {
        records::read_positions(game, &self.read_text(path)?)
            .map_err(|error| error.within(path.display()))
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }

    /// `config` with the user's memory limit and cache, and with its progress on display.
    pub fn solver_config(&self, mut config: SolverConfig) -> SolverConfig {
        config.cache = SolverConfig::usual_cache();
        config.memory_bytes = self.memory.unwrap_or(config.memory_bytes);
        config.progress = progress::shown();
        config
    }
}

/// One position, a file of them, or the start.
#[derive(clap::Args)]
pub struct PositionArgs {
    /// A position, or moves from the start such as "3 6" [default: the start]
    position: Option<String>,
    /// A file with one position a line, or a CSV file with a `position` column; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "position")]
    positions: Option<PathBuf>,
}

impl PositionArgs {
    pub fn read<G: Game>(&self, game: &G, global: &Global) -> Result<Vec<Position<G>>> {
        match &self.positions {
            Some(path) => global.read_positions(game, path),
            None => Ok(vec![position_or_start(game, self.position.as_deref())?]),
        }
    }
}

/// A position for a person, with its stores named so that one typed in another order shows.
pub fn with_stores<G: Game>(position: &Position<G>) -> String {
    match position.game().score(position.state()) {
        None | Some([0, 0]) => position.to_string(),
        Some([south, north]) => format!("{position} (South's store {south}, North's {north})"),
    }
}

pub fn position_or_start<G: Game>(game: &G, text: Option<&str>) -> Result<Position<G>> {
    match text {
        Some(text) => records::read_typed_position(game, text),
        None => Ok(Position::start(game)),
    }
}

/// What a `uci:` player is given for each move.
#[derive(clap::Args)]
pub struct EngineArgs {
    /// Time for each move of a uci: player, which forfeits if it takes 3 s more [default: 200ms]
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    engine_time: Option<Duration>,
    /// Depth for each move of a uci: player, instead of a time
    #[arg(long, value_name = "PLIES", conflicts_with = "engine_time")]
    engine_depth: Option<u32>,
}

impl EngineArgs {
    /// A command's only player.
    pub fn load<G: Game>(&self, solver: &Solver<G>, spec: &str) -> Result<Player<G>> {
        Ok(self.load_all(solver, &[spec.to_owned()])?.remove(0))
    }

    /// All of a command's players.
    pub fn load_all<G: Game>(
        &self,
        solver: &Solver<G>,
        specs: &[String],
    ) -> Result<Vec<Player<G>>> {
        let limits = self.engine_depth.map(Limits::depth).or(self.engine_time.map(Limits::time));
        load_players(solver, specs, limits)
    }
}

/// What the solver may spend on one position.
#[derive(clap::Args)]
pub struct SolverArgs {
    /// Most time to solve one position [default: 1h in solve, and else 1m]
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    time: Option<Duration>,
    /// Most nodes to solve one position [default: no limit with --time, or else what suits the
    /// game]
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
}

impl SolverArgs {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::NONE;
        limits.time = self.time;
        limits.nodes = self.nodes;
        limits
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SeatArg {
    #[value(alias = "south")]
    First,
    #[value(alias = "north")]
    Second,
}

impl From<SeatArg> for Seat {
    fn from(seat: SeatArg) -> Self {
        Self::BOTH[seat as usize]
    }
}

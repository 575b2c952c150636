//! Outside engines, driven in Aalina's dialect of UCI.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cairn_core::{Error, ErrorKind, Game, Limits, Position, Result, Stream, excerpt, require};
use cairn_games::records::joined_moves;
use cairn_search::{Agent, Choice};

use super::process::{Process, Silence};
use super::replies::{read_reply, read_score};

/// How long an engine may take to start, and how far it may overrun its time for a move.
const STARTUP: Duration = Duration::from_secs(10);
const GRACE: Duration = Duration::from_secs(3);
/// How long it may think when it is given a depth.
const DEPTH_TIMEOUT: Duration = Duration::from_secs(120);
/// How the words of a command that set options begin.
const OPTION: &str = "option.";
/// The option that tells Aalina its side.
const TURN: &str = "EngineTurn";

/// An engine's command, and its processes that are between games.
pub struct Engine {
    command: Vec<String>,
    options: Vec<(String, String)>,
    /// The `go` command for each move, and how long its answer may take.
    go: (String, Duration),
    idle: Mutex<Vec<Connection>>,
}

struct Connection {
    process: Process,
    /// The names of its options, once it has been greeted.
    offered: Option<Vec<String>>,
}

impl Engine {
    /// Starts one process, so that a mistyped command is refused before any game.
    pub fn new(command: &[String], limits: &Limits) -> Result<Self> {
        let (options, command): (Vec<String>, Vec<String>) =
            command.iter().cloned().partition(|word| word.starts_with(OPTION));
        let option = |word: &String| -> Result<(String, String)> {
            require!(!word.contains(char::is_control), "`{}` is not one line", excerpt(word));
            let (name, value) = word[OPTION.len()..].split_once('=').ok_or_else(|| {
                Error::input(format!("`{}` is not option.NAME=VALUE", excerpt(word)))
            })?;
            Ok((name.to_owned(), value.to_owned()))
        };
        let options: Vec<(String, String)> = options.iter().map(option).collect::<Result<_>>()?;
        require!(!command.is_empty(), "an engine needs a command");
        let go = match (limits.depth, limits.time) {
            // Without a time, Aalina would use a few seconds.
            (Some(depth), None) => (
                format!("go depth {depth} movetime {}", DEPTH_TIMEOUT.as_millis()),
                DEPTH_TIMEOUT + GRACE,
            ),
            (None, Some(time)) => {
                (format!("go movetime {}", time.as_millis()), time.saturating_add(GRACE))
            }
            _ => return Err(Error::input("an engine needs either a depth or a time")),
        };
        let engine = Self { command, options, go, idle: Mutex::default() };
        let mut first = engine.connect().map_err(Error::input)?;
        if !engine.options.is_empty() {
            first.greet(&engine.options, &Limits::NONE).map_err(Error::input)?;
        }
        engine.idle().push(first);
        Ok(engine)
    }

    pub fn session(&self) -> Session<'_> {
        Session { engine: self, connection: None, in_game: false }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn connect(&self) -> Result<Connection, String> {
        if let Some(connection) = self.idle().pop() {
            return Ok(connection);
        }
        match Process::spawn(&self.command) {
            Ok(process) => Ok(Connection { process, offered: None }),
            Err(cause) => Err(format!("cannot start the engine `{}`: {cause}", self.command[0])),
        }
    }
}

impl Connection {
    /// Learns which options the engine has, and sets the user's.
    fn greet(&mut self, options: &[(String, String)], stops: &Limits) -> Result<(), String> {
        let mut offered = Vec::new();
        self.ask("uci", "uciok", STARTUP, stops, |line| {
            let name =
                line.strip_prefix("option name ").and_then(|rest| rest.split(" type ").next());
            offered
                .extend(name.filter(|_| offered.len() < 1000).map(|name| name.trim().to_owned()));
        })?;
        for (name, value) in options {
            let known = offered.iter().find(|known| known.eq_ignore_ascii_case(name));
            let known =
                known.ok_or_else(|| Error::unknown("engine option", name, &offered).to_string())?;
            self.process.send(&format!("setoption name {known} value {value}"));
        }
        self.offered = Some(offered);
        Ok(())
    }

    /// Sends `request`, and reads until a line starts with `reply`. `other` sees the lines before.
    fn ask(
        &self,
        request: &str,
        reply: &str,
        patience: Duration,
        stops: &Limits,
        mut other: impl FnMut(&str),
    ) -> Result<String, String> {
        self.process.send(request);
        let meter = Limits::time(patience).and(stops).start();
        loop {
            let line = self.process.receive(&meter).map_err(|silence| match silence {
                Silence::TimedOut => {
                    format!("the engine hung: no `{reply}` within {patience:.1?} of `{request}`")
                }
                Silence::Ended => {
                    let words = self
                        .process
                        .last_words()
                        .map(|words| format!(", saying: {}", excerpt(&words)));
                    format!(
                        "the engine exited before it answered `{request}`{}",
                        words.unwrap_or_default()
                    )
                }
            })?;
            if line.split_whitespace().next() == Some(reply) {
                return Ok(line);
            }
            other(&line);
        }
    }
}

/// One thread's use of an engine.
pub struct Session<'e> {
    engine: &'e Engine,
    connection: Option<Connection>,
    in_game: bool,
}

impl Session<'_> {
    fn ask_for_move<G: Game>(
        &mut self,
        position: &Position<G>,
        stops: &Limits,
    ) -> Result<Choice, String> {
        // Held outside `self` until the move is in, so that a failure ends the process.
        let mut connection = self.connection.take().map_or_else(|| self.engine.connect(), Ok)?;
        let options = &self.engine.options;
        if connection.offered.is_none() {
            connection.greet(options, stops)?;
        }
        if !std::mem::take(&mut self.in_game) {
            let wants_turn = connection.offered.iter().flatten().any(|name| name == TURN);
            if wants_turn && !options.iter().any(|(name, _)| name.eq_ignore_ascii_case(TURN)) {
                let side = ["south", "north"][position.mover().index()];
                connection.process.send(&format!("setoption name {TURN} value {side}"));
            }
            connection.process.send("ucinewgame");
            connection.ask("isready", "readyok", STARTUP, stops, |_| {})?;
        }
        connection.process.send(&position_command(position));
        let (go, patience) = &self.engine.go;
        let mut centistones = None;
        let reply = connection.ask(go, "bestmove", *patience, stops, |line| {
            centistones = read_score(line).or(centistones);
        })?;
        let choice = read_reply(position, &reply, centistones)?;
        (self.connection, self.in_game) = (Some(connection), true);
        Ok(choice)
    }
}

pub fn position_command<G: Game>(position: &Position<G>) -> String {
    let (game, start) = (position.game(), position.states()[0]);
    let mut command = if start == game.start() {
        String::from("position startpos")
    } else {
        format!("position fen {}", game.format_position(&start))
    };
    if position.plies() > 0 {
        command += &format!(" moves {}", joined_moves(game, start, position.played()));
    }
    command
}

impl<G: Game> Agent<G> for Session<'_> {
    fn choose(
        &mut self,
        position: &Position<G>,
        _: &mut Stream,
        limits: &Limits,
    ) -> Result<Choice> {
        let choice = self.ask_for_move(position, &limits.stops());
        require!(!limits.is_stopped(), Stopped: "the engine was stopped");
        choice.map_err(|reason| Error::new(ErrorKind::Engine, reason))
    }

    fn new_game(&mut self) {
        self.in_game = false;
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.engine.idle().extend(self.connection.take());
    }
}

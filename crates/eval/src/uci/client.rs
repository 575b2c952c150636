//! Outside engines, driven in Aalina's dialect of UCI.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cairn_core::{
    Error, ErrorKind, Game, GameExt, Limits, Position, Result, Stream, excerpt, require,
};
use cairn_games::records::joined_moves;
use cairn_search::{Agent, Choice};

use super::process::{Process, Silence};

/// How long an engine may take to start, and how far it may overrun its time for a move.
const STARTUP: Duration = Duration::from_secs(10);
const GRACE: Duration = Duration::from_secs(3);
/// How long it may think when it is given a depth.
const DEPTH_TIMEOUT: Duration = Duration::from_secs(120);

/// An engine's command, and its processes that are between games.
pub struct Engine {
    command: Vec<String>,
    /// The `go` command for each move, and how long its answer may take.
    go: (String, Duration),
    idle: Mutex<Vec<Connection>>,
}

struct Connection {
    process: Process,
    greeted: bool,
}

impl Engine {
    /// Starts one process, so that a mistyped command is refused before any game.
    pub fn new(command: &[String], limits: &Limits) -> Result<Self> {
        require!(!command.is_empty(), "an engine needs a command");
        let go = match (limits.depth, limits.time) {
            (Some(depth), None) => (format!("go depth {depth}"), DEPTH_TIMEOUT),
            (None, Some(time)) => {
                (format!("go movetime {}", time.as_millis()), time.saturating_add(GRACE))
            }
            _ => return Err(Error::input("an engine needs either a depth or a time")),
        };
        let engine = Self { command: command.to_vec(), go, idle: Mutex::default() };
        let first = engine.connect().map_err(Error::input)?;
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
            Ok(process) => Ok(Connection { process, greeted: false }),
            Err(cause) => Err(format!("cannot start the engine `{}`: {cause}", self.command[0])),
        }
    }
}

impl Connection {
    /// Sends `request`, and reads until a line starts with `reply`. `other` sees the lines before.
    fn ask(
        &self,
        request: &str,
        reply: &str,
        patience: Duration,
        mut other: impl FnMut(&str),
    ) -> Result<String, String> {
        self.process.send(request);
        let deadline = Instant::now() + patience;
        loop {
            let line = self.process.receive(deadline).map_err(|silence| match silence {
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
    fn ask_for_move<G: Game>(&mut self, position: &Position<G>) -> Result<Choice, String> {
        // Held outside `self` until the move is in, so that a failure ends the process.
        let mut connection = self.connection.take().map_or_else(|| self.engine.connect(), Ok)?;
        if !std::mem::replace(&mut connection.greeted, true) {
            connection.ask("uci", "uciok", STARTUP, |_| {})?;
        }
        if !std::mem::take(&mut self.in_game) {
            connection.process.send("ucinewgame");
            connection.ask("isready", "readyok", STARTUP, |_| {})?;
        }
        connection.process.send(&position_command(position));
        let (go, patience) = &self.engine.go;
        let mut centistones = None;
        let reply = connection.ask(go, "bestmove", *patience, |line| {
            centistones = read_score(line).or(centistones);
        })?;
        let choice = read_reply(position, &reply, centistones)?;
        (self.connection, self.in_game) = (Some(connection), true);
        Ok(choice)
    }
}

/// The hundredths of a stone in an `info` line.
pub fn read_score(line: &str) -> Option<i32> {
    line.split_whitespace().skip_while(|&word| word != "cp").nth(1)?.parse().ok()
}

/// Reads a `bestmove` line.
pub fn read_reply<G: Game>(
    position: &Position<G>,
    reply: &str,
    centistones: Option<i32>,
) -> Result<Choice, String> {
    let game = position.game();
    let mv = game.parse_move(position.state(), reply.split_whitespace().nth(1).unwrap_or_default());
    let mv = mv.map_err(|error| format!("the engine moved illegally: {error}"))?;
    let margin = centistones.map(|centistones| centistones as f32 / 100.0);
    let scale = if game.keeps_score() { game.stones_in_play(&game.start()).max(1) } else { 1 };
    let value = margin.map_or(0.0, |margin| (margin / scale as f32).clamp(-1.0, 1.0));
    Ok(Choice { value, margin: margin.filter(|_| game.keeps_score()), ..Choice::plain(mv) })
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
    fn choose(&mut self, position: &Position<G>, _: &mut Stream, _: &Limits) -> Result<Choice> {
        self.ask_for_move(position).map_err(|reason| Error::new(ErrorKind::Engine, reason))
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

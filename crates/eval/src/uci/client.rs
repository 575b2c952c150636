//! Outside engines, driven in Aalina's dialect of UCI.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cairn_core::{
    Error, ErrorKind, Game, Limits, Position, Result, Stopwatch, Stream, excerpt, require,
};
use cairn_games::records::joined_moves;
use cairn_search::{Agent, Choice};

use super::connection::{Connection, Setting, TURN};
use super::replies::{read_reply, read_score};

/// How far an engine may overrun its time for a move.
const GRACE: Duration = Duration::from_secs(3);
/// How long it may think when it is given a depth.
const DEPTH_TIME: Duration = Duration::from_secs(120);

/// An engine's command, and its processes that are between games.
pub struct Engine {
    command: Vec<String>,
    settings: Vec<Setting>,
    /// The command for each move, and how long its answer may take.
    go: String,
    patience: Duration,
    idle: Mutex<Vec<Connection>>,
}

impl Engine {
    /// Starts one process, so that a mistyped command is refused before any game.
    pub fn new(words: &[String], limits: &Limits) -> Result<Self> {
        let (mut command, mut settings) = (Vec::new(), Vec::new());
        for word in words {
            let Some(setting) = word.strip_prefix("option.") else {
                command.push(word.clone());
                continue;
            };
            let shown = excerpt(word);
            require!(!word.contains(char::is_control), "`{shown}` is not one line");
            let Some((name, value)) = setting.split_once('=') else {
                return Err(Error::input(format!("`{shown}` is not option.NAME=VALUE")));
            };
            settings.push((name.to_owned(), value.to_owned()));
        }
        require!(!command.is_empty(), "an engine needs a command");
        let (go, time) = match (limits.depth, limits.time) {
            // Without a time, Aalina would use a few seconds.
            (Some(depth), None) => (format!("go depth {depth}"), DEPTH_TIME),
            (None, Some(time)) => (String::from("go"), time),
            _ => return Err(Error::input("an engine needs either a depth or a time")),
        };
        let go = format!("{go} movetime {}", time.as_millis());

        let refused = |error: Error| error.with_kind(ErrorKind::Input);
        let mut first = Connection::open(&command).map_err(refused)?;
        if !settings.is_empty() {
            first.greet(&settings, &Limits::NONE).map_err(refused)?;
        }
        let patience = time.saturating_add(GRACE);
        Ok(Self { command, settings, go, patience, idle: Mutex::new(vec![first]) })
    }

    pub fn session(&self) -> Session<'_> {
        Session { engine: self, connection: None, in_game: false }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn connect(&self, stops: &Limits) -> Result<Connection> {
        let idle = self.idle().pop();
        let mut connection = match idle {
            Some(connection) => connection,
            None => Connection::open(&self.command)?,
        };
        connection.greet(&self.settings, stops)?;
        Ok(connection)
    }
}

/// One thread's use of an engine.
pub struct Session<'e> {
    engine: &'e Engine,
    connection: Option<Connection>,
    in_game: bool,
}

impl Session<'_> {
    fn ask_for_move<G: Game>(&mut self, position: &Position<G>, stops: &Limits) -> Result<Choice> {
        let Engine { settings, go, patience, .. } = self.engine;
        let in_game = std::mem::take(&mut self.in_game);
        // Held outside `self` until the move is in, so that a failure ends the process.
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.engine.connect(stops)?,
        };
        if !in_game {
            let is_turn_set = settings.iter().any(|(name, _)| name.eq_ignore_ascii_case(TURN));
            if connection.offers(TURN) && !is_turn_set {
                let side = ["south", "north"][position.mover().index()];
                connection.send(&format!("setoption name {TURN} value {side}"));
            }
            connection.new_game(stops)?;
        }
        connection.send(&position_command(position));
        let (watch, mut score) = (Stopwatch::start(), None);
        let reply = connection.ask(go, "bestmove", *patience, stops, |line| {
            if let Some(later) = read_score(line) {
                score = Some(later.in_units_of(connection.stone).after(score));
            }
        })?;
        let engine_time = Some(watch.elapsed());
        let choice = Choice { engine_time, ..read_reply(position, &reply, score)? };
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
        choice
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

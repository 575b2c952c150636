//! A conversation with one process of an outside engine.

use std::time::Duration;

use cairn_core::{Error, ErrorKind, Limits, Result, excerpt};

use super::process::{Process, Silence};
use super::replies::{USUAL_STONE, stone_of};

/// How long an engine may take to start, or to get ready for a game. Some load a large network.
const STARTUP: Duration = Duration::from_secs(120);
/// The most options that are remembered, so that a babbling engine cannot fill memory.
const MAX_OPTIONS: usize = 1000;
/// The option that tells Aalina its side.
pub const TURN: &str = "EngineTurn";

/// An option's name and value.
pub type Setting = (String, String);

pub struct Connection {
    process: Process,
    is_greeted: bool,
    /// The names of its options.
    offered: Vec<String>,
    /// The `cp` of one stone in its scores.
    pub stone: f32,
}

impl Connection {
    pub fn open(command: &[String]) -> Result<Self> {
        let process = Process::spawn(command).map_err(|cause| {
            let message = format!("cannot start the engine `{}`: {cause}", command[0]);
            Error::new(ErrorKind::Engine, message)
        })?;
        Ok(Self { process, is_greeted: false, offered: Vec::new(), stone: USUAL_STONE })
    }

    pub fn send(&self, line: &str) {
        self.process.send(line);
    }

    pub fn offers(&self, option: &str) -> bool {
        self.offered.iter().any(|name| name == option)
    }

    /// Learns the engine's name and options and makes the `settings`, unless that is done already.
    pub fn greet(&mut self, settings: &[Setting], stops: &Limits) -> Result<()> {
        if self.is_greeted {
            return Ok(());
        }
        let answer = exchange(&self.process, "uci", "uciok", STARTUP, stops, |line| {
            if let Some(name) = line.strip_prefix("id name ") {
                self.stone = stone_of(name.trim());
            } else if let Some(option) = line.strip_prefix("option name ")
                && self.offered.len() < MAX_OPTIONS
            {
                let (name, _) = option.split_once(" type ").unwrap_or((option, ""));
                self.offered.push(name.trim().to_owned());
            }
        });
        match answer {
            Ok(_) => self.is_greeted = true,
            // This is no forfeit, since a rating would say nothing of an engine that never played.
            Err(Silence::TimedOut) => {
                let message = format!("the engine did not answer `uci` within {STARTUP:?}");
                return Err(Error::input(message));
            }
            Err(Silence::Ended) => return Err(self.exited("uci")),
        }
        for (name, value) in settings {
            let known = self.offered.iter().find(|known| known.eq_ignore_ascii_case(name));
            let known =
                known.ok_or_else(|| Error::unknown("engine option", name, &self.offered))?;
            self.send(&format!("setoption name {known} value {value}"));
        }
        Ok(())
    }

    pub fn new_game(&self, stops: &Limits) -> Result<()> {
        self.send("ucinewgame");
        self.ask("isready", "readyok", STARTUP, stops, |_| {})?;
        Ok(())
    }

    /// Sends `request`, and reads until a line starts with `reply`. `other` sees the lines before.
    pub fn ask(
        &self,
        request: &str,
        reply: &str,
        patience: Duration,
        stops: &Limits,
        other: impl FnMut(&str),
    ) -> Result<String> {
        match exchange(&self.process, request, reply, patience, stops, other) {
            Ok(line) => Ok(line),
            Err(Silence::Ended) => Err(self.exited(request)),
            Err(Silence::TimedOut) => {
                let cause = format!("no `{reply}` within {patience:.1?} of `{request}`");
                Err(Error::new(ErrorKind::Engine, cause).within("the engine hung"))
            }
        }
    }

    fn exited(&self, request: &str) -> Error {
        let mut message = format!("the engine exited before it answered `{request}`");
        if let Some(words) = self.process.last_words() {
            message += &format!(", saying: {}", excerpt(&words));
        }
        Error::new(ErrorKind::Engine, message)
    }
}

fn exchange(
    process: &Process,
    request: &str,
    reply: &str,
    patience: Duration,
    stops: &Limits,
    mut other: impl FnMut(&str),
) -> Result<String, Silence> {
    process.send(request);
    let budget = Limits::time(patience).and(stops).start();
    loop {
        let line = process.receive(&budget)?;
        if line.split_whitespace().next() == Some(reply) {
            return Ok(line);
        }
        other(&line);
    }
}

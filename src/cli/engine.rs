//! `cairn engine`: a player behind Aalina's dialect of UCI.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use cairn_core::{Game, Position, Purpose, Result, Stop, Stream, excerpt};
use cairn_eval::{read_limits, read_position};
use cairn_games::records::joined_moves;
use cairn_io::files;
use cairn_search::Agent;
use cairn_solve::Solver;

use super::console::say;
use super::options::Global;
use crate::players::load_player;

const NULL_MOVE: &str = "0000";
/// How long searches may go on after `quit` or the end of input. A piped script is read at once,
/// and its searches should not be cut short by its last line.
const LAST_SEARCH: Duration = Duration::from_secs(2);

/// Let another program play a player, over UCI on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn engine kalah:6x4 runs/kalah-6x4@800")]
pub struct Args {
    /// A game id
    pub game: String,
    /// A player; the limits of `go` can only shorten its search
    player: String,
}

/// A line of input, with the flag that a later `stop` or `quit` raises.
type Request = (String, Stop);

/// Reads on a thread of its own, so that `stop` and `isready` are heard during a search.
/// `searches` counts the `go` commands that have been read and not finished.
fn listen(searches: Arc<AtomicUsize>) -> Receiver<Request> {
    let (requests, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut stop = Stop::new();
        let read =
            || files::read_line().inspect_err(|error| _ = say!("info string error: {error}"));
        while let Ok(Some(line)) = read() {
            if line == "isready" && searches.load(Ordering::SeqCst) > 0 {
                let _ = say!("readyok");
                continue;
            }
            searches.fetch_add(
                usize::from(line.split_whitespace().next() == Some("go")),
                Ordering::SeqCst,
            );
            if line == "stop" {
                std::mem::take(&mut stop).raise();
            }
            let is_quit = line == "quit";
            if requests.send((line, stop.clone())).is_err() || is_quit {
                break;
            }
        }
        drop(requests);
        std::thread::sleep(LAST_SEARCH);
        stop.raise();
    });
    receiver
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let player = load_player(solver, &self.player)?;
        let searches = Arc::new(AtomicUsize::new(0));
        let mut session = Session {
            game: solver.game(),
            agent: player.agent(),
            position: Some(Position::start(solver.game())),
            random: Stream::new(global.seed(), Purpose::Players, &[]),
            held: None,
        };
        for (line, stop) in listen(Arc::clone(&searches)) {
            let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
            match command {
                "uci" => say!(
                    "id name Cairn {} {}\nid author The Cairn developers\nuciok",
                    env!("CARGO_PKG_VERSION"),
                    player.name()
                )?,
                "isready" => say!("readyok")?,
                "ucinewgame" => session.agent.new_game(),
                "position" => session.set_position(rest)?,
                "go" => {
                    session.release()?;

                    let reply = session.go(rest, &stop);
                    searches.fetch_sub(1, Ordering::SeqCst);
                    session.held = Some(reply?);
                    // The protocol forbids an answer to these before `stop`.
                    if !rest.split_whitespace().any(|word| word == "infinite" || word == "ponder") {
                        session.release()?;
                    }
                }
                "stop" | "ponderhit" => session.release()?,
                "quit" => break,
                "" | "setoption" | "debug" => {}
                _ => say!("info string unknown command `{}`", excerpt(command))?,
            }
        }
        session.release()
    }
}

struct Session<'a, G: Game> {
    game: &'a G,
    agent: Box<dyn Agent<G> + 'a>,
    /// `None` after a bad position, so that no move is given for the one before it.
    position: Option<Position<G>>,
    random: Stream,
    /// A `bestmove` line that waits for `stop`.
    held: Option<String>,
}

impl<G: Game> Session<'_, G> {
    fn release(&mut self) -> Result<()> {
        self.held.take().map_or(Ok(()), |reply| say!("{reply}"))
    }

    fn set_position(&mut self, text: &str) -> Result<()> {
        let position = read_position(self.game, text);
        self.position = position.as_ref().ok().cloned();
        position.map(drop).or_else(|error| say!("info string error: {error}"))
    }

    /// Searches, prints `info`, and returns the `bestmove` line.
    fn go(&mut self, limits: &str, stop: &Stop) -> Result<String> {
        let Some(position) = self.position.as_ref().filter(|position| position.ending().is_none())
        else {
            return Ok(format!("bestmove {NULL_MOVE}"));
        };
        let limits = read_limits(limits, position.mover()).until(stop);
        let name = match self.agent.choose(position, &mut self.random, &limits) {
            Ok(choice) => {
                let score = (100.0 * choice.margin.unwrap_or(choice.value)).round() as i32;
                let depth = if choice.draw.is_some() {
                    choice.line.len()
                } else {
                    choice.steps.max(1) as usize
                };
                say!(
                    "info depth {depth} score cp {score} pv {}",
                    joined_moves(self.game, *position.state(), &choice.line)
                )?;
                self.game.engine_move(position.state(), choice.mv)
            }
            Err(error) => {
                say!("info string error: {error}")?;
                String::from(NULL_MOVE)
            }
        };
        Ok(format!("bestmove {name}"))
    }
}

//! `cairn engine`: a player behind Aalina's dialect of UCI.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use cairn_core::{Game, Purpose, Result, Seat, Stop, Stream, excerpt};
use cairn_eval::{EngineSession, Go, load_player};
use cairn_io::files;
use cairn_solve::Solver;

use crate::console::say;
use crate::options::Global;

/// How long a search may go on once the input has ended, or has moved on from a `go` with no
/// limits. A piped script is read at once, and its searches should not be cut short by that.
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

/// What the listener can do to one search.
#[derive(Clone, Default)]
struct Signals {
    stop: Stop,
    /// The move that it ponders on has been played, so its clock begins.
    ponderhit: Stop,
}

fn raise_after(flags: Vec<Stop>, delay: Duration) {
    thread::spawn(move || {
        thread::sleep(delay);
        flags.iter().for_each(Stop::raise);
    });
}

/// Reads on a thread of its own, so that `stop` and `isready` are heard during a search.
/// `searches` counts the `go` commands that have been read and not finished.
fn listen(searches: Arc<AtomicUsize>) -> Receiver<(String, Signals)> {
    let (requests, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut last = (Go::default(), Signals::default());
        let mut unstopped: Vec<Stop> = Vec::new();
        let read =
            || files::read_line().inspect_err(|error| _ = say!("info string error: {error}"));
        while let Ok(Some(line)) = read() {
            let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
            let (go, signals) = &last;
            match command {
                "isready" if searches.load(SeqCst) > 0 => {
                    let _ = say!("readyok");
                    continue;
                }
                "stop" => unstopped.drain(..).for_each(|stop| stop.raise()),
                "ponderhit" => signals.ponderhit.raise(),
                "go" => {
                    if searches.fetch_add(1, SeqCst) == 0 {
                        unstopped.clear();
                    } else if go.infinite || (go.ponder && !signals.ponderhit.is_raised()) {
                        signals.stop.raise();
                    } else if !go.has_limits() {
                        raise_after(vec![signals.stop.clone()], LAST_SEARCH);
                    }
                    last = (Go::read(rest), Signals::default());
                    unstopped.push(last.1.stop.clone());
                }
                _ => {}
            }
            let is_quit = command == "quit";
            if requests.send((line, last.1.clone())).is_err() || is_quit {
                break;
            }
        }
        raise_after(unstopped, LAST_SEARCH);
    });
    receiver
}

/// Stops a search `time` after its `ponderhit`.
fn time_from_ponderhit(signals: Signals, time: Duration) {
    thread::spawn(move || {
        while !signals.ponderhit.is_raised() && !signals.stop.is_raised() {
            thread::sleep(Duration::from_millis(2));
        }
        thread::sleep(time);
        signals.stop.raise();
    });
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let player = load_player(solver, &self.player)?;
        let random = Stream::new(global.seed(), Purpose::Players, &[]);
        let mut session = EngineSession::new(solver.game(), player.agent(), random);
        let searches = Arc::new(AtomicUsize::new(0));
        // The protocol forbids an answer to `go infinite` or `go ponder` until it is asked for.
        let mut held: Option<(String, Go)> = None;
        for (line, signals) in listen(Arc::clone(&searches)) {
            let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
            let is_asked_for = |(_, go): &mut (String, Go)| {
                ["stop", "go"].contains(&command) || (command == "ponderhit" && !go.infinite)
            };
            held.take_if(is_asked_for).map_or(Ok(()), |(reply, _)| say!("{reply}"))?;
            let complain = |error| say!("info string error: {error}");
            match command {
                "uci" => {
                    say!(
                        "id name Cairn {} {}\nid author The Cairn developers",
                        env!("CARGO_PKG_VERSION"),
                        player.name()
                    )?;
                    for (name, value) in session.agent.options() {
                        say!("option name {name} type string default {value}")?;
                    }
                    say!("uciok")?;
                }
                "isready" => say!("readyok")?,
                "ucinewgame" => session.agent.new_game(),
                "position" => session.set_position(rest.trim()).or_else(complain)?,
                "setoption" => session.set_option(rest.trim()).or_else(complain)?,
                "go" => {
                    let go = Go::read(rest);
                    let mover =
                        session.position.as_ref().map_or(Seat::First, |position| position.mover());
                    let mut limits = go.limits(mover).until(&signals.stop);
                    if let Some(time) = limits.time.take_if(|_| go.ponder) {
                        time_from_ponderhit(signals.clone(), time);
                    }
                    let (info, reply) = session.go(&go, &limits);
                    searches.fetch_sub(1, SeqCst);
                    info.iter().try_for_each(|line| say!("{line}"))?;
                    if go.infinite || go.ponder {
                        held = Some((reply, go));
                    } else {
                        say!("{reply}")?;
                    }
                }
                "quit" => break,
                "" | "stop" | "ponderhit" | "debug" => {}
                _ => say!("info string unknown command `{}`", excerpt(command))?,
            }
        }
        held.map_or(Ok(()), |(reply, _)| say!("{reply}"))
    }
}

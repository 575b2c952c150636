//! `cairn play`.

use std::hash::{BuildHasher, RandomState};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use cairn_core::{
    Budget, Ending, ErrorKind, Game, GameExt, Limits, Move, Outcome, Position, Purpose, Result,
    Seat, Stream, require,
};
use cairn_eval::Analysis;
use cairn_games::records::{self, Header};
use cairn_io::duration::today;
use cairn_io::files::{self, IfBusy, Output, OutputKind};
use cairn_models::builtin_model;
use cairn_net::NEWEST_MODEL;
use cairn_search::{Agent, Choice};
use cairn_solve::{ExactValue, OracleExt, Question, Solver};

use crate::advice::advised;
use crate::analyse::opinion;
use crate::console::say;
use crate::options::{EngineArgs, Global, SeatArg, position_or_start};
use crate::signals;

/// What the oracle may spend while a person waits.
fn glance() -> Budget {
    Limits::nodes(10_000_000).and(&Limits::time(Duration::from_millis(700))).start()
}
/// A person would not want a level to play the same game every time.
fn fresh_seed() -> u64 {
    RandomState::new().hash_one(())
}

const HELP: &str = "Type a move, or: hint, undo, moves, resign, help, quit.";

/// Play a game in the terminal
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn play oware
  cairn play togyzkumalak --against level:3
  cairn play kalah:6x4 --against runs/kalah-6x4@800
  cairn play nim:1,3,5,7 --against perfect --seat second")]
pub struct Args {
    /// A game id
    pub game: String,
    /// The opponent [default: builtin@800, or else this game's model in runs/, or else minimax:8]
    #[arg(long, value_name = "PLAYER")]
    against: Option<String>,
    /// Your seat
    #[arg(long, default_value = "first", ignore_case = true)]
    seat: SeatArg,
    /// Begin in this position
    #[arg(long, value_name = "POSITION")]
    from: Option<String>,
    /// Add the game to this file [default: runs/played-GAME.txt, .ogn or .pgn]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        require!(!global.json, "play is for people and has no --json; programs use `cairn engine`");
        let slug = files::slug(&solver.game().id());
        let run = Path::new("runs").join(&slug);
        let usual = if builtin_model(solver.game()).is_ok() {
            String::from("builtin@800")
        } else if run.join(NEWEST_MODEL).exists() {
            format!("{}@800", run.display())
        } else {
            String::from("minimax:8")
        };
        let usual_file = format!("runs/played-{slug}.{}", records::extension(solver.game()));
        let opponent = self.engine.load(solver, self.against.as_ref().unwrap_or(&usual))?;
        let mut table = Table {
            solver,
            position: position_or_start(solver.game(), self.from.as_deref())?,
            you: self.seat.into(),
            name: opponent.name(),
            agent: opponent.agent(),
            file: self.save.clone().unwrap_or(usual_file.into()),
            random: Stream::new(
                global.seed.or(opponent.is_level().then(fresh_seed)).unwrap_or(1),
                Purpose::Players,
                &[],
            ),
            early_end: None,
        };
        // Games that are played at once share their file, so it is held only while it is written.
        drop(open_records(solver.game(), &table.file)?);
        let side = if solver.game().keeps_score() {
            [" (South)", " (North)"][table.you.index()]
        } else {
            ""
        };
        say!(
            "{}: you are the {} player{side}, against {}.\n{HELP}",
            solver.game().id(),
            table.you.name(),
            table.name
        )?;
        let played = table.play();
        signals::before_ending(None);
        table.saver()()?;
        played
    }
}

fn open_records<G: Game>(game: &G, path: &Path) -> Result<Output> {
    let name = format!("a file of {} games that can take another", game.id());
    OutputKind::new(&name, |text| records::can_append(game, text)).if_busy(IfBusy::Wait).open(path)
}

struct Table<'a, G: Game> {
    solver: &'a Solver<G>,
    position: Position<G>,
    you: Seat,
    name: &'a str,
    agent: Box<dyn Agent<G> + 'a>,
    random: Stream,
    file: PathBuf,
    /// The winner and the cause, if the game was not played out.
    early_end: Option<(Seat, &'static str)>,
}

impl<G: Game> Table<'_, G> {
    fn play(&mut self) -> Result<()> {
        loop {
            signals::before_ending(Some(Box::new(self.saver())));
            let ending = self.position.ending();
            if ending.is_none() && self.position.mover() != self.you {
                let choice = match self.think() {
                    Err(error) if error.kind() == ErrorKind::Engine => {
                        self.early_end = Some((self.you, "forfeit"));
                        return say!("You win by forfeit: {error}");
                    }
                    choice => choice?,
                };
                let view = self.view(&choice, "Its");
                self.make(choice.mv)?;
                say!("{view}")?;
                continue;
            }
            say!("\n{}\n", self.solver.game().diagram(self.position.state()))?;
            if let Some(ending) = ending {
                return self.announce(ending);
            }
            if !self.ask()? {
                return Ok(());
            }
        }
    }

    fn announce(&self, ending: Ending) -> Result<()> {
        let cause = self
            .position
            .ending_cause()
            .map(|cause| format!("The game is over: {cause}. "))
            .unwrap_or_default();
        let verdict = match ending.outcome(self.you) {
            Outcome::Win => "You win",
            Outcome::Draw => "A draw",
            Outcome::Loss => "You lose",
        };
        let points = ending.score().map(|score| {
            format!(", {} to {}", score[self.you.index()], score[self.you.other().index()])
        });
        say!("{cause}{verdict}{}.", points.unwrap_or_default())
    }

    fn think(&mut self) -> Result<Choice> {
        self.agent.choose(&self.position, &mut self.random, &Limits::NONE)
    }

    /// The agent's estimate for the mover, and beside it the exact value if that is known.
    fn view(&self, choice: &Choice, whose: &str) -> String {
        let bounds = self.solver.oracle().solve(&self.position, Question::Margin, &mut glance());
        let exact = bounds
            .outcome()
            .map(|_| format!("; exact: {}", ExactValue::new(self.solver.game(), bounds)));
        format!(
            "  {whose} prospects: {}{}",
            opinion(&Analysis::new(&self.position, choice)),
            exact.unwrap_or_default()
        )
    }

    /// Prompts until the position changes. Returns false if the person leaves.
    fn ask(&mut self) -> Result<bool> {
        let game = self.solver.game();
        loop {
            let Some(line) = prompt("Your move: ")? else { return Ok(false) };
            let state = *self.position.state();
            match line.to_lowercase().as_str() {
                "quit" | "q" | "exit" => return Ok(false),
                "resign" => {
                    self.early_end = Some((self.you.other(), "resignation"));
                    return say!("You resign.").map(|()| false);
                }
                "" | "help" | "?" => say!("{HELP}")?,
                "moves" => {
                    let names: Vec<String> =
                        game.moves(&state).iter().map(|&mv| game.format_move(&state, mv)).collect();
                    say!("{}", names.join(" "))?;
                }
                "hint" => self.hint()?,
                "undo" | "u" => {
                    let earlier = &self.position.states()[..self.position.plies()];
                    if let Some(ply) =
                        earlier.iter().rposition(|state| game.mover(state) == self.you)
                    {
                        self.position.rewind(ply);
                        return Ok(true);
                    }
                    say!("You have no move to take back.")?;
                }
                _ => match records::read_move(&self.position, &line) {
                    Ok(mv) => return self.make(mv).map(|()| true),
                    Err(error) => say!("{error}.")?,
                },
            }
        }
    }

    fn hint(&mut self) -> Result<()> {
        let game = self.solver.game();
        let state = *self.position.state();
        match self.think() {
            Ok(choice) => say!(
                "{} would play {}.\n{}",
                self.name,
                game.format_move(&state, choice.mv),
                self.view(&choice, "Your")
            )?,
            Err(error) => say!("{} has no hint: {error}", self.name)?,
        }
        let best = self.solver.oracle().best_move(&mut self.position, &mut glance());
        best.map_or(Ok(()), |(mv, _)| say!("  Perfect play: {}.", game.format_move(&state, mv)))
    }

    /// Plays a move and says what it did.
    fn make(&mut self, mv: Move) -> Result<()> {
        let game = self.solver.game();
        let before = *self.position.state();
        let mover = self.position.mover();
        self.position.push(mv);
        let mut effects = Vec::new();
        let captured = game.captures(&before, mv);
        if captured > 0 {
            effects.push(format!("captures {captured}"));
        }
        if self.position.ending().is_none() && self.position.mover() == mover {
            effects.push(String::from(if game.keeps_score() {
                "earns an extra turn"
            } else {
                "keeps the turn"
            }));
        }
        let who = if mover == self.you {
            String::from("You play")
        } else {
            format!("{} plays", self.name)
        };
        let effects = if effects.is_empty() {
            String::new()
        } else {
            format!(", which {}", effects.join(" and "))
        };
        say!("{who} {}{effects}.", game.format_move(&before, mv))
    }

    /// Saving the game as it stands, to be done now or on Ctrl-C.
    fn saver(&self) -> impl Fn() -> Result<()> + Send + use<G> {
        let (game, path) = (self.solver.game().clone(), self.file.clone());
        let moves = self.position.line();
        let players = Seat::BOTH.map(|seat| if seat == self.you { "you" } else { self.name });
        let date = today();
        let header =
            Header { players, date: Some(&date), early_end: self.early_end, ..Header::default() };
        let record = records::write_game(&self.position, &header);
        move || {
            if moves.is_empty() {
                return Ok(());
            }
            let unsaved = |error| advised(&error, &format!(". The game was: {moves}"));
            let output = open_records(&game, &path).map_err(unsaved)?;
            output.append(&record).map_err(unsaved)?;
            match records::write_singly(&path, std::slice::from_ref(&record))? {
                Some(alone) => say!(
                    "The game is saved in {}, and by itself in {}.",
                    path.display(),
                    alone.display()
                ),
                None => say!("The game is saved in {}.", path.display()),
            }
        }
    }
}

/// A line of input, or `None` at its end.
fn prompt(text: &str) -> Result<Option<String>> {
    let mut output = std::io::stdout();
    // A failure here shows at the next line that is printed.
    let _ = write!(output, "{text}").and_then(|()| output.flush());
    let line = files::read_line()?;
    // A terminal echoes what is typed, which ends the prompt's line.
    if line.is_none() || !std::io::stdin().is_terminal() {
        say!("{}", line.as_deref().unwrap_or_default())?;
    }
    Ok(line)
}

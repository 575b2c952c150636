//! `cairn play`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::analyse::opinion;
use super::console::say;
use super::exploit::SeatArg;
use super::options::{EngineArgs, GameCommand, Global, position_or_start};
use super::signals;
use super::solve::Proved;
use crate::budget::Budget;
use crate::error::{Error, Result, require};
use crate::game::{Game, GameExt, History, Move, Outcome, Seat};
use crate::games::Kit;
use crate::oracle::{OracleExt, Question};
use crate::player::{Agent, Caps, Choice, Failure, NEWEST_MODEL, builtin_model};
use crate::seed::{Purpose, Stream};
use crate::{files, records};

/// What the oracle may spend while a person waits.
const GLANCE: Budget = Budget { nodes: 10_000_000, time: Some(Duration::from_millis(700)) };
const HELP: &str = "Type a move, or: hint, undo, moves, help, quit.";

/// Play a game in the terminal
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn play oware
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

impl GameCommand for Args {
    fn run<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<()> {
        require!(!global.json, "play is for people and has no --json; programs use `cairn engine`");
        let slug = files::slug(&kit.game.id());
        let run = Path::new("runs").join(&slug);
        let usual = if builtin_model(&kit.game).is_ok() {
            String::from("builtin@800")
        } else if run.join(NEWEST_MODEL).exists() {
            format!("{}@800", run.display())
        } else {
            String::from("minimax:8")
        };
        let opponent = self.engine.load(kit, self.against.as_ref().unwrap_or(&usual))?;
        let mut table = Table {
            kit,
            history: History::new(&kit.game, position_or_start(&kit.game, self.from.as_deref())?),
            you: self.seat.into(),
            name: &opponent.name,
            agent: opponent.agent(),
            file: self.save.clone().unwrap_or_else(|| {
                format!("runs/played-{slug}.{}", records::extension(kit)).into()
            }),
            random: Stream::new(global.seed(), Purpose::Players, &[]),
        };
        let side =
            if kit.game.keeps_score() { [" (South)", " (North)"][table.you.index()] } else { "" };
        say!(
            "{}: you are the {} player{side}, against {}.\n{HELP}",
            kit.game.id(),
            table.you.name(),
            table.name
        )?;
        let played = table.play();
        signals::before_ending(None);
        table.saver()()?;
        played
    }
}

struct Table<'a, G: Game> {
    kit: &'a Kit<G>,
    history: History<'a, G>,
    you: Seat,
    name: &'a str,
    agent: Box<dyn Agent<G> + 'a>,
    random: Stream,
    file: PathBuf,
}

impl<G: Game> Table<'_, G> {
    fn play(&mut self) -> Result<()> {
        loop {
            signals::before_ending(Some(Box::new(self.saver())));
            let ending = self.history.ending();
            if ending.is_none() && self.history.mover() != self.you {
                let choice = match self.think() {
                    Err(Failure::Forfeit(reason)) => return say!("You win by forfeit: {reason}"),
                    choice => choice?,
                };
                let view = self.view(&choice, "Its");
                self.make(choice.mv)?;
                say!("{view}")?;
                continue;
            }
            say!("\n{}\n", self.kit.game.diagram(self.history.state()))?;
            if let Some(ending) = ending {
                let verdict = match ending.outcome(self.you) {
                    Outcome::Win => "You win",
                    Outcome::Draw => "A draw",
                    Outcome::Loss => "You lose",
                };
                let points = |score: [f32; 2]| {
                    format!(", {} to {}", score[self.you.index()], score[self.you.other().index()])
                };
                let cause = match self.kit.game.ending(self.history.state()) {
                    Some(_) => "",
                    None if self.history.is_capped() => "The game has reached its ply cap. ",
                    None => "The position has occurred before, which ends the game. ",
                };
                return say!("{cause}{verdict}{}.", ending.score().map(points).unwrap_or_default());
            }
            if !self.ask()? {
                return Ok(());
            }
        }
    }

    fn think(&mut self) -> Result<Choice, Failure> {
        self.agent.choose(&self.history, &mut self.random, &Caps::default())
    }

    /// The agent's estimate for the mover, and beside it the exact value if that is known.
    fn view(&self, choice: &Choice, whose: &str) -> String {
        let bounds = self.kit.oracle.solve(&self.history, Question::Margin, &mut GLANCE.start());
        let exact =
            bounds.outcome().map(|_| format!("; exact: {}", Proved::new(&self.kit.game, bounds)));
        format!("  {whose} prospects: {}{}", opinion(choice), exact.unwrap_or_default())
    }

    /// Prompts until the position changes. Returns false if the person leaves.
    fn ask(&mut self) -> Result<bool> {
        let game = &self.kit.game;
        loop {
            let Some(line) = prompt("Your move: ")? else { return Ok(false) };
            let state = *self.history.state();
            match line.to_lowercase().as_str() {
                "quit" | "q" | "exit" | "resign" => return Ok(false),
                "" | "help" | "?" => say!("{HELP}")?,
                "moves" => {
                    let names: Vec<String> =
                        game.moves(&state).iter().map(|&mv| game.format_move(&state, mv)).collect();
                    say!("{}", names.join(" "))?;
                }
                "hint" => self.hint()?,
                "undo" | "u" => {
                    let earlier = &self.history.states()[..self.history.plies()];
                    if let Some(ply) =
                        earlier.iter().rposition(|state| game.mover(state) == self.you)
                    {
                        self.history.rewind(ply);
                        return Ok(true);
                    }
                    say!("You have no move to take back.")?;
                }
                _ => match game.parse_move(&state, &line) {
                    Ok(mv) => return self.make(mv).map(|()| true),
                    Err(error) => say!("{error}.")?,
                },
            }
        }
    }

    fn hint(&mut self) -> Result<()> {
        let (game, state) = (&self.kit.game, *self.history.state());
        match self.think() {
            Ok(choice) => say!(
                "{} would play {}.\n{}",
                self.name,
                game.format_move(&state, choice.mv),
                self.view(&choice, "Your")
            )?,
            Err(failure) => say!("{} has no hint: {}", self.name, Error::from(failure))?,
        }
        let best = self.kit.oracle.best_move(&mut self.history, &mut GLANCE.start());
        best.map_or(Ok(()), |(mv, _)| say!("  Perfect play: {}.", game.format_move(&state, mv)))
    }

    /// Plays a move and says what it did.
    fn make(&mut self, mv: Move) -> Result<()> {
        let (game, before, mover) = (&self.kit.game, *self.history.state(), self.history.mover());
        self.history.play(mv);
        let mut effects = Vec::new();
        effects.extend(
            Some(game.captures(&before, mv))
                .filter(|&stones| stones > 0)
                .map(|stones| format!("captures {stones}")),
        );
        if self.history.ending().is_none() && self.history.mover() == mover {
            let is_turn = game.keeps_score();
            effects.push(String::from(if is_turn {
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
        let (path, moves) = (self.file.clone(), self.history.line());
        let players = Seat::BOTH.map(|seat| if seat == self.you { "you" } else { self.name });
        let record = records::write_game(self.kit, &self.history, players, None);
        move || {
            if moves.is_empty() {
                return Ok(());
            }
            let saved = path
                .parent()
                .map_or(Ok(()), files::create_folder)
                .and_then(|()| files::append(&path, |_| record.clone().into()));
            saved.map_err(|error| Error::failure(format!("{error}. The game was: {moves}")))?;
            say!("The game is saved in {}.", path.display())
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

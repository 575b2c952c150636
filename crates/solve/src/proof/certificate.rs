//! A certificate's file, which `docs/proofs.md` describes: a header, and then the answers.

use std::path::Path;

use cairn_core::{Error, Game, GameExt, Move, Position, Result, excerpt, require};
use cairn_io::files;
use cairn_walk::{Book, Goal, Key, depends_on_history};
use rustc_hash::FxHashSet;

const TITLE: &str = "Cairn certificate, version ";
/// The answer that leaves a position to exact search.
const SEARCH: &str = "*";
const MAX_PLIES: usize = 2000;
const ANSWERS_PER_LINE: u64 = 40;

pub struct Certificate {
    pub game: String,
    pub position: String,
    pub margin: i32,
    answers: String,
}

/// The answers in a certificate, and those of them that are left to exact search.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub answers: u64,
    pub searched: u64,
}

impl Certificate {
    /// One with no answers yet.
    pub fn new<G: Game>(root: &Position<G>, margin: i32) -> Self {
        let game = root.game();
        let mut position = game.format_position(&root.states()[0]);
        if root.plies() > 0 {
            position += &format!(" moves {}", root.line());
        }
        Self { game: game.id(), position, margin, answers: String::new() }
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path)?).map_err(|error| error.within(path.display()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut rest = text;
        let mut field = |name: &str| -> Result<String> {
            let (line, after) = rest.trim_start().split_once('\n').unwrap_or((rest.trim(), ""));
            rest = after;
            let Some(value) = line.strip_prefix(name) else {
                let message = format!("this is not a certificate: it lacks the line `{name}...`");
                return Err(Error::input(message));
            };
            Ok(value.trim().to_owned())
        };
        let version = field(TITLE)?;
        require!(
            version == "1" || version == "2",
            "it has format version {}, and this Cairn reads versions up to 2",
            excerpt(&version)
        );
        let (game, position) = (field("game ")?, field("position ")?);
        let margin = if version == "1" { String::from("1") } else { field("margin ")? };
        let Ok(margin) = margin.parse::<i16>() else {
            return Err(Error::input(format!("`{}` is not a margin", excerpt(&margin))));
        };
        Ok(Self { game, position, margin: margin.into(), answers: rest.to_owned() })
    }

    /// What it claims. A plain win has the three lines of version 1.
    pub fn header(&self) -> String {
        let Self { game, position, margin, .. } = self;
        match margin {
            1 => format!("{TITLE}1\ngame {game}\nposition {position}\n"),
            _ => format!("{TITLE}2\ngame {game}\nposition {position}\nmargin {margin}\n"),
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}\n", self.header(), self.answers.trim_end())
    }

    /// Answers every defence by the book, or by exact search where the book has no move.
    pub fn fill<G: Game>(&mut self, root: &Position<G>, book: &Book) -> Result<Counts> {
        let goal = Goal { seat: root.mover(), margin: self.margin };
        let mut written = 0;
        in_order(root, goal, &mut |position, key| {
            let mv = book.get(&key).copied();
            match mv {
                Some(mv) => self.answers += &position.game().format_move(position.state(), mv),
                None => self.answers += SEARCH,
            }
            written += 1;
            self.answers.push(if written % ANSWERS_PER_LINE == 0 { '\n' } else { ' ' });
            Ok(mv)
        })
    }

    /// The move that it gives in each position. It fails unless each defence has one legal answer.
    pub fn book<G: Game>(&self, root: &Position<G>) -> Result<(Book, Counts)> {
        let goal = Goal { seat: root.mover(), margin: self.margin };
        let (mut book, mut answers) = (Book::default(), self.answers.split_whitespace());
        let counts = in_order(root, goal, &mut |position, key| match answers.next() {
            None => Err(Error::input(format!("the defence `{}` has no answer", position.line()))),
            Some(SEARCH) => Ok(None),
            Some(answer) => {
                let mv = position.game().parse_move(position.state(), answer);
                let mv =
                    mv.map_err(|error| error.within(format!("after `{}`", position.line())))?;
                book.entry(key).or_insert(mv);
                Ok(Some(mv))
            }
        })?;
        require!(answers.next().is_none(), "it has answers to no defence");
        Ok((book, counts))
    }
}

type Answerer<'a, G> = dyn FnMut(&Position<G>, Key) -> Result<Option<Move>> + 'a;

/// Goes through the winner's positions in the order of the file. `answer` gives the move to go on
/// with.
fn in_order<G: Game>(
    root: &Position<G>,
    goal: Goal,
    answer: &mut Answerer<'_, G>,
) -> Result<Counts> {
    let mut position = root.clone();
    let (mut counts, mut answered) = (Counts::default(), FxHashSet::default());
    // Each move that waits, with the plies before it.
    let mut waiting: Vec<(usize, Move)> = Vec::new();
    loop {
        let plies = position.plies();
        require!(plies < MAX_PLIES, "a line has over {MAX_PLIES} plies");
        let key = Key::of_position(&position, goal);
        if goal.is_reached(&position).is_some() || answered.contains(&key) {
            // The line needs no more answers.
        } else if position.mover() == goal.seat {
            let mv = answer(&position, key)?;
            counts.answers += 1;
            counts.searched += u64::from(mv.is_none());
            waiting.extend(mv.map(|mv| (plies, mv)));
            if mv.is_some() && !depends_on_history(&position) {
                answered.insert(key);
            }
        } else {
            waiting.extend(position.legal_moves().into_iter().rev().map(|mv| (plies, mv)));
        }
        let Some((plies, mv)) = waiting.pop() else { return Ok(counts) };
        position.rewind(plies);
        position.push(mv);
    }
}

/// The id of the game that a certificate is about.
pub fn certified_game(path: &Path) -> Result<String> {
    Ok(Certificate::open(path)?.game)
}

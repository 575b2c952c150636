//! A walk as its callers see it: questions, limits, progress and resuming.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use cairn_core::{
    Game, Limits, Move, Position, Progress, Purpose, Result, Stop, Stream, require, thousands,
};
use cairn_io::{duration, files};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::goal::Goal;
use crate::key::{Key, counts_plies};
use crate::snapshot;
use crate::stack::{Advice, Answer, Node, Stack, Terms};
use crate::table::Table;

/// The positions that one thread plays moves in at a time.
const CHUNK: usize = 256;
const SHORTEST_SAVE_INTERVAL: Duration = Duration::from_secs(2);
/// The wait after a save is this many times as long as the save.
const SAVE_SPACING: u32 = 30;
const BAR_INTERVAL: Duration = Duration::from_millis(250);
const NEWS_INTERVAL: Duration = Duration::from_secs(30);
/// A half-written file that has lain this long is a killed process's.
const ABANDONED: Duration = Duration::from_secs(600);
/// With less of the tree settled, an estimate could be wrong by any factor.
const LEAST_ESTIMATED: f64 = 0.001;
/// The tag of what is known from outside the walk.
const RECALLED: u8 = u8::MAX;
/// What an entry of the book may take, while the map grows.
const BOOK_ENTRY_BYTES: u64 = 66;

/// The move that holds in each of some positions.
pub type Book = FxHashMap<Key, Move>;

/// Says what to try in a position.
pub trait Adviser<G: Game> {
    /// Advice for each position, or `None` for those that a stop in `stops` left no time for. They
    /// are the goal's seat's, and the defender's too unless its last advice was sure.
    fn advise(&mut self, positions: &[Position<G>], stops: &Limits) -> Result<Vec<Option<Advice>>>;

    /// The most positions to be asked about at once.
    fn batch(&self) -> usize {
        2048
    }

    /// Advisers that share a walk and may differ in a position have different tags.
    fn tag(&self) -> u8 {
        0
    }

    /// Whether the book has every move that holds, or only those that were not the first.
    fn books_every_move(&self) -> bool {
        false
    }
}

/// All that a walk has done.
#[derive(Default, Serialize, Deserialize)]
struct Work {
    table: Table,
    book: Book,
    answers: FxHashMap<Key, Answer>,
    /// The question that the stack is about, and the time that it has had.
    question: Key,
    stack: Stack,
    time: Duration,
    examined: u64,
}

/// Answers questions one after another, and remembers what it can for the next.
pub struct Walk {
    work: Work,
    memory_bytes: u64,
    stops: Limits,
    /// It stops once it has examined this many positions.
    pub limit: u64,
    /// What progress calls it.
    task: &'static str,
    progress: Progress,
    file: Option<(PathBuf, Key)>,
    /// When the file, the bar and a notice are due.
    due: [Instant; 3],
}

impl Walk {
    /// A walk that heeds the time and the stops in `limits`.
    pub fn new(
        task: &'static str,
        memory_bytes: u64,
        limits: &Limits,
        progress: &Progress,
    ) -> Self {
        let mut stops = limits.stops();
        if let Some(time) = limits.time {
            stops = stops.until(&Stop::after(time));
        }
        let now = Instant::now();
        Self {
            work: Work::default(),
            memory_bytes,
            stops,
            limit: u64::MAX,
            task,
            progress: progress.clone(),
            file: None,
            due: [SHORTEST_SAVE_INTERVAL, BAR_INTERVAL, NEWS_INTERVAL].map(|wait| now + wait),
        }
    }

    /// What tells one walk's file from another's: the game's rules, and all else that is in
    /// `terms`.
    pub fn subject<G: Game>(game: &G, terms: &impl Hash) -> Key {
        // Some random games stand for the rules, which a user's own program may change under one
        // id.
        let mut random = Stream::new(0, Purpose::Conformance, &[]);
        let mut games = Vec::new();
        for _ in 0..20 {
            let mut position = Position::start(game);
            while position.ending().is_none() {
                position.push(random.pick(&position.legal_moves()));
            }
            let margin = position.ending().map(|ending| ending.margin(position.mover()));
            games.push(Key::of(&(position.states(), margin)));
        }
        Key::of(&(game.id(), games, terms))
    }

    /// Goes on from the file at `path` if there is one, and saves to it from now on.
    pub fn keep_in(&mut self, path: &Path, subject: Key) -> Result<()> {
        if path.exists() {
            match snapshot::load(path, subject)? {
                Some(work) => {
                    self.work = work;
                    let examined = thousands(self.work.examined);
                    self.progress.notice(&format!("Resuming after {examined} positions."));
                }
                None => {
                    let path = path.display();
                    self.progress.notice(&format!("{path} is damaged; beginning again."));
                }
            }
        }
        files::remove_partials(path.parent().unwrap_or(path), ABANDONED);
        self.file = Some((path.to_owned(), subject));
        Ok(())
    }

    /// As [`keep_in`](Self::keep_in), in a folder that has a file for each subject.
    pub fn keep_among(&mut self, folder: &Path, subject: Key) -> Result<()> {
        self.keep_in(&folder.join(format!("{subject}.walk")), subject)
    }

    /// Saves the walk, if it has a file.
    pub fn save(&mut self) -> Result<()> {
        let began = Instant::now();
        if let Some((path, subject)) = &self.file {
            snapshot::save(path, *subject, &self.work)?;
        }
        self.due[0] = Instant::now() + (began.elapsed() * SAVE_SPACING).max(SHORTEST_SAVE_INTERVAL);
        Ok(())
    }

    /// Removes the file of a walk that has nothing left to do.
    pub fn finish(self) {
        if let Some((path, _)) = &self.file {
            // A file that will not go holds only true answers.
            let _ = std::fs::remove_file(path);
        }
    }

    pub fn into_book(self) -> Book {
        self.work.book
    }

    /// Its stops, among them its clock.
    pub fn stops(&self) -> &Limits {
        &self.stops
    }

    /// The positions of both seats that it has examined, earlier calls included.
    pub fn examined(&self) -> u64 {
        self.work.examined
    }

    pub fn book(&self) -> &Book {
        &self.work.book
    }

    /// A rough estimate for the question under way, once part of it is settled.
    pub fn seconds_left(&self) -> Option<f64> {
        let done = self.work.stack.share_done();
        (done >= LEAST_ESTIMATED).then(|| self.work.time.as_secs_f64() * (1.0 - done) / done)
    }

    /// The lines of the question under way that are not settled.
    pub fn open_lines(&self) -> Vec<Vec<Move>> {
        self.work.stack.open_lines()
    }

    /// What `find` says of a goal, kept with the walk so that a later call need not ask again.
    pub fn recall<G: Game>(
        &mut self,
        position: &Position<G>,
        goal: Goal,
        find: impl FnOnce(&Limits) -> Option<bool>,
    ) -> Option<bool> {
        let question = Key::of_position(position, goal).tagged(RECALLED);
        if let Some(answer) = self.work.answers.get(&question) {
            return Some(*answer == Answer::Holds);
        }
        let holds = find(&self.stops)?;
        let answer = if holds { Answer::Holds } else { Answer::Fails(Vec::new()) };
        self.work.answers.insert(question, answer);
        Some(holds)
    }

    /// Whether the adviser's moves reach `goal` from `root` against every defence. At a limit it
    /// returns `None`, and goes on from there when it is asked the same again.
    pub fn ask<G: Game>(
        &mut self,
        root: &Position<G>,
        goal: Goal,
        adviser: &mut dyn Adviser<G>,
    ) -> Result<Option<Answer>> {
        if let Some(holds) = goal.is_reached(root) {
            return Ok(Some(if holds {
                Answer::Holds
            } else {
                Answer::Fails(root.played().into())
            }));
        }
        let question = Key::of_position(root, goal).tagged(adviser.tag());
        if let Some(answer) = self.work.answers.get(&question) {
            return Ok(Some(answer.clone()));
        }
        if self.work.question != question {
            self.work.stack = Stack::new(Node { is_sure: true, ..node(root, goal) });
            (self.work.question, self.work.time) = (question, Duration::ZERO);
        }
        let mut began = Instant::now();
        while self.work.stack.answer.is_none()
            && self.work.examined < self.limit
            && !self.stops.is_stopped()
        {
            self.step(root, goal, adviser)?;
            let now = Instant::now();
            self.work.time += now - std::mem::replace(&mut began, now);
            self.tell_and_save(now)?;
        }
        self.progress.task(self.task, 1, 1);
        let answer = self.work.stack.answer.clone();
        self.work.answers.extend(answer.clone().map(|answer| (question, answer)));
        Ok(answer)
    }

    fn step<G: Game>(
        &mut self,
        root: &Position<G>,
        goal: Goal,
        adviser: &mut dyn Adviser<G>,
    ) -> Result<()> {
        let Work { table, book, stack, examined, .. } = &mut self.work;
        let eighth = self.memory_bytes / 8;
        require!(
            book.len() as u64 * BOOK_ENTRY_BYTES <= 3 * eighth,
            Unsolved: "the {} moves found so far fill their share of the memory; raise --memory",
            thousands(book.len() as u64)
        );
        let terms = &mut Terms {
            table,
            table_capacity: Table::capacity(4 * eighth),
            book,
            books_every_move: adviser.books_every_move(),
            tag: adviser.tag(),
            batch: adviser.batch(),
            stack_bytes: eighth as usize,
            ply_cap: if counts_plies(root.game()) { usize::MAX } else { root.game().ply_cap() },
        };
        if !stack.next.is_empty() {
            if advise(&mut stack.next, root, adviser, &self.stops)? {
                *examined += stack.next.len() as u64;
                stack.descend(terms);
            }
        } else if stack.has_children() {
            stack.gather(terms);
        } else {
            let moves = stack.next_moves();
            for child in play(stack.batch(), &moves, root, goal) {
                stack.add(child, terms);
            }
        }
        Ok(())
    }

    fn tell_and_save(&mut self, now: Instant) -> Result<()> {
        let [save, bar, news] = self.due.map(|due| now >= due);
        if bar {
            self.due[1] = now + BAR_INTERVAL;
            let done = (1000.0 * self.work.stack.share_done()) as u64;
            self.progress.task(self.task, done.min(999), 1000);
        }
        if news {
            self.due[2] = now + NEWS_INTERVAL;
            let left = match self.seconds_left() {
                Some(left) => format!("roughly {} left", duration::format(left)),
                None => String::from("too early for an estimate"),
            };
            let examined = thousands(self.work.examined);
            self.progress.notice(&format!("{examined} positions so far; {left}."));
        }
        if save { self.save() } else { Ok(()) }
    }
}

/// Gets advice for the nodes that need it. Returns whether they all have it now.
fn advise<G: Game>(
    nodes: &mut [Node],
    root: &Position<G>,
    adviser: &mut dyn Adviser<G>,
    stops: &Limits,
) -> Result<bool> {
    let asked: Vec<&mut Node> = nodes.iter_mut().filter(|node| node.needs_advice()).collect();
    if asked.is_empty() {
        return Ok(true);
    }
    let reach = |position: &mut Position<G>, node: &&mut Node| -> Position<G> {
        follow(position, &node.line);
        position.clone()
    };
    let positions: Vec<Position<G>> =
        asked.par_iter().with_min_len(CHUNK).map_with(root.clone(), reach).collect();
    for (node, advice) in asked.into_iter().zip(adviser.advise(&positions, stops)?) {
        node.advice = advice;
    }
    Ok(!nodes.iter().any(Node::needs_advice))
}

/// The node after each move, which is that of a node in `batch`.
fn play<G: Game>(
    batch: &[Node],
    moves: &[(usize, Move)],
    root: &Position<G>,
    goal: Goal,
) -> Vec<Node> {
    let child = |position: &mut Position<G>, &(parent, mv): &(usize, Move)| -> Node {
        follow(position, &batch[parent].line);
        position.push(mv);
        match goal.is_reached(position) {
            Some(holds) => {
                let line = if holds { Vec::new() } else { position.played().into() };
                Node { line, parent, advice: Some(Advice::Settled(holds)), ..Node::default() }
            }
            None => Node { parent, is_sure: batch[parent].is_sure, ..node(position, goal) },
        }
    };
    moves.par_iter().with_min_len(CHUNK).map_with(root.clone(), child).collect()
}

fn node<G: Game>(position: &Position<G>, goal: Goal) -> Node {
    let is_ours = position.mover() == goal.seat;
    Node {
        line: position.played().into(),
        key: Key::of_position(position, goal),
        is_ours,
        moves: if is_ours { Vec::new() } else { position.legal_moves() },
        ..Node::default()
    }
}

/// Takes `position` to the end of `line`. Neighbours in a batch share most of their moves.
fn follow<G: Game>(position: &mut Position<G>, line: &[Move]) {
    let shared = position.played().iter().zip(line).take_while(|(a, b)| a == b).count();
    position.rewind(shared);
    for &mv in &line[shared..] {
        position.push(mv);
    }
}

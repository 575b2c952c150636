//! The order of a walk: depth first, a batch of positions at a time.
//!
//! It is an AND/OR search. A position of ours holds if one of its advised moves does, and a
//! position of the defender's if all its moves do. Each level of the stack is a batch, with the
//! children that wait below it. All of it is plain data that one thread changes, so a walk is the
//! same on any number of threads and can be saved between any two steps.

use std::collections::VecDeque;

use cairn_core::Move;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::key::Key;
use crate::table::{Entry, Table};
use crate::walk::Book;

/// The levels among which the stack's memory is divided.
const USUAL_DEPTH: usize = 128;

/// What an adviser makes of a position.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Advice {
    /// Whether the goal is reached from here, on the adviser's word.
    Settled(bool),
    /// The moves to try, in order. The defender's are all tried in any case.
    Try {
        moves: Vec<Move>,
        /// Whether the goal will very likely be reached, so that the order of the defences does not
        /// matter and they can be tried together.
        is_sure: bool,
    },
}

/// Whether a goal is reached against every defence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    Holds,
    /// With the moves of the last line that failed.
    Fails(Vec<Move>),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Node {
    /// The moves that lead here.
    pub line: Vec<Move>,
    pub key: Key,
    /// Its parent's place in the level above.
    pub parent: usize,
    pub is_ours: bool,
    pub is_sure: bool,
    /// The defender's legal moves, or our advised ones.
    pub moves: Vec<Move>,
    pub advice: Option<Advice>,
    pub tally: Tally,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    /// The moves that have been played, and those of them that are settled.
    tried: usize,
    settled: usize,
    is_closed: bool,
    height: u16,
    work: u32,
}

impl Node {
    pub fn needs_advice(&self) -> bool {
        self.advice.is_none() && (self.is_ours || !self.is_sure)
    }

    /// About the memory that it takes with its children.
    fn bytes(&self) -> usize {
        (size_of::<Self>() + 64 + 2 * self.line.len()) * (2 + self.moves.len())
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Level {
    batch: Vec<Node>,
    children: VecDeque<Node>,
}

/// What stays the same while one question is walked.
pub struct Terms<'a> {
    pub table: &'a mut Table,
    pub table_capacity: usize,
    pub book: &'a mut Book,
    pub books_every_move: bool,
    /// The adviser's.
    pub tag: u8,
    pub batch: usize,
    pub stack_bytes: usize,
    /// The ply cap, unless keys tell plies apart.
    pub ply_cap: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Stack {
    /// The first has one node of its own, whose only child is the root.
    levels: Vec<Level>,
    /// The next batch, until all of it has been advised.
    pub next: Vec<Node>,
    last_failure: Vec<Move>,
    pub answer: Option<Answer>,
}

impl Stack {
    pub fn new(root: Node) -> Self {
        let above = Node { moves: vec![Move::new(0)], ..Node::default() };
        let above = Node { tally: Tally { tried: 1, ..Tally::default() }, ..above };
        let levels = vec![Level { batch: vec![above], children: [root].into() }];
        Self { levels, ..Self::default() }
    }

    fn top(&mut self) -> &mut Level {
        self.levels.last_mut().expect("the first level stays")
    }

    /// The batch whose moves are being played.
    pub fn batch(&self) -> &[Node] {
        &self.levels[self.levels.len() - 1].batch
    }

    /// Moves waiting children to the next batch, unless the table knows them.
    pub fn gather(&mut self, terms: &mut Terms<'_>) {
        let (mut keys, mut twins, mut bytes) = (FxHashSet::default(), Vec::new(), 0);
        while self.next.len() < terms.batch
            && bytes <= terms.stack_bytes / USUAL_DEPTH.max(self.levels.len())
            && let Some(child) = self.top().children.pop_front()
        {
            if self.top().batch[child.parent].tally.is_closed {
                continue;
            }
            let known = terms.table.get(child.key.tagged(terms.tag));
            match known.filter(|entry| child.line.len() + usize::from(entry.height) < terms.ply_cap)
            {
                Some(Entry { holds, height, .. }) => {
                    self.report(self.levels.len() - 1, child.parent, holds, (height, 0), terms);
                }
                None if keys.insert(child.key) => {
                    bytes += child.bytes();
                    self.next.push(child);
                }
                // The table will know it by its next turn.
                None => twins.push(child),
            }
        }
        self.top().children.extend(twins);
    }

    /// Makes the next batch, which has been advised, the top level.
    pub fn descend(&mut self, terms: &mut Terms<'_>) {
        let batch = std::mem::take(&mut self.next);
        let (depth, count) = (self.levels.len(), batch.len());
        self.levels.push(Level { batch, children: VecDeque::new() });
        for index in 0..count {
            let parent = self.levels[depth].batch[index].parent;
            let is_orphan = self.levels[depth - 1].batch[parent].tally.is_closed;
            let node = &mut self.levels[depth].batch[index];
            node.tally = Tally { is_closed: is_orphan, work: 1, ..Tally::default() };
            match node.advice.take() {
                _ if is_orphan => {}
                Some(Advice::Settled(holds)) => {
                    if !holds {
                        self.last_failure.clone_from(&node.line);
                    }
                    self.close(depth, index, holds, terms);
                }
                Some(Advice::Try { moves, is_sure }) => {
                    node.is_sure = is_sure;
                    if node.is_ours {
                        node.moves = moves;
                    } else {
                        let rank = |mv: &Move| moves.iter().position(|advised| advised == mv);
                        node.moves.sort_by_key(|mv| rank(mv).unwrap_or(usize::MAX));
                    }
                }
                None => {}
            }
        }
    }

    /// The moves to play next, each with its node's place in the [`batch`](Self::batch). A batch
    /// that has none left is taken off the stack.
    pub fn next_moves(&mut self) -> Vec<(usize, Move)> {
        let mut moves = Vec::new();
        for (index, node) in self.top().batch.iter_mut().enumerate() {
            if !node.tally.is_closed {
                let untried = &node.moves[node.tally.tried..];
                let count = if node.is_sure && !node.is_ours { untried.len() } else { 1 };
                moves.extend(untried[..count].iter().map(|&mv| (index, mv)));
                node.tally.tried += count;
            }
        }
        if moves.is_empty() {
            self.levels.pop();
        }
        moves
    }

    /// Takes the position after one of the [`next_moves`](Self::next_moves).
    pub fn add(&mut self, child: Node, terms: &mut Terms<'_>) {
        let Some(Advice::Settled(holds)) = child.advice else {
            return self.top().children.push_back(child);
        };
        if !holds && self.answer.is_none() {
            self.last_failure = child.line;
        }
        self.report(self.levels.len() - 1, child.parent, holds, (0, 0), terms);
    }

    /// Tells a node whether one of its moves holds, and that move's height and work.
    fn report(
        &mut self,
        depth: usize,
        index: usize,
        holds: bool,
        (height, work): (u16, u32),
        terms: &mut Terms<'_>,
    ) {
        let Node { is_ours, moves, tally, .. } = &mut self.levels[depth].batch[index];
        if tally.is_closed {
            return;
        }
        tally.settled += 1;
        tally.height = tally.height.max(height.saturating_add(1));
        tally.work = tally.work.saturating_add(work).saturating_add(1);
        if holds == *is_ours || tally.settled == moves.len() {
            self.close(depth, index, holds, terms);
        }
    }

    fn close(&mut self, depth: usize, index: usize, holds: bool, terms: &mut Terms<'_>) {
        let node = &mut self.levels[depth].batch[index];
        node.tally.is_closed = true;
        if depth == 0 {
            let line = std::mem::take(&mut self.last_failure);
            self.answer = Some(if holds { Answer::Holds } else { Answer::Fails(line) });
            return;
        }
        let Tally { tried, settled, height, work, .. } = node.tally;
        if holds && node.is_ours && tried > usize::from(!terms.books_every_move) {
            terms.book.entry(node.key).or_insert(node.moves[tried - 1]);
        }
        let (key, parent) = (node.key.tagged(terms.tag), node.parent);
        let is_capped = node.line.len() + usize::from(height) >= terms.ply_cap;
        if settled < tried {
            self.abandon_below(depth);
        }
        self.report(depth - 1, parent, holds, (height, work), terms);
        // The failure that answers a question is not kept, so that a later one finds its whole
        // line.
        if !is_capped && !matches!(self.answer, Some(Answer::Fails(_))) {
            let entry = Entry { holds, height, work: work.ilog2() as u8 };
            terms.table.insert(key, entry, terms.table_capacity);
        }
    }

    /// Closes the nodes whose parents no longer need them.
    fn abandon_below(&mut self, depth: usize) {
        for below in depth + 1..self.levels.len() {
            let (upper, lower) = self.levels.split_at_mut(below);
            for node in &mut lower[0].batch {
                node.tally.is_closed |= upper[below - 1].batch[node.parent].tally.is_closed;
            }
        }
    }

    /// Whether the top batch has children that have not been looked at.
    pub fn has_children(&self) -> bool {
        !self.levels[self.levels.len() - 1].children.is_empty()
    }

    /// The share of the tree that is settled, if all the defences in a position are equally large.
    pub fn share_done(&self) -> f64 {
        let mut below: Vec<(usize, f64)> = Vec::new();
        for level in self.levels.iter().rev() {
            let held = |node: &Node| if node.is_ours { 0.0 } else { node.tally.settled as f64 };
            let mut done: Vec<f64> = level.batch.iter().map(held).collect();
            for (parent, share) in below.drain(..) {
                done[parent] += share;
            }
            for (node, done) in level.batch.iter().zip(done) {
                if !node.tally.is_closed {
                    let parts = if node.is_ours { 1 } else { node.moves.len() };
                    below.push((node.parent, done / parts as f64));
                }
            }
        }
        below.first().map_or(0.0, |&(_, share)| share)
    }

    /// The lines that are being walked or that wait, and the defences that have not been tried.
    pub fn open_lines(&self) -> Vec<Vec<Move>> {
        let mut lines: Vec<Vec<Move>> = self.next.iter().map(|node| node.line.clone()).collect();
        for Level { batch, children } in self.levels.iter().skip(1) {
            let waiting = children.iter().filter(|child| !batch[child.parent].tally.is_closed);
            lines.extend(waiting.map(|child| child.line.clone()));
            for node in batch.iter().filter(|node| !node.tally.is_closed) {
                lines.push(node.line.clone());
                let untried = node.moves[node.tally.tried..].iter().filter(|_| !node.is_ours);
                lines.extend(untried.map(|&mv| [node.line.as_slice(), &[mv]].concat()));
            }
        }
        lines
    }
}

//! Retrograde analysis: the margin that each player is sure of, in a graph with cycles.
//!
//! For each margin from the greatest down, the positions that are sure of it spread backwards, a ply
//! in each step. Where a repetition ends the game, a player is also sure of a margin in a trap: a set
//! of positions in which they can keep the play, and where any repetition pays that much.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU64};

use rayon::prelude::*;

use super::guarantees::{Node, Packing, UNSETTLED};
use crate::layer_cache::GoOn;
use crate::oracle::Bounds;
use crate::pages::zeroed_table;

/// The most moves that a position may have.
pub const MOST_MOVES: usize = 31;
/// Nodes that a thread takes at a time.
const CHUNK: usize = 1 << 13;

/// Where a move leads.
pub enum Successor {
    /// Out of the graph for good, with these bounds for its maker.
    Exit(Bounds),
    Within {
        position: usize,
        /// Whether the same player moves there.
        again: bool,
    },
}

/// Numbered positions and their moves.
pub trait Graph: Sync {
    fn positions(&self) -> usize;

    /// No margin is further from 0 than this, which is below 127.
    fn widest(&self) -> i32;

    /// Gives each move. A position has at least one.
    fn successors(&self, position: usize, found: impl FnMut(Successor));

    /// Gives the other end of each [`Successor::Within`] that leads here, with its `again`.
    fn predecessors(&self, position: usize, found: impl FnMut(usize, bool));

    /// The mover's margin if the game ends because this position has come back.
    fn if_repeated(&self, position: usize) -> i32;
}

/// What play that never leaves the graph is worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cycles {
    /// A margin of 0.
    Level,
    /// What the first position to come back pays.
    Repeat,
    /// It may be anything.
    Unknown,
}

/// A node until it is settled.
#[derive(Clone, Copy)]
struct Open {
    /// Among the moves that leave the graph, the mover's best.
    exit: i8,
    /// The other moves, less those that have been settled.
    moves: u8,
}

impl Open {
    #[inline]
    fn from_bits(bits: u16) -> Option<Self> {
        (bits >= UNSETTLED).then_some(Self { exit: bits as i8, moves: (bits >> 8) as u8 & 31 })
    }

    #[inline]
    fn bits(self) -> u16 {
        UNSETTLED | u16::from(self.moves) << 8 | u16::from(self.exit as u8)
    }

    #[inline]
    fn is_sure_of(self, margin: i32, node: Node) -> bool {
        i32::from(self.exit) >= margin && (node.is_mover() || self.moves == 0)
    }
}

struct Analysis<'a, G> {
    graph: &'a G,
    cells: Vec<AtomicU16>,
    go_on: GoOn<'a>,
    visits: AtomicU64,
}

/// The entries of `Guarantees`. `None` if it is told to stop, or if a step does not fit its entry.
pub fn analyse(graph: &impl Graph, cycles: Cycles, go_on: GoOn<'_>) -> Option<Vec<u16>> {
    let (widest, cells) = (graph.widest(), zeroed_table(2 * graph.positions()));
    let packing = Packing::new(widest);
    let analysis = Analysis { graph, cells, go_on, visits: AtomicU64::new(0) };
    let mut occurs = analysis.survey()?;
    let pays = if cycles == Cycles::Repeat { analysis.pays() } else { Vec::new() };
    for &pay in &pays {
        occurs[usize::from(pay as u8)] = true;
    }

    let least = if cycles == Cycles::Level { 0 } else { -widest };
    for margin in (least + 1..=widest).rev().filter(|&margin| occurs[usize::from(margin as u8)]) {
        let mut frontier = analysis.open_nodes(|node, open| open.is_sure_of(margin, node));
        analysis.settle(&frontier, packing.entry(margin, 0, false)?);
        for step in 1.. {
            let is_trap = frontier.is_empty();
            let entry = packing.entry(margin, step, is_trap)?;
            if !is_trap {
                frontier = analysis.spread(&frontier, margin, entry)?;
                continue;
            }
            if cycles == Cycles::Repeat {
                frontier = analysis.trap(margin, &pays);
            }
            if frontier.is_empty() {
                break;
            }
            analysis.settle(&frontier, entry);
        }
    }

    let mut entries: Vec<u16> = analysis.cells.into_iter().map(AtomicU16::into_inner).collect();
    entries.par_chunks_exact_mut(2).for_each(|pair| {
        for (own, other) in [(0, pair[1]), (1, pair[0])] {
            if pair[own] >= UNSETTLED {
                // With level cycles, a player can hold the other to what the other is sure of.
                let is_held = cycles == Cycles::Level && other < UNSETTLED;
                pair[own] = packing.furthest(if is_held { -packing.margin(other) } else { least });
            }
        }
    });
    Some(entries)
}

impl<G: Graph> Analysis<'_, G> {
    /// Each position is visited once forwards, and at most twice backwards.
    fn visit(&self, count: usize) -> Option<()> {
        (self.go_on)(self.visits.fetch_add(count as u64, Relaxed) / 3).then_some(())
    }

    #[inline]
    fn open(&self, node: Node) -> Option<Open> {
        Open::from_bits(self.cells[node.index()].load(Relaxed))
    }

    fn settle(&self, nodes: &[Node], entry: u16) {
        for node in nodes {
            self.cells[node.index()].store(entry, Relaxed);
        }
    }

    fn open_nodes(&self, is_wanted: impl Fn(Node, Open) -> bool + Sync) -> Vec<Node> {
        let chunks = self.cells.par_chunks(CHUNK).enumerate().map(|(chunk, cells)| {
            let mut nodes = Vec::new();
            for (node, cell) in ((chunk * CHUNK) as u32..).map(Node).zip(cells) {
                if Open::from_bits(cell.load(Relaxed)).is_some_and(|open| is_wanted(node, open)) {
                    nodes.push(node);
                }
            }
            nodes
        });
        chunks.collect::<Vec<Vec<Node>>>().concat()
    }

    /// Looks at every position's moves. Returns which margins, as bytes, the exits have.
    fn survey(&self) -> Option<[bool; 256]> {
        let chunks = self.cells.par_chunks(CHUNK).enumerate().map(|(chunk, cells)| {
            let mut occurs = [false; 256];
            for (position, pair) in (chunk * CHUNK / 2..).zip(cells.chunks_exact(2)) {
                let none = i32::from(-i8::MAX);
                let (mut lower, mut upper, mut moves) = (none, none, 0);
                self.graph.successors(position, |successor| match successor {
                    Successor::Exit(exit) => {
                        (lower, upper) = (lower.max(exit.lower), upper.max(exit.upper));
                    }
                    Successor::Within { .. } => moves += 1,
                });
                for (cell, exit) in pair.iter().zip([lower as i8, -upper as i8]) {
                    cell.store(Open { exit, moves }.bits(), Relaxed);
                    occurs[usize::from(exit as u8)] = true;
                }
            }
            self.visit(cells.len() / 2).map(|()| occurs)
        });
        chunks.try_reduce(|| [false; 256], |a, b| Some(std::array::from_fn(|at| a[at] || b[at])))
    }

    /// Carries a margin a ply back, and returns the nodes that this settles.
    fn spread(&self, frontier: &[Node], margin: i32, entry: u16) -> Option<Vec<Node>> {
        let chunks = frontier.par_chunks(CHUNK / 8).map(|nodes| {
            // Listed first, so that their cache misses overlap.
            let mut earlier = Vec::with_capacity(4 * nodes.len());
            for node in nodes {
                self.graph.predecessors(node.position(), |position, again| {
                    earlier.push(node.across(position, again));
                });
            }
            earlier.retain(|&node| self.open(node).is_some());
            earlier.retain(|&node| {
                let update = |bits: u16| -> Option<u16> {
                    let mut open = Open::from_bits(bits)?;
                    open.moves -= 1;
                    let is_sure = node.is_mover() || open.is_sure_of(margin, node);
                    Some(if is_sure { entry } else { open.bits() })
                };
                let before = self.cells[node.index()].fetch_update(Relaxed, Relaxed, update);
                before.is_ok_and(|bits| update(bits) == Some(entry))
            });
            earlier.shrink_to_fit();
            self.visit(nodes.len()).map(|()| earlier)
        });
        Some(chunks.collect::<Option<Vec<Vec<Node>>>>()?.concat())
    }

    /// What each node pays if it is the first to come back. That takes two ways into it, unless
    /// the game began there.
    fn pays(&self) -> Vec<i8> {
        let pay = |position: usize| -> [i8; 2] {
            let mut ways = 0;
            self.graph.predecessors(position, |_, _| ways += 1);
            let pay = self.graph.if_repeated(position) as i8;
            if ways > 1 { [pay, -pay] } else { [self.graph.widest() as i8; 2] }
        };
        let pairs: Vec<[i8; 2]> = (0..self.graph.positions()).into_par_iter().map(pay).collect();
        pairs.into_flattened()
    }

    /// The open nodes that make a trap for `margin`.
    fn trap(&self, margin: i32, pays: &[i8]) -> Vec<Node> {
        let mut nodes = self.open_nodes(|node, open| {
            i32::from(pays[node.index()]) >= margin
                && (node.is_mover() || i32::from(open.exit) >= margin)
        });
        let members: Vec<AtomicBool> = bytemuck::zeroed_vec(pays.len());
        for node in &nodes {
            members[node.index()].store(true, Relaxed);
        }
        let is_member = |node: Node| members[node.index()].load(Relaxed);
        let can_stay = |node: Node| -> bool {
            let (mut some, mut all) = (false, true);
            self.graph.successors(node.position(), |successor| {
                if let Successor::Within { position, again } = successor {
                    let next = node.across(position, again);
                    let is_kept = is_member(next) || self.open(next).is_none();
                    (some, all) = (some || is_kept, all && is_kept);
                }
            });
            if node.is_mover() { some } else { all }
        };
        // A node that play cannot come back to is better off outside, where nothing repeats.
        let is_entered = |node: Node| -> bool {
            let mut is_entered = false;
            self.graph.predecessors(node.position(), |position, again| {
                is_entered |= is_member(node.across(position, again));
            });
            is_entered
        };
        for test in [&can_stay as &(dyn Fn(Node) -> bool + Sync), &is_entered] {
            let mut before = usize::MAX;
            while nodes.len() < before {
                before = nodes.len();
                nodes.par_iter().with_min_len(256).for_each(|&node| {
                    members[node.index()].store(test(node), Relaxed);
                });
                nodes.retain(|&node| is_member(node));
            }
        }
        nodes
    }
}

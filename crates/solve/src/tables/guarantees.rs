//! What each player is sure of in a graph with cycles, and what a game's history takes from that.
//!
//! A guarantee comes with a strategy: always move to the greatest entry. Entries never fall along
//! it, and they rise outside traps. So it repeats no position except in a trap, where a repetition
//! pays the guarantee.

use rustc_hash::FxHashSet;

use super::retrograde::{Graph, Successor};
use crate::oracle::Bounds;

/// Entries from this one up are left to the builder.
pub const UNSETTLED: u16 = 0xE000;

/// A position, seen by its mover or by the player who waits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(pub u32);

impl Node {
    #[inline]
    pub fn new(position: usize, is_mover: bool) -> Self {
        Self(2 * position as u32 + u32::from(!is_mover))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn position(self) -> usize {
        self.index() / 2
    }

    #[inline]
    pub fn is_mover(self) -> bool {
        self.0.is_multiple_of(2)
    }

    /// The same player's view of a neighbouring position, which has the same mover if `again`.
    #[inline]
    pub fn across(self, position: usize, again: bool) -> Self {
        Self::new(position, self.is_mover() == again)
    }

    /// The least that the mover's `bounds` leave to this player.
    #[inline]
    pub fn least(self, bounds: Bounds) -> i32 {
        if self.is_mover() { bounds.lower } else { -bounds.upper }
    }

    pub fn if_repeated(self, graph: &impl Graph) -> i32 {
        self.least(Bounds::exactly(graph.if_repeated(self.position())))
    }
}

/// Packs a margin, the step at which it was found and a flag for traps into 16 bits. A greater
/// entry has a greater margin, or is nearer to it.
#[derive(Clone, Copy)]
pub struct Packing {
    widest: i32,
    steps: u16,
}

impl Packing {
    /// For margins from `-widest` to `widest`.
    pub fn new(widest: i32) -> Self {
        Self { widest, steps: UNSETTLED / 2 / (2 * widest as u16 + 1) }
    }

    /// `None` if the step does not fit.
    pub fn entry(self, margin: i32, step: u16, is_trap: bool) -> Option<u16> {
        let nearness = (self.steps - 1).checked_sub(step)?;
        Some(self.furthest(margin) + 2 * nearness + u16::from(is_trap))
    }

    pub fn furthest(self, margin: i32) -> u16 {
        2 * (margin + self.widest) as u16 * self.steps
    }

    #[inline]
    pub fn margin(self, entry: u16) -> i32 {
        i32::from(entry / (2 * self.steps)) - self.widest
    }
}

fn is_trap(entry: u16) -> bool {
    entry % 2 == 1
}

/// Whether the strategy may lead from one entry to another.
fn may_lead(from: u16, to: u16) -> bool {
    to > from || (to == from && is_trap(from))
}

pub struct Guarantees {
    pub packing: Packing,
    /// By node.
    pub entries: Vec<u16>,
}

impl Guarantees {
    /// The mover's bounds with no history. A game that begins in a trap may come back to its start,
    /// even if there is only one way there, so it asks what that would pay.
    #[inline]
    pub fn fresh(&self, position: usize, if_repeated: impl Fn() -> i32) -> Bounds {
        let [lower, others] = [true, false].map(|is_mover| {
            let node = Node::new(position, is_mover);
            let entry = self.entries[node.index()];
            match is_trap(entry) {
                true => self.packing.margin(entry).min(node.least(Bounds::exactly(if_repeated()))),
                false => self.packing.margin(entry),
            }
        });
        Bounds { lower, upper: -others }
    }

    /// The mover's bounds after `earlier` positions, each with whether it had the same mover. It
    /// looks at up to `patience` positions to show that a strategy avoids them.
    pub fn after(
        &self,
        graph: &impl Graph,
        position: usize,
        earlier: &[(usize, bool)],
        patience: usize,
    ) -> Bounds {
        let earlier = if earlier.is_empty() { &[(position, true)] } else { earlier };
        let [lower, others] = [true, false].map(|is_mover| {
            self.guarantee(graph, Node::new(position, is_mover), earlier, patience)
        });
        Bounds { lower, upper: -others }
    }

    fn guarantee(
        &self,
        graph: &impl Graph,
        start: Node,
        earlier: &[(usize, bool)],
        patience: usize,
    ) -> i32 {
        let entry = |node: Node| self.entries[node.index()];
        let earlier = || earlier.iter().map(|&(position, again)| start.across(position, again));
        let margin = self.packing.margin(entry(start));
        // The least that a repetition on the way could pay, and the last entry at which one pays
        // too little.
        let (mut least, mut last) = (margin, 0);
        for node in earlier().filter(|&node| may_lead(entry(start), entry(node))) {
            let pay = node.if_repeated(graph);
            if pay < margin {
                (least, last) = (least.min(pay), last.max(entry(node)));
            }
        }
        if least == margin || patience == 0 {
            return least;
        }

        let earlier: FxHashSet<Node> = earlier().collect();
        let (mut reached, mut seen, mut stack) = (margin, FxHashSet::default(), vec![start]);
        while let Some(node) = stack.pop() {
            for next in self.strategy(graph, node, margin) {
                if earlier.contains(&next) {
                    reached = reached.min(next.if_repeated(graph));
                } else if may_lead(entry(next), last) && seen.insert(next) {
                    stack.push(next);
                }
            }
            if reached == least || seen.len() > patience {
                return least;
            }
        }
        reached
    }

    /// Where play may go within the graph, while the player of `node` makes for `margin`.
    fn strategy(&self, graph: &impl Graph, node: Node, margin: i32) -> Vec<Node> {
        let (mut next, mut can_leave) = (Vec::new(), false);
        graph.successors(node.position(), |successor| match successor {
            Successor::Exit(bounds) => can_leave |= bounds.lower >= margin,
            Successor::Within { position, again } => next.push(node.across(position, again)),
        });
        if node.is_mover() {
            next.sort_by_key(|next| std::cmp::Reverse(self.entries[next.index()]));
            next.truncate(usize::from(!can_leave));
        }
        next
    }
}

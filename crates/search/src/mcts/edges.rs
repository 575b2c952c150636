//! A node's moves, stored eight to a block so that one instruction weighs them all.

use cairn_core::Move;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*, u32x8};

use crate::evaluator::Estimate;
use crate::formulas::{self, Edge};

/// Moves in a block.
pub const WIDTH: usize = 8;
/// Far beyond any utility or logit.
pub const FAR: f32 = 1e9;

/// One number for each move of a block.
pub type Column = [f32; WIDTH];

/// For each place, a mask of that place alone.
static ONLY: [[u32; WIDTH]; WIDTH] = {
    let (mut masks, mut place) = ([[0; WIDTH]; WIDTH], 0);
    while place < WIDTH {
        masks[place][place] = u32::MAX;
        place += 1;
    }
    masks
};

/// What the search has learned about some moves. Unvisited moves and unused places hold zeros.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Block {
    /// Logits, until the node is normalised.
    pub prior: Column,
    pub visits: Column,
    value: Column,
    margin: Column,
    draw: Column,
    /// The node that each move leads to, or 0.
    pub child: [u32; WIDTH],
    pub moves: [Move; WIDTH],
    /// Whether each move's estimate is exact.
    pub proven: [bool; WIDTH],
}

impl Block {
    pub const EMPTY: Self = Self {
        prior: [0.0; WIDTH],
        visits: [0.0; WIDTH],
        value: [0.0; WIDTH],
        margin: [0.0; WIDTH],
        draw: [0.0; WIDTH],
        child: [0; WIDTH],
        moves: [Move::new(0); WIDTH],
        proven: [false; WIDTH],
    };

    /// For the player who makes the move.
    #[inline(always)]
    pub fn estimate(&self, place: usize) -> Estimate {
        Estimate { value: self.value[place], draw: self.draw[place], margin: self.margin[place] }
    }

    /// The places whose moves are not proven.
    #[inline(always)]
    pub fn open<S: Simd>(&self, simd: S) -> mask32x8<S> {
        i32x8::load_array(simd, self.proven.map(i32::from)).simd_eq(0)
    }

    /// Counts a visit, after which the move is worth `estimate`.
    #[inline(always)]
    pub fn visit<S: Simd>(&mut self, simd: S, place: usize, estimate: Estimate) {
        // Reading a column just after a write to a part of it stalls. So whole ones are written,
        // through a mask from a table: the compiler would turn a `select` into a partial write.
        let here = u32x8::load_array_ref(simd, &ONLY[place]);
        let updates = [
            (f32x8::load_array_ref(simd, &self.visits) + 1.0, &mut self.visits),
            (f32x8::splat(simd, estimate.value), &mut self.value),
            (f32x8::splat(simd, estimate.draw), &mut self.draw),
            (f32x8::splat(simd, estimate.margin), &mut self.margin),
        ];
        for (new, column) in updates {
            let old = f32x8::load_array_ref(simd, column).to_bits();
            f32x8::from_bits(old & !here | new.to_bits() & here).store_array(column);
        }
    }
}

/// One block, in registers.
pub struct Lanes<S: Simd> {
    pub legal: mask32x8<S>,
    pub visited: mask32x8<S>,
    pub prior: f32x8<S>,
    pub visits: f32x8<S>,
    pub utility: f32x8<S>,
}

/// A node, as selection rules see it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub blocks: &'a [Block],
    pub moves: usize,
    /// The sum of the moves' visits.
    pub visits: f32,
    /// The evaluator's own opinion, for the mover.
    pub estimate: Estimate,
    pub is_root: bool,
    /// What one stone of margin is worth, where a win is worth 1.
    pub stone_value: f32,
}

impl<'a> View<'a> {
    /// Calls `rule`, in a copy without loops if there is one block, as in most sowing games.
    #[inline(always)]
    pub fn unrolled<T>(self, mut rule: impl FnMut(Self) -> T) -> T {
        match self.blocks {
            [only] => rule(Self { blocks: std::slice::from_ref(only), ..self }),
            _ => rule(self),
        }
    }

    #[inline(always)]
    pub fn utility(&self, estimate: Estimate) -> f32 {
        formulas::utility(estimate, self.stone_value)
    }

    #[inline]
    pub fn edge(&self, index: usize) -> Edge {
        let (block, place) = (&self.blocks[index / WIDTH], index % WIDTH);
        Edge {
            mv: block.moves[place],
            proven: block.proven[place],
            prior: block.prior[place],
            visits: block.visits[place],
            estimate: block.estimate(place),
        }
    }

    /// The node that a move leads to, or 0.
    pub fn child(&self, index: usize) -> u32 {
        self.blocks[index / WIDTH].child[index % WIDTH]
    }

    pub fn edges(self) -> impl Iterator<Item = Edge> + Clone + 'a {
        (0..self.moves).map(move |index| self.edge(index))
    }

    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S, index: usize) -> Lanes<S> {
        let block = &self.blocks[index];
        let visits = f32x8::load_array_ref(simd, &block.visits);
        let margin = f32x8::load_array_ref(simd, &block.margin);
        Lanes {
            legal: first_places(simd, self.moves - index * WIDTH),
            visited: visits.simd_gt(0.0),
            prior: f32x8::load_array_ref(simd, &block.prior),
            visits,
            utility: f32x8::load_array_ref(simd, &block.value) + margin * self.stone_value,
        }
    }

    /// The move with the greatest prior.
    #[inline(always)]
    pub fn likeliest<S: Simd>(&self, simd: S) -> usize {
        let mut best = Best::default();
        for index in 0..self.blocks.len() {
            let lanes = self.lanes(simd, index);
            best.offer(index, lanes.prior, lanes.legal);
        }
        best.index
    }

    /// The search's estimate of the node.
    #[inline(always)]
    pub fn backup<S: Simd>(&self, simd: S, mixmax: f32) -> Estimate {
        let (mut total, mut best) = (self.estimate, Best::default());
        for (index, block) in self.blocks.iter().enumerate() {
            let Lanes { visited, visits, utility, .. } = self.lanes(simd, index);
            total.value += (visits * f32x8::load_array_ref(simd, &block.value)).reduce_sum();
            total.draw += (visits * f32x8::load_array_ref(simd, &block.draw)).reduce_sum();
            total.margin += (visits * f32x8::load_array_ref(simd, &block.margin)).reduce_sum();
            best.offer(index, utility, visited);
        }
        let best = self.blocks[best.index / WIDTH].estimate(best.index % WIDTH);
        formulas::backup(total, best, self.visits, mixmax)
    }
}

#[inline(always)]
pub fn first_places<S: Simd>(simd: S, count: usize) -> mask32x8<S> {
    i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_lt(count as i32)
}

/// The first move with the greatest score among those offered, or move 0 if no score is a number.
pub struct Best {
    score: f32,
    pub index: usize,
}

impl Default for Best {
    #[inline(always)]
    fn default() -> Self {
        Self { score: f32::NEG_INFINITY, index: 0 }
    }
}

impl Best {
    #[inline(always)]
    pub fn offer<S: Simd>(&mut self, block: usize, scores: f32x8<S>, eligible: mask32x8<S>) {
        let score = eligible.select(scores, f32x8::splat(scores.simd, -FAR)).reduce_max();
        let places = (scores.simd_eq(score) & eligible).to_bitmask();
        if score > self.score && places != 0 {
            *self = Self { score, index: block * WIDTH + places.trailing_zeros() as usize };
        }
    }
}

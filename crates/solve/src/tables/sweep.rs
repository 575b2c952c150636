//! Solving a part that has a tuzdyk, in one pass.
//!
//! Its pits are ranked from the tuzdyk on, and a quiet move never passes one, so each leads to a
//! lower rank. The last pits cut the ranks into blocks. A block needs only those in which the
//! stones have come further, so blocks of one level are solved in parallel.
//!
//! A board is one integer, with a byte for each running total of its pits, so a sowing is one sum.

use std::array::from_fn;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI8, AtomicU64};

use cairn_core::Move;
use cairn_games::Board;
use rayon::prelude::*;

use super::layer::{Layer, Values};
use super::part::Key;
use super::ranking::fillings;
use super::retrograde::Successor;
use crate::layer_cache::GoOn;
use crate::pages::zeroed_table;

/// With no more stones than this no sowing makes a lap, and no game lasts 1,500 plies.
pub const MOST_TUZDYK_STONES: u8 = 16;
/// The pits that vary within a block.
const HEAD: usize = 9;
/// More than there are pits, or stones.
const SLOTS: usize = 32;
const NO_PIT: u8 = SLOTS as u8 - 1;
const ONES: u128 = u128::MAX / 255;

/// What sowing some stones from some pit does, before any capture.
#[derive(Clone, Copy, Default)]
struct Sowing {
    /// To the running totals. It wraps.
    change: u128,
    /// What each stone in the last pit adds to them.
    prey: u128,
    /// The last pit if it is the opponent's, and else a slot that is always empty.
    last: u8,
    mover: u8,
    /// The stones that the mover's tuzdyk takes, and the opponent's.
    swallowed: [u8; 2],
    may_make_tuzdyk: bool,
}

struct Sweep<'a> {
    layer: &'a Layer<'a>,
    /// By pit, then by its stones.
    sowings: Vec<[Sowing; SLOTS]>,
    terms: [[u32; SLOTS]; 16],
    /// By the mover, the stones that the opponent banks and those that they do. There is none where
    /// a majority ends the game.
    tables: [[[Option<&'a [AtomicI8]>; SLOTS]; 2]; 2],
}

/// `None` if it is told to stop.
pub fn sweep(layer: &Layer<'_>, go_on: GoOn<'_>) -> Option<Vec<i8>> {
    let margins: Vec<AtomicI8> = zeroed_table(layer.part.positions);
    let (sweep, done) = (Sweep::new(layer, &margins), AtomicU64::new(0));
    for blocks in sweep.levels() {
        go_on(done.load(Relaxed)).then_some(())?;
        done.fetch_add(blocks.iter().map(|ranks| 2 * ranks.len() as u64).sum(), Relaxed);
        blocks.into_par_iter().for_each(|ranks| sweep.solve_block(ranks, &margins));
    }
    Some(margins.into_iter().map(AtomicI8::into_inner).collect())
}

/// The running totals that one stone in a pit adds to.
fn from_pit(pit: usize) -> u128 {
    ONES.unbounded_shl(8 * pit as u32)
}

impl<'a> Sweep<'a> {
    fn new(layer: &'a Layer<'a>, margins: &'a [AtomicI8]) -> Self {
        let (part, key) = (layer.part, layer.part.key);
        let table = |south: usize, north: usize| -> Option<&'a [AtomicI8]> {
            if south + north == 0 {
                return Some(margins);
            }
            let stones = key.stones.checked_sub((south + north) as u8)?;
            let lead = key.lead.map(|lead| lead + south as i16 - north as i16);
            match &layer.smaller.get(&Key { stones, lead, ..key })?.values {
                Values::Exact(margins) => Some(margins),
                Values::Bounded(_) => None,
            }
        };
        let tables = [
            from_fn(|other| from_fn(|own| table(own, other))),
            from_fn(|other| from_fn(|own| table(other, own))),
        ];
        let terms = from_fn(|pit| from_fn(|sum| part.ranking.term(pit, sum)));
        let sowings = (0..part.holes[0].len())
            .map(|pit| from_fn(|stones| Self::sowing(layer, pit, stones)))
            .collect();
        Self { layer, sowings, terms, tables }
    }

    fn sowing(layer: &Layer<'_>, pit: usize, stones: usize) -> Sowing {
        let (size, holes, board) =
            (layer.part.game.size, &layer.part.holes[0], layer.part.board(0));
        let mut hole = usize::from(holes[pit]);
        let mover = size.owner(hole);
        let may_make_tuzdyk = board.tuzdyks[mover.index()] == 0;
        let mut sowing = Sowing { mover: mover as u8, may_make_tuzdyk, ..Sowing::default() };
        // One stone stays behind, unless it is the only one.
        for _ in 1..stones.max(2) {
            hole = size.next(hole, |hole| size.is_store(hole));
            sowing.change = sowing.change.wrapping_sub(from_pit(pit));
            match holes.iter().position(|&pit| usize::from(pit) == hole) {
                Some(last) => {
                    sowing.change = sowing.change.wrapping_add(from_pit(last));
                    sowing.last = if size.owner(hole) == mover { NO_PIT } else { last as u8 };
                    sowing.prey = from_pit(last);
                }
                None => {
                    sowing.swallowed[usize::from(size.owner(hole) == mover)] += 1;
                    sowing.last = NO_PIT;
                }
            }
        }
        sowing
    }

    fn pits(&self, rank: usize) -> [u8; SLOTS] {
        let (part, mut pits) = (self.layer.part, [0; SLOTS]);
        part.ranking.unrank(part.key.stones, rank, |pit, stones| pits[pit] = stones);
        pits
    }

    /// The blocks, by the sum of the running totals that they fix.
    fn levels(&self) -> Vec<Vec<Range<usize>>> {
        let part = self.layer.part;
        let mut levels = vec![Vec::new(); 16 * usize::from(part.key.stones) + 1];
        let mut rank = 0;
        while 2 * rank < part.positions {
            let totals = totals(&self.pits(rank)).to_le_bytes().map(usize::from);
            let end = rank + fillings(HEAD, totals[HEAD - 1]) as usize;
            levels[totals[HEAD - 1..].iter().sum::<usize>()].push(rank..end);
            rank = end;
        }
        levels
    }

    fn solve_block(&self, ranks: Range<usize>, margins: &[AtomicI8]) {
        let mut pits = self.pits(ranks.start);
        let mut sums = totals(&pits);
        let mut occupied: u32 = (0..SLOTS).map(|pit| u32::from(pits[pit] > 0) << pit).sum();
        for rank in ranks {
            // A player with no move leaves all the stones to the other.
            let (mut best, mut left) = ([-i32::from(self.layer.part.key.stones); 2], occupied);
            while left != 0 {
                let pit = left.trailing_zeros() as usize;
                left &= left - 1;
                let sowing = &self.sowings[pit][usize::from(pits[pit]) % SLOTS];
                let worth = match self.worth(sowing, sums, &pits) {
                    Some(worth) => worth,
                    None => self.worth_by_the_rules(rank, pit, margins),
                };
                for (mover, best) in (0..).zip(&mut best) {
                    *best = if mover == sowing.mover { worth.max(*best) } else { *best };
                }
            }
            for (margin, best) in margins[2 * rank..].iter().zip(best) {
                margin.store(best as i8, Relaxed);
            }

            // The next rank: a stone goes back one pit, and the first pit's stones join it.
            let from = (occupied & !1).trailing_zeros() as usize;
            if from < HEAD {
                let first = std::mem::take(&mut pits[0]);
                pits[from] -= 1;
                pits[from - 1] = first + 1;
                sums = sums & u128::MAX << (8 * from) | u128::from(first + 1) << (8 * from - 8);
                occupied = occupied & !1 & !(u32::from(pits[from] == 0) << from) | 1 << (from - 1);
            }
        }
    }

    /// The margin that a sowing wins for its maker, unless it may make a tuzdyk or a majority.
    #[inline(always)]
    fn worth(&self, sowing: &Sowing, sums: u128, pits: &[u8; SLOTS]) -> Option<i32> {
        let landed = pits[usize::from(sowing.last) % SLOTS] + 1;
        if sowing.may_make_tuzdyk && landed == 3 {
            return None;
        }
        let captured = landed * u8::from(landed.is_multiple_of(2));
        let sums =
            sums.wrapping_add(sowing.change).wrapping_sub(sowing.prey * u128::from(captured));
        let mut rank = 0;
        for (terms, sum) in self.terms.iter().zip(sums.to_le_bytes()) {
            rank += terms[usize::from(sum) % SLOTS];
        }
        let (mover, [own, other]) = (usize::from(sowing.mover % 2), sowing.swallowed);
        let table =
            self.tables[mover][usize::from(other % 2)][usize::from(own + captured) % SLOTS]?;
        let reply = table[2 * rank as usize + 1 - mover].load(Relaxed);
        Some(i32::from(own + captured) - i32::from(other) - i32::from(reply))
    }

    #[inline(never)]
    fn worth_by_the_rules(&self, rank: usize, pit: usize, margins: &[AtomicI8]) -> i32 {
        let part = self.layer.part;
        let (size, hole) = (part.game.size, usize::from(part.holes[0][pit]));
        let board = Board { mover: size.owner(hole), ..part.board(2 * rank) };
        match self.layer.successor(&board, Move::new(hole - size.pits_of(board.mover).start)) {
            Some(Successor::Exit(bounds)) => bounds.lower,
            Some(Successor::Within { position, .. }) => -i32::from(margins[position].load(Relaxed)),
            None => i32::MIN,
        }
    }
}

/// The first 16 running totals, which are all that a rank needs.
fn totals(pits: &[u8; SLOTS]) -> u128 {
    u128::from_le_bytes(from_fn(|pit| pits[pit])).wrapping_mul(ONES)
}

//! Retrograde analysis of all the positions with one number of stones.
//!
//! A move either leaves the layer, by a capture or by ending the game, or is quiet. For each margin
//! from the greatest down, results spread backwards over quiet moves, a ply in each round. What is
//! never reached can be held in a cycle, which is worth 0.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use cairn_core::Seat;
use cairn_games::{Board, Size, awari_after};
use rayon::prelude::*;

use super::ranking::Ranking;
use crate::layer_cache::GoOn;
use crate::pages::zeroed_table;

/// Positions that a thread takes at a time.
const CHUNK: usize = 1 << 14;

/// What the table knows of a position, for its mover and with no history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The margin still to be won.
    pub margin: i32,
    /// The quiet plies before the winner of that margin can leave the layer.
    pub distance: u32,
}

impl Entry {
    /// Small layers have few margins, which leaves more of the 16 bits for the distance.
    fn pack(self, stones: usize) -> Option<u16> {
        let margins = 2 * stones as i32 + 1;
        (self.margin.rem_euclid(margins) + margins * self.distance as i32).try_into().ok()
    }

    #[inline]
    pub fn unpack(packed: u16, stones: usize) -> Self {
        let margins = 2 * stones as u16 + 1;
        let residue = i32::from(packed % margins);
        let margin = if residue > stones as i32 { residue - i32::from(margins) } else { residue };
        Self { margin, distance: (packed / margins).into() }
    }
}

/// A position while its layer is built, in one word, so that a visit costs one cache miss.
#[derive(Clone, Copy)]
struct Cell {
    /// The packed entry, and 0 until it is known.
    entry: u16,
    /// The best margin among the moves that leave the layer.
    exit: i8,
    /// Quiet moves that are not yet known to lose.
    open: u8,
}

impl Cell {
    fn from_bits(bits: u32) -> Self {
        Self { entry: bits as u16, exit: (bits >> 16) as i8, open: (bits >> 24) as u8 }
    }

    fn bits(self) -> u32 {
        u32::from(self.entry) | u32::from(self.exit as u8) << 16 | u32::from(self.open) << 24
    }
}

pub struct Builder<'a> {
    pub size: Size,
    pub ranking: &'a Ranking,
    /// Every layer with fewer stones.
    pub smaller: &'a [&'a [u16]],
}

impl Builder<'_> {
    /// `None` if it is told to stop, or if a distance does not fit its entry.
    pub fn build(&self, go_on: GoOn<'_>) -> Option<Vec<u16>> {
        let stones = self.smaller.len();
        let cells: Vec<AtomicU32> = zeroed_table(self.ranking.count(stones) as usize);
        // Each position is visited once forwards, and most once backwards.
        let visits = AtomicU64::new(0);
        let visit = |count: usize| go_on(visits.fetch_add(count as u64, Relaxed) / 2).then_some(());
        cells.par_chunks(CHUNK).enumerate().try_for_each(|(chunk, cells)| {
            for (index, cell) in (chunk * CHUNK..).zip(cells) {
                cell.store(self.survey(&self.ranking.position(stones, index)).bits(), Relaxed);
            }
            visit(cells.len())
        })?;

        for margin in (1..=stones as i32).rev() {
            let entries = |distance: u32| -> Option<[u16; 2]> {
                let packed = |margin: i32| Entry { margin, distance }.pack(stones);
                Some([packed(margin)?, packed(-margin)?])
            };
            let mut frontier = seed(&cells, margin, entries(0)?);
            for distance in 1.. {
                if frontier.is_empty() {
                    break;
                }
                let entries = entries(distance)?;
                let spread = |known: &[u32]| -> Option<Vec<u32>> {
                    visit(known.len()).map(|()| self.spread(&cells, known, margin, entries))
                };
                frontier =
                    frontier.par_chunks(CHUNK).map(spread).collect::<Option<Vec<_>>>()?.concat();
            }
        }
        let mut layer = zeroed_table(cells.len());
        for (entry, cell) in layer.iter_mut().zip(cells) {
            *entry = Cell::from_bits(cell.into_inner()).entry;
        }
        Some(layer)
    }

    /// Looks at a position's moves.
    fn survey(&self, board: &Board) -> Cell {
        let (size, stones) = (self.size, self.smaller.len());
        let (mut exit, mut open) = (None, 0);
        for mv in size.occupied(board) {
            match awari_after(size, *board, mv) {
                (next, _) if size.is_bare(&next, next.mover) => {}
                (_, 0) => open += 1,
                (next, captured) => {
                    let left = stones - usize::from(captured);
                    let reply = Entry::unpack(self.smaller[left][self.ranking.index(&next)], left);
                    exit = exit.max(Some(i32::from(captured) - reply.margin));
                }
            }
        }
        let exit = match exit {
            Some(margin) => margin as i8,
            None if open > 0 => i8::MIN,
            None if size.is_bare(board, board.mover) => -(stones as i8),
            // Every move leaves the opponent nothing, so all the stones are the mover's.
            None => stones as i8,
        };
        Cell { entry: 0, exit, open }
    }

    /// Carries results a ply back, and returns the positions that they settle.
    fn spread(
        &self,
        cells: &[AtomicU32],
        known: &[u32],
        margin: i32,
        [won, lost]: [u16; 2],
    ) -> Vec<u32> {
        let stones = self.smaller.len();
        // Listed first, so that their cache misses overlap.
        let mut earlier = Vec::new();
        for &index in known {
            let entry = Cell::from_bits(cells[index as usize].load(Relaxed)).entry;
            let is_loss = Entry::unpack(entry, stones).margin < 0;
            self.each_predecessor(self.ranking.position(stones, index as usize), |board| {
                earlier.push((self.ranking.index(board) as u32, is_loss));
            });
        }
        earlier
            .retain(|&(index, _)| Cell::from_bits(cells[index as usize].load(Relaxed)).entry == 0);
        let settles = |(index, leads_to_loss): (u32, bool)| -> Option<u32> {
            let update = |bits: u32| -> Option<u32> {
                let mut cell = Some(Cell::from_bits(bits)).filter(|cell| cell.entry == 0)?;
                cell.open -= u8::from(!leads_to_loss);
                if leads_to_loss {
                    cell.entry = won;
                } else if cell.open == 0 && i32::from(cell.exit) <= -margin {
                    cell.entry = lost;
                }
                Some(cell.bits())
            };
            let before = cells[index as usize].fetch_update(Relaxed, Relaxed, update).ok()?;
            (Cell::from_bits(update(before)?).entry != 0).then_some(index)
        };
        earlier.into_iter().filter_map(settles).collect()
    }

    /// The positions from which a quiet move leads to `board`, in which South is to move.
    #[inline]
    fn each_predecessor(&self, board: Board, mut found: impl FnMut(&Board)) {
        let size = self.size;
        if size.is_bare(&board, Seat::First) {
            return;
        }
        for origin in size.pits_of(Seat::Second).filter(|&pit| board.holes[pit] == 0) {
            let mut earlier = board;
            earlier.mover = Seat::Second;
            let mut last = origin;
            loop {
                last = size.next(last, |hole| hole == origin || size.is_store(hole));
                let Some(rest) = earlier.holes[last].checked_sub(1) else { break };
                earlier.holes[last] = rest;
                earlier.holes[origin] += 1;
                if size.owner(last) == Seat::Second || !(2..=3).contains(&board.holes[last]) {
                    found(&earlier);
                }
            }
        }
    }
}

/// Settles the positions whose best move leaves the layer with `margin`, won or lost.
fn seed(cells: &[AtomicU32], margin: i32, [won, lost]: [u16; 2]) -> Vec<u32> {
    let chunk = |(chunk, cells): (usize, &[AtomicU32])| -> Vec<u32> {
        let settles = |(index, slot): (usize, &AtomicU32)| -> Option<u32> {
            let cell = Cell::from_bits(slot.load(Relaxed));
            let entry = match (cell.entry, i32::from(cell.exit), cell.open) {
                (0, exit, _) if exit == margin => won,
                (0, exit, 0) if exit == -margin => lost,
                _ => return None,
            };
            slot.store(Cell { entry, ..cell }.bits(), Relaxed);
            Some(index as u32)
        };
        (chunk * CHUNK..).zip(cells).filter_map(settles).collect()
    };
    cells.par_chunks(CHUNK).enumerate().map(chunk).collect::<Vec<Vec<u32>>>().concat()
}

//! Building one layer of the endgame tables: every position with a given number of stones.
//!
//! A layer is a block for each way to split the stones between the rows, and a block is a matrix:
//! the mover's row by the opponent's. Work goes a whole line of the matrix at a time, since a move
//! does nearly the same to every position in a line. A move that passes the turn swaps the rows, so
//! its lines are the columns, and it is worked out in a transposed block.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::packed::{Packed, PackedRules, Row, Sown};
use crate::pages::zeroed_table;

/// `smaller` are the layers with fewer stones. `go_on` hears how many positions are done, and can
/// abandon the layer.
pub fn build<R: Row>(
    rules: &PackedRules<R>,
    smaller: &[&[i8]],
    go_on: &(dyn Fn(u64) -> bool + Sync),
) -> Option<Vec<i8>> {
    let stones = smaller.len();
    let mut layer = zeroed_table((rules.layer(stones).end - rules.layer(stones).start) as usize);
    let rows: Vec<Vec<R>> = (0..=stones).map(|stones| rules.all_rows(stones)).collect();
    let mut rest = layer.as_mut_slice();
    let block = |own: usize| rest.split_off_mut(..rows[own].len() * rows[stones - own].len());
    let mut blocks: Vec<&mut [i8]> = (0..=stones).map(block).collect::<Option<_>>()?;

    // With a row empty the game is over, and nothing looks the position up.
    let done = AtomicU64::new(0);
    let mut turned = vec![0; blocks.iter().map(|block| block.len()).max()?];
    for own in 1..stones {
        let banking = Banking { rules, smaller, owns: &rows[own], others: &rows[stones - own] };
        let turned = &mut turned[..blocks[own].len()];
        banking.fill_turned(turned);
        transpose(turned, blocks[own], rows[own].len());
        banking.add_extra_turns(blocks[own]);
        go_on(done.fetch_add(blocks[own].len() as u64, Relaxed)).then_some(())?;
    }
    drop(turned);

    let (low, high) = blocks.split_at_mut(stones / 2 + 1);
    let mirrors = high.iter_mut().rev().map(Some).chain([None]);
    let pairs: Vec<_> = low.iter_mut().zip(mirrors).enumerate().skip(1).collect();
    pairs.into_par_iter().rev().with_max_len(1).for_each(|(few, (block, mirror))| {
        let (short, long) = (&rows[few], &rows[stones - few]);
        let mut turned = vec![0; block.len()];
        transpose(block, &mut turned, long.len());
        // A block that is its own mirror is worked out twice, once in each shape.
        let Some(mirror) = mirror else {
            return add_quiet_moves(rules, short, long, block, &mut turned);
        };
        add_quiet_moves(rules, short, long, mirror, &mut turned);
        transpose(&turned, block, short.len());
    });
    Some(layer)
}

/// The moves of one block that bank stones, and so lead into smaller layers.
struct Banking<'a, R> {
    rules: &'a PackedRules<R>,
    smaller: &'a [&'a [i8]],
    owns: &'a [R],
    others: &'a [R],
}

/// Sowings that pass the turn, and do the same to any opposing row.
struct Kind<R> {
    example: Sown<R>,
    /// The rank of each own row before and after: if it captures nothing, and if it does.
    ranks: [Vec<(u32, u32)>; 2],
}

impl<R: Row> Banking<'_, R> {
    /// The margins of the positions in which `own` moves, against every row with `stones`.
    /// `None` if the game is over there.
    fn line(&self, own: R, stones: i32) -> Option<&[i8]> {
        if own.stones() == 0 || stones == 0 {
            return None;
        }
        let first = R::holding(self.rules.pits - 1, stones as u8);
        let (total, index) = self.rules.index(Packed { own, other: first });
        Some(&self.smaller[total][(index - self.rules.layer(total).start) as usize..])
    }

    fn kinds(&self) -> Vec<Kind<R>> {
        let (rules, mut kinds) = (self.rules, FxHashMap::default());
        for (rank, &own) in (0..).zip(self.owns) {
            for sown in (0..rules.pits).filter_map(|pit| rules.sow(own, pit)) {
                if sown.again || (sown.banked == 0 && sown.facing.is_none()) {
                    continue;
                }
                let kind = kinds.entry((sown.passed.stones(), sown.banked, sown.facing));
                let kind =
                    kind.or_insert_with(|| Kind { example: sown, ranks: Default::default() });
                if sown.banked > 0 {
                    kind.ranks[0].push((rank, rules.rank(sown.own) as u32));
                }
                if let Some(facing) = sown.facing {
                    let own = sown.own - R::holding(rules.pits - 1 - facing, 1);
                    kind.ranks[1].push((rank, rules.rank(own) as u32));
                }
            }
        }
        kinds.into_values().collect()
    }

    /// Writes the best of the moves that pass the turn, with a line for each opposing row.
    fn fill_turned(&self, turned: &mut [i8]) {
        let kinds = self.kinds();
        turned.par_chunks_mut(self.owns.len()).zip(self.others).for_each(|(line, &other)| {
            line.fill(i8::MIN);
            for Kind { example: sown, ranks } in &kinds {
                let (mut other, mut gain) = (other + sown.passed, sown.banked as i8);
                let facing =
                    sown.facing.filter(|&pit| self.rules.empty_capture || other.pit(pit) > 0);
                if let Some(pit) = facing {
                    gain += other.pit(pit) as i8 + 1;
                    other = other - R::holding(pit, other.pit(pit));
                }
                let ranks = &ranks[usize::from(facing.is_some())];
                let kept = sown.own.stones() - i32::from(facing.is_some());
                let mut raise = |rank: u32, margin: i8| {
                    line[rank as usize] = line[rank as usize].max(margin);
                };
                if ranks.is_empty() {
                    continue;
                }
                match self.line(other, kept) {
                    Some(replies) => {
                        for &(before, after) in ranks {
                            raise(before, gain - replies[after as usize]);
                        }
                    }
                    None => {
                        for &(before, _) in ranks {
                            raise(before, gain + (kept - other.stones()) as i8);
                        }
                    }
                }
            }
        });
    }

    fn add_extra_turns(&self, block: &mut [i8]) {
        let rules = self.rules;
        block.par_chunks_mut(self.others.len()).zip(self.owns).for_each(|(line, &own)| {
            let sowings = (0..rules.pits).filter_map(|pit| rules.sow(own, pit));
            for Sown { own, passed, banked, .. } in sowings.filter(|sown| sown.again) {
                let (gain, stones) = (banked as i8, (self.others[0] + passed).stones());
                match self.line(own, stones) {
                    Some(margins) if passed.stones() == 0 => {
                        for (best, margin) in line.iter_mut().zip(margins) {
                            *best = (*best).max(gain + margin);
                        }
                    }
                    Some(margins) => {
                        for (best, &other) in line.iter_mut().zip(self.others) {
                            *best =
                                (*best).max(gain + margins[rules.rank(other + passed) as usize]);
                        }
                    }
                    None => {
                        line.iter_mut().for_each(|best| *best = (*best).max(gain - stones as i8))
                    }
                }
            }
        });
    }
}

/// `from` has lines of `width`.
fn transpose(from: &[i8], to: &mut [i8], width: usize) {
    const BAND: usize = 64;
    let height = from.len() / width;
    to.par_chunks_mut(BAND * height).enumerate().for_each(|(band, lines)| {
        // Through a square, so that each side is touched a whole line of memory at a time.
        let (columns, mut square) = (lines.len() / height, [[0; BAND]; BAND]);
        for (first, rows) in (0..).step_by(BAND).zip(from.chunks(BAND * width)) {
            for (copy, row) in square.iter_mut().zip(rows.chunks_exact(width)) {
                copy[..columns].copy_from_slice(&row[band * BAND..][..columns]);
            }
            for (column, line) in lines.chunks_exact_mut(height).enumerate() {
                let cells: [i8; BAND] = std::array::from_fn(|row| square[row][column % BAND]);
                let count = rows.len() / width;
                line[first..first + count].copy_from_slice(&cells[..count]);
            }
        }
    });
}

/// A move that stays within its row: from one rank to a lower one.
#[derive(Clone, Copy)]
struct Quiet {
    from: u32,
    to: u32,
    /// The opposing pit, as a bit, that makes it a capture instead if it has stones.
    unless: u16,
}

/// Improves two blocks that mirror each other with the moves that bank nothing. Each has a line for
/// every one of the `long` rows, which move in `long_moves` and wait in `short_moves`. Such a move
/// leads to the other block and lowers the mover's rank, so rising ranks meet the positions in
/// order.
fn add_quiet_moves<R: Row>(
    rules: &PackedRules<R>,
    short: &[R],
    long: &[R],
    long_moves: &mut [i8],
    short_moves: &mut [i8],
) {
    let quiet_moves = |(from, &row): (usize, &R)| {
        let sowings = (0..rules.pits).filter_map(move |pit| rules.sow(row, pit));
        let quiet = sowings
            .filter(|sown| sown.banked == 0 && !(sown.facing.is_some() && rules.empty_capture));
        quiet.map(move |sown| Quiet {
            from: from as u32,
            to: rules.rank(sown.own) as u32,
            unless: sown.facing.map_or(0, |pit| 1 << pit),
        })
    };
    let occupied =
        |row: &R| -> u16 { (0..rules.pits).map(|pit| u16::from(row.pit(pit) > 0) << pit).sum() };
    let raise = |best: &mut i8, reply: i8, is_quiet: bool| {
        *best = (*best).max(if is_quiet { reply.wrapping_neg() } else { i8::MIN });
    };
    let short_pits: Vec<u16> = short.iter().map(occupied).collect();
    let mut replies: Vec<Quiet> = short.iter().enumerate().flat_map(quiet_moves).collect();
    // Moves from one row would each wait for the last one's write.
    replies.sort_by_key(|quiet| (quiet.from / 64, quiet.from - quiet.to));
    let width = short.len();
    for (rank, (row, line)) in long.iter().zip(long_moves.chunks_exact_mut(width)).enumerate() {
        for Quiet { to, unless, .. } in quiet_moves((rank, row)) {
            let after = &short_moves[to as usize * width..][..width];
            for ((best, &reply), pits) in line.iter_mut().zip(after).zip(&short_pits) {
                raise(best, reply, pits & unless == 0);
            }
        }
        let (pits, waiting) = (occupied(row), &mut short_moves[rank * width..][..width]);
        for &Quiet { from, to, unless } in &replies {
            raise(&mut waiting[from as usize], line[to as usize], pits & unless == 0);
        }
    }
}

//! Building one layer of the endgame tables: every position with a given number of stones.
//!
//! A layer is a block for each way to split the stones between the rows, and a block is a matrix:
//! the mover's row by the opponent's. Work goes a whole matrix row at a time, since one move from
//! one own row does nearly the same to every opposing row.

use std::cell::Cell;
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
    for own in 1..stones {
        let banking = Banking::new(rules, smaller, &rows[own], &rows[stones - own]);
        let lines = blocks[own].par_chunks_mut(rows[stones - own].len()).zip(&rows[own]);
        lines.for_each_init(Vec::new, |targets, (line, &row)| banking.fill(line, row, targets));
        go_on(done.fetch_add(blocks[own].len() as u64, Relaxed)).then_some(())?;
    }

    let (low, high) = blocks.split_at_mut(stones / 2 + 1);
    let mirrors = high.iter_mut().rev().map(Some).chain([None]);
    let pairs: Vec<_> = low.iter_mut().zip(mirrors).enumerate().skip(1).collect();
    pairs.into_par_iter().rev().with_max_len(1).for_each(|(few, (block, mirror))| {
        let block = Cell::from_mut(&mut **block).as_slice_of_cells();
        let mirror =
            mirror.map_or(block, |mirror| Cell::from_mut(&mut **mirror).as_slice_of_cells());
        add_quiet_moves(rules, (&rows[few], block), (&rows[stones - few], mirror));
    });
    Some(layer)
}

/// The moves that bank stones, and so lead into smaller layers.
struct Banking<'a, R> {
    rules: &'a PackedRules<R>,
    smaller: &'a [&'a [i8]],
    others: &'a [R],
    /// By the stones that a move passes to the opponent, and the pit that it may capture.
    effects: FxHashMap<(i32, Option<usize>), Effect>,
}

/// What one kind of move does to each of the opponent's rows.
struct Effect {
    /// For each row: its new rank, and its class. Rows of a class lose equally many stones.
    after: Vec<(u32, u8)>,
    /// One row of each class.
    examples: Vec<usize>,
}

/// Where a move finds its worth against one class of rows: `gain + sign * values[rank * stride]`.
struct Target<'a> {
    gain: i8,
    sign: i8,
    values: &'a [i8],
    stride: usize,
}

impl<'a, R: Row> Banking<'a, R> {
    fn new(
        rules: &'a PackedRules<R>,
        smaller: &'a [&'a [i8]],
        owns: &[R],
        others: &'a [R],
    ) -> Self {
        let mut effects = FxHashMap::default();
        for sown in
            owns.iter().flat_map(|&own| (0..rules.pits).filter_map(move |pit| rules.sow(own, pit)))
        {
            effects
                .entry((sown.passed.stones(), sown.facing))
                .or_insert_with(|| Effect::new(rules, &sown, others));
        }
        Self { rules, smaller, others, effects }
    }

    /// Writes the best banking move from `own` against every opposing row.
    fn fill(&self, line: &mut [i8], own: R, targets: &mut Vec<Target<'a>>) {
        line.fill(i8::MIN);
        for pit in 0..self.rules.pits {
            let Some(sown) =
                self.rules.sow(own, pit).filter(|sown| sown.banked > 0 || sown.facing.is_some())
            else {
                continue;
            };
            let Effect { after, examples } = &self.effects[&(sown.passed.stones(), sown.facing)];
            targets.clear();
            targets.extend(examples.iter().map(|&example| {
                self.target(
                    Packed { own, other: self.others[example] },
                    pit,
                    after[example].0 as usize,
                )
            }));
            for (best, &(rank, class)) in line.iter_mut().zip(after) {
                let Target { gain, sign, values, stride } = targets[usize::from(class)];
                *best = (*best).max(gain + sign * values[rank as usize * stride]);
            }
        }
    }

    /// Generalises from one position, in which the opponent's row comes to have `rank`.
    fn target(&self, packed: Packed<R>, pit: usize, rank: usize) -> Target<'a> {
        let constant = |gain: i8| Target { gain, sign: 0, values: &[0], stride: 0 };
        let step = self.rules.play(packed, pit).expect("the pit has stones");
        let Some(next) = step.next else { return constant(step.gain as i8) };
        let (stones, index) = self.rules.index(next);
        let Some(layer) = self.smaller.get(stones) else { return constant(i8::MIN) };
        let (sign, stride) = if step.again {
            (1, 1)
        } else {
            (-1, self.rules.rows(next.other.stones() as usize) as usize)
        };
        let first = (index - self.rules.layer(stones).start) as usize - rank * stride;
        Target { gain: step.gain as i8, sign, values: &layer[first..], stride }
    }
}

impl Effect {
    fn new<R: Row>(rules: &PackedRules<R>, sown: &Sown<R>, others: &[R]) -> Self {
        let (mut examples, mut classes) = (Vec::new(), [None; 256]);
        let after = others.iter().enumerate().map(|(index, &other)| {
            let (other, facing) = (other + sown.passed, sown.facing.unwrap_or(0));
            let loot = sown.facing.map_or(0, |_| other.pit(facing));
            let class = *classes[usize::from(loot)].get_or_insert_with(|| {
                examples.push(index);
                examples.len() as u8 - 1
            });
            (rules.rank(other - R::holding(facing, loot)) as u32, class)
        });
        Self { after: after.collect(), examples }
    }
}

/// A move that stays within its row: from one rank to a lower one.
struct Quiet {
    from: usize,
    to: usize,
    /// The opposing pit, as a bit, that makes it a capture instead if it has stones.
    unless: u32,
}

/// Improves two blocks that mirror each other with the moves that bank nothing. Each block comes
/// with its movers' rows. Such a move leads to the other block and lowers the mover's rank, so
/// rising ranks meet the positions in order.
fn add_quiet_moves<R: Row>(
    rules: &PackedRules<R>,
    (short, block): (&[R], &[Cell<i8>]),
    (long, mirror): (&[R], &[Cell<i8>]),
) {
    let quiet_moves = |from: usize, row: R| {
        let sowings = (0..rules.pits).filter_map(move |pit| rules.sow(row, pit));
        let quiet = sowings
            .filter(|sown| sown.banked == 0 && !(sown.facing.is_some() && rules.empty_capture));
        quiet.map(move |sown| Quiet {
            from,
            to: rules.rank(sown.own) as usize,
            unless: sown.facing.map_or(0, |pit| 1 << pit),
        })
    };
    let occupied =
        |row: &R| -> u32 { (0..rules.pits).map(|pit| u32::from(row.pit(pit) > 0) << pit).sum() };
    let raise = |best: &Cell<i8>, reply: &Cell<i8>, is_quiet: bool| {
        best.set(best.get().max(if is_quiet { reply.get().wrapping_neg() } else { i8::MIN }));
    };
    let short_moves: Vec<Quiet> =
        short.iter().enumerate().flat_map(|(rank, &row)| quiet_moves(rank, row)).collect();
    let short_pits: Vec<u32> = short.iter().map(occupied).collect();
    let is_own_mirror = std::ptr::eq(block, mirror);
    for (rank, row) in long.iter().enumerate() {
        // A block that is its own mirror is settled in growing squares.
        let partners = if is_own_mirror { rank } else { short.len() };
        let line = &mirror[rank * short.len()..][..short.len()];
        for Quiet { to, unless, .. } in quiet_moves(rank, *row) {
            for (partner, (best, pits)) in line.iter().zip(&short_pits).take(partners).enumerate() {
                raise(best, &block[partner * long.len() + to], pits & unless == 0);
            }
        }
        let pits = occupied(row);
        for Quiet { from, to, unless } in
            &short_moves[..short_moves.partition_point(|mv| mv.from <= partners)]
        {
            raise(&block[from * long.len() + rank], &line[*to], pits & unless == 0);
        }
    }
}

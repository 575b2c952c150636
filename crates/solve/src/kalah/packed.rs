//! Kalah as the solver plays it: a row is one integer with a byte for each pit, and the stores are
//! left out, since they do not affect the play to come.

use std::ops::{Add, BitAnd, BitOr, Shl, Shr, Sub};

use cairn_games::{Board, Kalah, MAX_PITS, MAX_STONES};

/// An integer wide enough for a row.
pub trait Row:
    Copy
    + Eq
    + Send
    + Sync
    + 'static
    + From<u8>
    + Add<Output = Self>
    + Sub<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    const PITS: usize = size_of::<Self>();
    /// One stone in every pit.
    const ONES: Self;

    fn low_byte(self) -> u8;

    /// Each byte becomes the sum of the pits up to it. No board has stones enough to carry.
    fn running_sums(self) -> Self;

    #[inline]
    fn pit(self, pit: usize) -> u8 {
        (self >> (8 * pit)).low_byte()
    }

    #[inline]
    fn holding(pit: usize, stones: u8) -> Self {
        Self::from(stones) << (8 * pit)
    }

    #[inline]
    fn stones(self) -> i32 {
        self.running_sums().pit(Self::PITS - 1).into()
    }

    /// The number of pits that have stones.
    #[inline]
    fn occupied(self) -> i32 {
        let folded = [4, 2, 1].into_iter().fold(self, |row, shift| row | row >> shift);
        (folded & Self::ONES).stones()
    }

    fn pack(pits: &[u8]) -> Self {
        pits.iter().rev().fold(Self::from(0), |row, &stones| row << 8 | Self::from(stones))
    }
}

macro_rules! impl_row {
    ($($integer:ty),*) => {$(
        impl Row for $integer {
            const ONES: Self = Self::MAX / 255;

            #[inline]
            fn low_byte(self) -> u8 {
                self as u8
            }

            #[inline]
            fn running_sums(self) -> Self {
                self.wrapping_mul(Self::ONES)
            }
        }
    )*};
}
impl_row!(u64, u128);

/// The mover's row and the opponent's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Packed<R> {
    pub own: R,
    pub other: R,
}

impl<R: Row> Packed<R> {
    pub fn new(game: &Kalah, board: &Board) -> Self {
        let [own, other] =
            [board.mover, board.mover.other()].map(|seat| R::pack(game.size.row(board, seat)));
        Self { own, other }
    }
}

/// What a move leads to.
#[derive(Clone, Copy)]
pub struct Step<R> {
    /// `None` when the game is over.
    pub next: Option<Packed<R>>,
    /// The change in the mover's lead, the final sweep included.
    pub gain: i32,
    pub again: bool,
}

impl<R> Step<R> {
    /// The move's worth to its maker, given the next position's worth to its own mover.
    #[inline]
    pub fn worth(&self, next: i32) -> i32 {
        if self.again { self.gain + next } else { self.gain - next }
    }
}

/// Where the stones of one pit go.
#[derive(Clone, Copy)]
struct Sowing<R> {
    own: R,
    other: R,
    banked: u8,
    /// Counted from the mover's first pit, so that `pits` is their store.
    last: u8,
}

/// A sowing, before the opponent's row is looked at.
#[derive(Clone, Copy)]
pub struct Sown<R> {
    pub own: R,
    /// The stones that fall in the opponent's row.
    pub passed: R,
    pub banked: u8,
    pub again: bool,
    /// If the last stone lies alone in an own pit, the pit that faces it.
    pub facing: Option<usize>,
}

pub struct PackedRules<R> {
    pub pits: usize,
    pub empty_capture: bool,
    /// By pit, then by stones lifted.
    sowings: Vec<[Sowing<R>; MAX_STONES + 1]>,
    /// `ways[k][n]` counts the fillings of `k + 1` pits with fewer than `n` stones.
    /// Those that a rank does not use are 0, so that its loop has a fixed length.
    ways: Box<[[u64; MAX_STONES + 2]; MAX_PITS]>,
    /// The number of rows that hold each number of stones.
    rows: [u64; MAX_STONES + 1],
    /// By stones in all, then by the mover's stones: the index of the first such position.
    firsts: Vec<[u64; MAX_STONES + 2]>,
}

impl<R: Row> PackedRules<R> {
    pub fn new(game: &Kalah) -> Self {
        let pits = game.size.pits;
        let sowing = |pit: usize, stones: usize| -> Sowing<R> {
            let (mut holes, ring) = ([0; 2 * MAX_PITS + 1], 2 * pits + 1);
            (1..=stones).for_each(|step| holes[(pit + step) % ring] += 1);
            let (own, other) = (R::pack(&holes[..pits]), R::pack(&holes[pits + 1..ring]));
            Sowing { own, other, banked: holes[pits], last: ((pit + stones) % ring) as u8 }
        };
        let sowings =
            (0..pits).map(|pit| std::array::from_fn(|stones| sowing(pit, stones))).collect();
        let (mut ways, mut rows) = (Box::new([[0; MAX_STONES + 2]; MAX_PITS]), [1; MAX_STONES + 1]);
        for ways in &mut ways[..pits - 1] {
            for stones in 0..=MAX_STONES {
                ways[stones + 1] = u64::saturating_add(ways[stones], rows[stones]);
                rows[stones] = ways[stones + 1];
            }
        }
        let mut rules = Self {
            pits,
            empty_capture: game.empty_capture,
            sowings,
            ways,
            rows,
            firsts: Vec::new(),
        };
        let mut next: u64 = 0;
        for total in 0..=MAX_STONES {
            let firsts = std::array::from_fn(|own| {
                let first = next;
                if own <= total {
                    next = next
                        .saturating_add(rules.rows(own).saturating_mul(rules.rows(total - own)));
                }
                first
            });
            rules.firsts.push(firsts);
        }
        rules
    }

    /// Sows a pit of the mover's row, if it has stones.
    #[inline(always)]
    pub fn sow(&self, own: R, pit: usize) -> Option<Sown<R>> {
        let stones = Some(own.pit(pit)).filter(|&stones| stones > 0)?;
        let sowing = &self.sowings[pit][usize::from(stones)];
        let (own, last) = (own - R::holding(pit, stones) + sowing.own, usize::from(sowing.last));
        let facing = (last < self.pits && own.pit(last) == 1).then(|| self.pits - 1 - last);
        Some(Sown {
            own,
            passed: sowing.other,
            banked: sowing.banked,
            again: last == self.pits,
            facing,
        })
    }

    /// Plays a pit of the mover's row, if it has stones.
    #[inline(always)]
    pub fn play(&self, packed: Packed<R>, pit: usize) -> Option<Step<R>> {
        let Sown { mut own, passed, banked, again, facing } = self.sow(packed.own, pit)?;
        let (mut other, mut gain) = (packed.other + passed, i32::from(banked));
        if let Some(facing) = facing.filter(|&facing| self.empty_capture || other.pit(facing) > 0) {
            let loot = other.pit(facing);
            (own, other) =
                (own - R::holding(self.pits - 1 - facing, 1), other - R::holding(facing, loot));
            gain += i32::from(loot) + 1;
        }
        if own == R::from(0) || other == R::from(0) {
            return Some(Step { next: None, gain: gain + own.stones() - other.stones(), again });
        }
        let next = if again { Packed { own, other } } else { Packed { own: other, other: own } };
        Some(Step { next: Some(next), gain, again })
    }

    /// The number of rows that hold exactly `stones`.
    #[inline]
    pub fn rows(&self, stones: usize) -> u64 {
        self.rows[stones]
    }

    /// A row's place among those with as many stones. Sowing within the row lowers it.
    #[inline(always)]
    pub fn rank(&self, row: R) -> u64 {
        let sums = row.running_sums();
        let ways = self.ways[..R::PITS - 1].iter().enumerate();
        ways.fold(0, |rank, (pit, ways)| rank.wrapping_add(ways[usize::from(sums.pit(pit))]))
    }

    /// The indices of the positions with exactly `stones`. They stop at `u64::MAX` on huge boards.
    #[inline]
    pub fn layer(&self, stones: usize) -> std::ops::Range<u64> {
        self.firsts[stones][0]..self.firsts[stones][stones + 1]
    }

    /// The stones in a position, and its number among all positions if its layer's indices fit.
    #[inline(always)]
    pub fn index(&self, packed: Packed<R>) -> (usize, u64) {
        let (own, other) = (packed.own.stones() as usize, packed.other.stones() as usize);
        let within = self
            .rank(packed.own)
            .wrapping_mul(self.rows(other))
            .wrapping_add(self.rank(packed.other));
        (own + other, self.firsts[own + other][own].wrapping_add(within))
    }

    /// Every row of `stones`, in order of rank.
    pub fn all_rows(&self, stones: usize) -> Vec<R> {
        let mut partial = vec![(R::from(0), stones as u8)];
        for pit in (1..self.pits).rev() {
            let extend = |(row, left): (R, u8)| {
                (0..=left).map(move |kept| (row | R::holding(pit, left - kept), kept))
            };
            partial = partial.into_iter().flat_map(extend).collect();
        }
        partial.into_iter().map(|(row, left)| row | R::from(left)).collect()
    }
}

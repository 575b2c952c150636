//! The two-row mancala board: its holes, and the ways of sowing and capturing on it.

use cairn_core::{Ending, Error, Layout, Move, Result, Seat, excerpt, require};

use crate::id::{Id, number};

pub const MAX_PITS: usize = 16;
pub const MAX_STONES: usize = 255;
/// A relay that would lift more pits than this in one move is endless.
pub const MAX_LIFTS: usize = 1000;

/// A position on a two-row board.
#[derive(Clone, Copy, Debug, Eq, Hash)]
#[expect(clippy::derived_hash_with_manual_eq, reason = "it compares every field")]
// At 37 bytes it would be copied in overlapping pieces, which stalls the next read.
#[repr(align(8))]
pub struct Board {
    /// In sowing order: South's pits, South's store, North's pits, North's store.
    #[doc(hidden)]
    pub holes: [u8; 2 * MAX_PITS + 2],
    #[doc(hidden)]
    pub mover: Seat,
    /// In Togyzkumalak, each player's tuzdyk: a pit's number in the opponent's row, or 0.
    #[doc(hidden)]
    pub tuzdyks: [u8; 2],
}

/// In parts, which are compared in place. The whole would take a call, and search does this often.
impl PartialEq for Board {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let [(near, far), others] = [self, other].map(|board| board.holes.split_at(MAX_PITS));
        near == others.0
            && far == others.1
            && (self.mover, self.tuzdyks) == (other.mover, other.tuzdyks)
    }
}

impl Board {
    #[doc(hidden)]
    pub const EMPTY: Self =
        Self { holes: [0; 2 * MAX_PITS + 2], mover: Seat::First, tuzdyks: [0; 2] };
}

/// A board's size, which says where its holes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Pits in one row.
    pub pits: usize,
    /// Stones in one pit at the start.
    pub seeds: usize,
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.pits, self.seeds)
    }
}

impl Size {
    /// The size in an id, such as `6x4`, or `usual` if it gives none.
    pub fn from_id(id: &Id, usual: Self) -> Result<Self> {
        let Some(text) = &id.size else { return Ok(usual) };
        let name = &id.name;
        let (pits, seeds) = text.split_once(['x', '×', '*']).ok_or_else(|| {
            Error::input(format!(
                "`{}` is not a size; write pits x stones, as in {name}:6x4",
                excerpt(text)
            ))
        })?;
        let advise = |error: Error| -> Error { Error::input(format!("{error}, as in {name}:6x4")) };
        let pits = number(pits, "number of pits").map_err(advise)? as usize;
        let seeds = number(seeds, "number of stones").map_err(advise)? as usize;
        let nearest = pits.clamp(1, MAX_PITS);
        let nearest = Self { pits: nearest, seeds: seeds.clamp(1, MAX_STONES / (2 * nearest)) };
        require!(
            nearest == Self { pits, seeds },
            "{name} takes 1 to {MAX_PITS} pits a side, at least 1 stone a pit and at most \
             {MAX_STONES} in all; the nearest to {pits}x{seeds} is {name}:{nearest}"
        );
        Ok(nearest)
    }

    pub fn stones(self) -> usize {
        2 * self.pits * self.seeds
    }

    pub fn start(self) -> Board {
        let mut board = Board::EMPTY;
        for seat in Seat::BOTH {
            board.holes[self.pits_of(seat)].fill(self.seeds as u8);
        }
        board
    }

    /// The holes of a player's row.
    #[inline]
    pub fn pits_of(self, seat: Seat) -> std::ops::Range<usize> {
        self.store(seat) - self.pits..self.store(seat)
    }

    #[inline]
    pub fn store(self, seat: Seat) -> usize {
        seat.index() * (self.pits + 1) + self.pits
    }

    #[inline]
    pub fn is_store(self, hole: usize) -> bool {
        hole == self.store(Seat::First) || hole == self.store(Seat::Second)
    }

    /// Whose side of the board a hole is on.
    #[inline]
    pub fn owner(self, hole: usize) -> Seat {
        if hole <= self.pits { Seat::First } else { Seat::Second }
    }

    /// The hole of a player's tuzdyk.
    #[inline]
    pub fn tuzdyk(self, board: &Board, seat: Seat) -> Option<usize> {
        let pit = board.tuzdyks[seat.index()].checked_sub(1)?;
        Some(self.pits_of(seat.other()).start + usize::from(pit))
    }

    /// `last` and the pits before it in a player's row; none if `last` is not in that row.
    #[inline]
    pub fn back_from(self, last: usize, seat: Seat) -> impl Iterator<Item = usize> {
        let end = if self.owner(last) == seat { last + 1 } else { 0 };
        (self.pits_of(seat).start..end).rev()
    }

    /// The pit that a move lifts.
    #[inline]
    pub fn origin(self, board: &Board, mv: Move) -> usize {
        self.pits_of(board.mover).start + mv.index()
    }

    /// The pit across the board.
    #[inline]
    pub fn facing(self, pit: usize) -> usize {
        2 * self.pits - pit
    }

    /// The hole after `hole`, passing over those that the game skips.
    #[inline]
    pub fn next(self, mut hole: usize, skips: impl Fn(usize) -> bool) -> usize {
        loop {
            hole = if hole == self.store(Seat::Second) { 0 } else { hole + 1 };
            if !skips(hole) {
                return hole;
            }
        }
    }

    /// Lifts a pit and drops one stone in each following hole. Returns the last hole.
    #[inline]
    pub fn sow(self, board: &mut Board, pit: usize, skips: impl Fn(usize) -> bool) -> usize {
        self.sow_with(board, pit, skips, |_, _| {})
    }

    /// Sows, and calls `dropped` after each stone with the hole that it fell in.
    #[inline]
    pub fn sow_with(
        self,
        board: &mut Board,
        pit: usize,
        skips: impl Fn(usize) -> bool,
        mut dropped: impl FnMut(&mut Board, usize),
    ) -> usize {
        (0..std::mem::take(&mut board.holes[pit])).fold(pit, |hole, _| {
            let hole = self.next(hole, &skips);
            board.holes[hole] += 1;
            dropped(board, hole);
            hole
        })
    }

    /// Sows from the last of `boards`, and adds the board after the lift and after each stone.
    pub fn trace(
        self,
        boards: &mut Vec<Board>,
        pit: usize,
        skips: impl Fn(usize) -> bool,
    ) -> usize {
        self.trace_with(boards, pit, skips, |_, _| {})
    }

    pub fn trace_with(
        self,
        boards: &mut Vec<Board>,
        pit: usize,
        skips: impl Fn(usize) -> bool,
        dropped: impl Fn(&mut Board, usize),
    ) -> usize {
        let mut board = boards[boards.len() - 1];
        let mut lifted = board;
        lifted.holes[pit] = 0;
        boards.push(lifted);
        self.sow_with(&mut board, pit, skips, |board, hole| {
            dropped(board, hole);
            boards.push(*board);
        })
    }

    /// Whether a move sows into the opponent's row, in a game that does not sow the stores.
    #[inline]
    pub fn feeds(self, board: &Board, mv: Move) -> bool {
        usize::from(board.holes[self.origin(board, mv)]) + mv.index() >= self.pits
    }

    pub fn can_feed(self, board: &Board) -> bool {
        self.occupied(board).any(|mv| self.feeds(board, mv))
    }

    /// The mover captures `pits` up to the first that is no prey. Returns the stones taken.
    #[inline]
    pub fn take_run(
        self,
        board: &mut Board,
        pits: impl Iterator<Item = usize>,
        is_prey: impl Fn(u8) -> bool,
    ) -> u8 {
        let take =
            |pit: usize| is_prey(board.holes[pit]).then(|| self.bank(board, pit, board.mover));
        pits.map_while(take).sum()
    }

    /// Moves a pit's stones to a player's store, and returns their number.
    #[inline]
    pub fn bank(self, board: &mut Board, pit: usize, seat: Seat) -> u8 {
        let stones = std::mem::take(&mut board.holes[pit]);
        board.holes[self.store(seat)] += stones;
        stones
    }

    #[inline]
    pub fn row(self, board: &Board, seat: Seat) -> &[u8] {
        &board.holes[self.pits_of(seat)]
    }

    #[inline]
    pub fn is_bare(self, board: &Board, seat: Seat) -> bool {
        // The whole row as one number, with the holes after it shifted out.
        let holes = board.holes[self.pits_of(seat).start..].first_chunk::<MAX_PITS>();
        holes.is_some_and(|&holes| u128::from_le_bytes(holes) << (8 * (MAX_PITS - self.pits)) == 0)
    }

    #[inline]
    pub fn score(self, board: &Board) -> [u16; 2] {
        Seat::BOTH.map(|seat| board.holes[self.store(seat)].into())
    }

    /// Whether a store holds more than half the stones.
    #[inline]
    pub fn has_majority(self, board: &Board) -> bool {
        self.score(board).into_iter().any(|banked| usize::from(banked) > self.stones() / 2)
    }

    #[inline]
    pub fn stones_in_play(self, board: &Board) -> u32 {
        let [south, north] = self.score(board);
        self.stones() as u32 - u32::from(south + north)
    }

    /// Each player adds their own row to their store.
    pub fn sweep(self, board: &mut Board) {
        for seat in Seat::BOTH {
            self.pits_of(seat).for_each(|pit| _ = self.bank(board, pit, seat));
        }
    }

    /// The ending in which each player adds their own row.
    pub fn settle(self, mut board: Board) -> Ending {
        self.sweep(&mut board);
        self.by_stores(&board)
    }

    pub fn by_stores(self, board: &Board) -> Ending {
        let [first, second] = self.score(board);
        Ending::scored(first.into(), second.into())
    }

    /// The mover's pits that have stones.
    #[inline]
    pub fn occupied(self, board: &Board) -> impl Iterator<Item = Move> {
        // Through a mask, since a branch for each pit would often go wrong.
        let pits = self.row(board, board.mover).iter().rev();
        let mut mask = pits.fold(0u32, |mask, &stones| mask << 1 | u32::from(stones > 0));
        (0..mask.count_ones()).map(move |_| {
            let pit = mask.trailing_zeros();
            mask &= mask - 1;
            Move::new(pit as usize)
        })
    }

    /// The mover's pits, the opponent's, and the mover's lead. The stores follow from those.
    /// No pit is encoded as less than `least`.
    pub fn layout(self, least: i16) -> Layout {
        let stones = self.stones() as i16;
        let cells = std::iter::repeat_n(least..=stones, 2 * self.pits).chain([-stones..=stones]);
        let mut layout = Layout::new(cells, self.pits);
        layout.lead_cell = Some(2 * self.pits);
        layout
    }

    #[inline]
    pub fn encode(self, board: &Board, cells: &mut [i16]) {
        let seats = [board.mover, board.mover.other()];
        let ([own, other], (near, far)) =
            (seats.map(|seat| self.row(board, seat)), cells.split_at_mut(self.pits));
        for ((near, far), (&own, &other)) in near.iter_mut().zip(far).zip(own.iter().zip(other)) {
            (*near, *far) = (own.into(), other.into());
        }
        let [own, other] = seats.map(|seat| i16::from(board.holes[self.store(seat)]));
        cells[2 * self.pits] = own - other;
    }
}

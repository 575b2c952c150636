//! The two-row mancala board: its holes, sowing, notation and picture.

use super::id::{Id, number};
use crate::error::{Error, Result, excerpt, require};
use crate::game::{Ending, Layout, Move, Seat};

pub const MAX_PITS: usize = 16;
pub const MAX_STONES: usize = 255;

/// A position on a two-row board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    /// In sowing order: South's pits, South's store, North's pits, North's store.
    pub(super) holes: [u8; 2 * MAX_PITS + 2],
    pub(super) mover: Seat,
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
        let mut board = Board { holes: [0; 2 * MAX_PITS + 2], mover: Seat::First };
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
        (0..std::mem::take(&mut board.holes[pit])).fold(pit, |hole, _| {
            let hole = self.next(hole, &skips);
            board.holes[hole] += 1;
            hole
        })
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
        self.row(board, seat).iter().all(|&stones| stones == 0)
    }

    #[inline]
    pub fn score(self, board: &Board) -> [u16; 2] {
        Seat::BOTH.map(|seat| board.holes[self.store(seat)].into())
    }

    pub fn stones_in_play(self, board: &Board) -> u32 {
        Seat::BOTH.iter().flat_map(|&seat| self.row(board, seat)).map(|&n| u32::from(n)).sum()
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
        let [first, second] = self.score(&board);
        Ending::scored(first.into(), second.into())
    }

    /// The mover's pits that have stones.
    #[inline]
    pub fn occupied(self, board: &Board) -> impl Iterator<Item = Move> {
        let pits = self.row(board, board.mover).iter().enumerate();
        pits.filter(|(_, stones)| **stones > 0).map(|(pit, _)| Move::new(pit))
    }

    /// The mover's pits, the opponent's, and the mover's lead. The stores follow from those.
    pub fn layout(self) -> Layout {
        let stones = self.stones() as i16;
        Layout::new(
            std::iter::repeat_n(0..=stones, 2 * self.pits).chain([-stones..=stones]),
            self.pits,
        )
    }

    #[inline]
    pub fn encode(self, board: &Board, cells: &mut [i16]) {
        let seats = [board.mover, board.mover.other()];
        for (cells, seat) in cells.chunks_exact_mut(self.pits).zip(seats) {
            cells.iter_mut().zip(self.row(board, seat)).for_each(|(cell, &n)| *cell = n.into());
        }
        let [own, other] = seats.map(|seat| i16::from(board.holes[self.store(seat)]));
        cells[2 * self.pits] = own - other;
    }

    /// The holes in the order of the notation: South's pits, North's, then the two stores.
    fn written_order(self) -> impl Iterator<Item = usize> {
        let stores = Seat::BOTH.map(|seat| self.store(seat));
        self.pits_of(Seat::First).chain(self.pits_of(Seat::Second)).chain(stores)
    }

    /// Aalina's notation: `4-4-4-4-4-4-4-4-4-4-4-4-0-0-S`.
    pub fn format(self, board: &Board) -> String {
        let counts = self.written_order().map(|hole| format!("{}-", board.holes[hole]));
        counts.collect::<String>() + ["S", "N"][board.mover.index()]
    }

    pub fn parse(self, text: &str) -> Result<Board> {
        let fields = fields(text);
        let example = self.format(&self.start());
        let counts = 2 * self.pits + 2;
        require!(
            fields.len() == counts + 1,
            "`{}` has {} fields; a {self} position has {} pits, 2 stores and the mover, as in {example}",
            excerpt(text),
            fields.len(),
            2 * self.pits
        );
        let mover = match fields[counts].to_ascii_lowercase().as_str() {
            "s" | "south" => Seat::First,
            "n" | "north" => Seat::Second,
            _ => {
                return Err(Error::input(format!(
                    "the mover is S or N, not `{}`",
                    excerpt(fields[counts])
                )));
            }
        };
        let read = |field: &&str| -> Result<u32> { number(field, "number of stones") };
        let counts: Vec<u32> = fields[..counts].iter().map(read).collect::<Result<_>>()?;
        let total: u64 = counts.iter().map(|&count| u64::from(count)).sum();
        require!(
            total == self.stones() as u64,
            "`{}` holds {total} stones with its stores, but a {self} board has {}",
            excerpt(text),
            self.stones()
        );
        let mut board = Board { mover, ..self.start() };
        self.written_order().zip(counts).for_each(|(hole, count)| board.holes[hole] = count as u8);
        Ok(board)
    }

    /// The pit's letter: capitals for South.
    pub fn letter(board: &Board, mv: Move) -> String {
        char::from([b'A', b'a'][board.mover.index()] + mv.index() as u8).to_string()
    }

    /// The board as South sees it, with each row's pit numbers outside it.
    pub fn diagram(self, board: &Board) -> String {
        let line = |cells: &mut dyn Iterator<Item = usize>, gap: &str| -> String {
            cells.map(|cell| format!("{cell:>3} {gap}")).collect()
        };
        let stones = |seat: Seat| self.row(board, seat).iter().map(|&count| usize::from(count));
        let [south, north] = self.score(board);
        let edge = "----+".repeat(self.pits);
        let lines = [
            format!("  North {}", line(&mut (1..=self.pits).rev(), " ")),
            format!("  +----+{edge}----+"),
            format!("  |    |{}    |", line(&mut stones(Seat::Second).rev(), "|")),
            format!("  |{north:>3} +{edge}{south:>3} |"),
            format!("  |    |{}    |", line(&mut stones(Seat::First), "|")),
            format!("  +----+{edge}----+"),
            format!("        {} South", line(&mut (1..=self.pits), " ")),
        ];
        lines.map(|line| line.trim_end().to_owned()).join("\n")
    }
}

/// The fields of a position, which people part with hyphens, dashes, commas or spaces.
pub fn fields(text: &str) -> Vec<&str> {
    let parts = text.trim().split(['-', '–', ',']).map(str::trim);
    // An empty field is kept, so that `4--1` is refused rather than read as `4-1`.
    parts.flat_map(|part| part.split_whitespace().chain(part.is_empty().then_some(""))).collect()
}

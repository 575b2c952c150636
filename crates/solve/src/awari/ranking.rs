//! Numbering the positions that have a given number of stones, as their mover sees them.

use cairn_core::Seat;
use cairn_games::{Board, Size};

/// The combinatorial number system, over the running totals of the pits.
pub struct Ranking {
    size: Size,
    /// `[pit][total]`: what that running total adds to the index; saturated where it is too large.
    terms: Vec<[u64; 256]>,
}

impl Ranking {
    pub fn new(size: Size) -> Self {
        let mut row = [1u64; 256];
        row[0] = 0;
        // Each row is the running sum of the one before, as in Pascal's triangle.
        let summed = |_| -> [u64; 256] {
            (1..256).for_each(|total| row[total] = row[total].saturating_add(row[total - 1]));
            row
        };
        Self { size, terms: (0..2 * size.pits).map(summed).collect() }
    }

    /// The positions with exactly `stones`, which are fewer than 255.
    pub fn count(&self, stones: usize) -> u64 {
        self.terms[2 * self.size.pits - 2][stones + 1]
    }

    /// The positions with `stones` or fewer.
    pub fn count_up_to(&self, stones: usize) -> u64 {
        self.terms[2 * self.size.pits - 1][stones + 1]
    }

    #[inline]
    pub fn index(&self, board: &Board) -> usize {
        let (pits, mut total, mut index) = (self.size.pits, 0u8, 0);
        let mut add = |row: &[u8], terms: &[[u64; 256]]| {
            for (stones, terms) in row.iter().zip(terms) {
                total += stones;
                index += terms[usize::from(total)];
            }
        };
        add(self.size.row(board, board.mover), &self.terms[..pits]);
        add(self.size.row(board, board.mover.other()), &self.terms[pits..2 * pits - 1]);
        index as usize
    }

    /// The position with this index, South to move and the stores empty.
    #[inline]
    pub fn position(&self, stones: usize, index: usize) -> Board {
        let (mut board, mut index, mut total) = (Board::EMPTY, index as u64, stones);
        let holes = self.size.pits_of(Seat::First).chain(self.size.pits_of(Seat::Second));
        for (hole, terms) in holes.rev().zip(self.terms[..2 * self.size.pits - 1].iter().rev()) {
            let after = total;
            while terms[total] > index {
                total -= 1;
            }
            index -= terms[total];
            board.holes[hole] = (after - total) as u8;
        }
        board.holes[0] = total as u8;
        board
    }
}

//! Numbering the ways to put a number of stones into a line of pits.

/// A margin is a signed byte, with a value to spare at each end.
pub const MOST_STONES: usize = 126;

/// The ways to put `stones` into `pits`, or `u64::MAX` if they are more.
pub fn fillings(pits: usize, stones: usize) -> u64 {
    let mut ways: u64 = 1;
    for pit in 1..pits as u64 {
        let Some(product) = ways.checked_mul(stones as u64 + pit) else { return u64::MAX };
        ways = product / pit;
    }
    ways
}

/// The combinatorial number system, over the running totals of the pits. Moving a stone along the
/// line lowers the rank.
pub struct Ranking {
    /// `[pit][total]`: what that running total adds to the rank. The last pit adds nothing.
    terms: Vec<[u32; 128]>,
}

impl Ranking {
    pub fn new(pits: usize) -> Self {
        let mut row = [1u32; 128];
        row[0] = 0;
        let mut terms = Vec::new();
        // Each row is the running sum of the one before, as in Pascal's triangle.
        for _ in 1..pits {
            for total in 1..row.len() {
                row[total] = row[total].saturating_add(row[total - 1]);
            }
            terms.push(row);
        }
        Self { terms }
    }

    pub fn term(&self, pit: usize, total: usize) -> u32 {
        self.terms.get(pit).map_or(0, |terms| terms[total])
    }

    #[inline]
    pub fn rank(&self, pits: impl Iterator<Item = u8>) -> usize {
        let (mut total, mut rank) = (0u8, 0);
        for (terms, stones) in self.terms.iter().zip(pits) {
            total += stones;
            rank += terms[usize::from(total & 127)];
        }
        rank as usize
    }

    /// Gives `fill` each pit with its stones.
    #[inline]
    pub fn unrank(&self, stones: u8, rank: usize, mut fill: impl FnMut(usize, u8)) {
        let (mut rank, mut total) = (rank as u32, stones);
        for (pit, terms) in self.terms.iter().enumerate().rev() {
            let after = total;
            while terms[usize::from(total & 127)] > rank {
                total -= 1;
            }
            rank -= terms[usize::from(total & 127)];
            fill(pit + 1, after - total);
        }
        fill(0, total);
    }
}

//! Capacity by lookup: a learned row for every two cells and their two counts.
//!
//! These are the n-tuples of Lucas (2008), with n = 2. The rows that a position picks are added to
//! the second layer. Results in sowing games turn on exact counts, which such rows can hold.

use cairn_search::Inputs;

/// Where each pair's rows lie in the table.
pub struct Pairs {
    /// Each cell that is paired, and its least number.
    cells: Vec<(usize, i16)>,
    levels: usize,
}

impl Pairs {
    /// Pairs every cell that is a count, and not a flag or the lead.
    pub fn new(levels: u16, ranges: &[(i16, i16)], lead_cell: Option<usize>) -> Self {
        let counts = ranges.iter().enumerate().filter(|&(cell, &(least, greatest))| {
            Some(cell) != lead_cell && greatest.abs_diff(least) > 1
        });
        let cells = counts.map(|(cell, &(least, _))| (cell, least)).collect();
        Self { cells, levels: levels.into() }
    }

    /// The rows that one position picks.
    pub fn count(&self) -> usize {
        self.cells.len() * self.cells.len().saturating_sub(1) / 2
    }

    /// The rows of the table.
    pub fn rows(&self) -> usize {
        self.count() * self.levels * self.levels
    }

    /// The cells that are paired.
    pub(super) fn cells(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    pub(super) fn levels(&self) -> usize {
        self.levels
    }

    /// Which of its rows a paired cell picks with this count.
    #[inline(always)]
    pub(super) fn level(&self, index: usize, count: i16) -> usize {
        usize::from(count.abs_diff(self.cells[index].1)).min(self.levels - 1)
    }

    /// The level of each paired cell of a position.
    #[inline(always)]
    pub(super) fn levels_of(&self, cells: &[i16]) -> impl Iterator<Item = usize> {
        self.cells.iter().enumerate().map(|(index, &(cell, _))| self.level(index, cells[cell]))
    }

    /// Replaces `rows` with those that each position picks.
    #[inline]
    pub fn pick_all(&self, inputs: &Inputs, rows: &mut Vec<usize>) {
        rows.clear();
        let mut levels = Vec::new();
        for index in 0..inputs.len() {
            levels.clear();
            levels.extend(self.levels_of(inputs.cells(index)));
            self.pick(&levels, rows);
        }
    }

    /// Appends the row that each pair picks.
    #[inline]
    fn pick(&self, levels: &[usize], rows: &mut Vec<usize>) {
        let (block, mut start) = (self.levels * self.levels, 0);
        for (index, first) in levels.iter().enumerate() {
            let (origin, later) = (start + first * self.levels, &levels[index + 1..]);
            rows.extend(later.iter().enumerate().map(|(n, second)| origin + n * block + second));
            start += later.len() * block;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pair_of_counts_has_rows_of_its_own_and_large_counts_share_the_last() {
        let pairs = Pairs::new(3, &[(0, 9), (0, 1), (-1, 9), (-9, 9), (0, 9)], Some(3));
        let mut rows = Vec::new();
        pairs.pick(&pairs.levels_of(&[1, 1, -1, 5, 7]).collect::<Vec<_>>(), &mut rows);
        assert_eq!((pairs.rows(), rows), (27, vec![3, 9 + 3 + 2, 18 + 2]));
    }
}

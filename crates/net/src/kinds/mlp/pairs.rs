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

    /// Replaces `rows` with those that each position picks.
    #[inline]
    pub fn pick_all(&self, inputs: &Inputs, rows: &mut Vec<usize>) {
        rows.clear();
        for index in 0..inputs.len() {
            self.pick(inputs.cells(index), rows);
        }
    }

    /// Appends the row that each pair picks.
    #[inline]
    fn pick(&self, cells: &[i16], rows: &mut Vec<usize>) {
        let level = |&(cell, least): &(usize, i16)| -> usize {
            usize::from(cells[cell].abs_diff(least)).min(self.levels - 1)
        };
        let block = self.levels * self.levels;
        let mut start = 0;
        for (index, first) in self.cells.iter().enumerate() {
            let later = &self.cells[index + 1..];
            let origin = start + level(first) * self.levels;
            rows.extend(
                later.iter().enumerate().map(|(n, other)| origin + n * block + level(other)),
            );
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
        pairs.pick(&[1, 1, -1, 5, 7], &mut rows);
        assert_eq!((pairs.rows(), rows), (27, vec![3, 9 + 3 + 2, 18 + 2]));
    }
}

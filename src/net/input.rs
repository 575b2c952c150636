//! How the `mlp` turns a cell's count into input features.

use serde::{Deserialize, Serialize};

use super::architecture::NetSettings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InputCode {
    /// One feature for each count.
    OneHot,
    /// One feature for each "at least this many".
    Thermometer,
}

/// The features of every cell. Each cell also has its count as a plain number, so counts beyond
/// the coded levels stay apart.
pub struct Input {
    code: InputCode,
    cells: Vec<Cell>,
    features: usize,
}

struct Cell {
    first: usize,
    /// The levels coded above zero and below it.
    above: usize,
    below: usize,
}

impl Input {
    pub fn new(net: &NetSettings, ranges: &[(i16, i16)]) -> Self {
        let mut features = 0;
        let cell = |&(least, greatest): &(i16, i16)| -> Cell {
            let levels =
                |reach: i16| -> usize { usize::from(reach.unsigned_abs().min(net.levels)) };
            let cell = Cell {
                first: features,
                above: levels(greatest.max(0)),
                below: levels(least.min(0)),
            };
            features += 1 + cell.above + cell.below;
            cell
        };
        let cells = ranges.iter().map(cell).collect();
        Self { code: net.input, cells, features }
    }

    pub fn features(&self) -> usize {
        self.features
    }

    /// Calls `set` with the index and the value of each feature that `count` turns on in a cell.
    #[inline]
    pub fn each_feature(&self, cell: usize, count: i16, mut set: impl FnMut(usize, f32)) {
        let Cell { first, above, below } = self.cells[cell];
        if count == 0 {
            return;
        }
        set(first, 4.0 * f32::from(count) / above.max(below).max(4) as f32);
        let (zero, levels) = if count > 0 { (first, above) } else { (first + above, below) };
        let level = usize::from(count.unsigned_abs()).min(levels);
        match self.code {
            InputCode::OneHot => set(zero + level, 1.0),
            InputCode::Thermometer => (1..=level).for_each(|level| set(zero + level, 0.5)),
        }
    }
}

//! How the `mlp` turns a cell's count into input features.

use crate::config::{InputCode, NetConfig};

/// The features of every cell. Each cell also has its count as a plain number, so counts beyond
/// the coded levels stay apart.
pub struct Features {
    code: InputCode,
    radices: Vec<u16>,
    /// `None` for a cell that the first layer does not see.
    cells: Vec<Option<Cell>>,
    features: usize,
}

struct Cell {
    first: usize,
    /// The count that gives the plain feature the value 4.
    scale: f32,
    /// The features of counts above zero, and of those below it.
    above: usize,
    below: usize,
}

impl Features {
    pub fn new(net: &NetConfig, ranges: &[(i16, i16)], unseen: Option<usize>) -> Self {
        let mut features = 0;
        let coded = |reach: u16| -> usize {
            match net.input {
                InputCode::PlaceValue => places(&net.radices, reach)
                    .map(|(radix, left)| usize::from(left.min(radix - 1)))
                    .sum(),
                _ => reach.min(net.levels).into(),
            }
        };
        let mut cell = |&(least, greatest): &(i16, i16)| -> Cell {
            let [up, down] = [greatest.max(0), least.min(0)].map(i16::unsigned_abs);
            let scale = up.max(down).min(net.levels).max(4).into();
            let cell = Cell { first: features, scale, above: coded(up), below: coded(down) };
            features += 1 + cell.above + cell.below;
            cell
        };
        let seen = |(index, range)| (unseen != Some(index)).then(|| cell(range));
        let cells = ranges.iter().enumerate().map(seen).collect();
        Self { code: net.input, radices: net.radices.clone(), cells, features }
    }

    pub fn count(&self) -> usize {
        self.features
    }

    pub fn sees(&self, cell: usize) -> bool {
        self.cells[cell].is_some()
    }

    /// Calls `set` with the index and the value of each feature that a position turns on.
    #[inline]
    pub fn each_feature_of(&self, cells: &[i16], mut set: impl FnMut(usize, f32)) {
        for (cell, &count) in cells.iter().enumerate() {
            self.each_feature(cell, count, &mut set);
        }
    }

    /// Calls `set` with the index and the value of each feature that `count` turns on in a cell.
    #[inline]
    pub fn each_feature(&self, cell: usize, count: i16, mut set: impl FnMut(usize, f32)) {
        let Some(Cell { first, scale, above, below }) = self.cells[cell] else { return };
        if count == 0 {
            return;
        }
        set(first, 4.0 * f32::from(count) / scale);
        let (mut zero, levels) = if count > 0 { (first, above) } else { (first + above, below) };
        let level = usize::from(count.unsigned_abs()).min(levels);
        match self.code {
            InputCode::OneHot => set(zero + level, 1.0),
            InputCode::Thermometer => {
                for step in 1..=level {
                    set(zero + step, 0.5);
                }
            }
            InputCode::PlaceValue => {
                for (radix, left) in places(&self.radices, count.unsigned_abs()) {
                    if left % radix > 0 {
                        set(zero + usize::from(left % radix), 1.0);
                    }
                    zero += usize::from(radix - 1);
                }
            }
        }
    }
}

/// A number's places from the lowest: each one's radix, and what is left of the number there.
/// The radices come round again, so 10 and 6 count in sixties.
#[inline]
fn places(radices: &[u16], mut number: u16) -> impl Iterator<Item = (u16, u16)> {
    radices.iter().cycle().map_while(move |&radix| {
        let left = number;
        number /= radix;
        (left > 0).then_some((radix, left))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place_value(radices: &[u16], range: (i16, i16)) -> Features {
        let net = NetConfig {
            input: InputCode::PlaceValue,
            radices: radices.into(),
            ..NetConfig::default()
        };
        Features::new(&net, &[range], None)
    }

    fn digits(input: &Features, count: i16) -> Vec<usize> {
        let mut set = Vec::new();
        input.each_feature(0, count, |feature, _| set.extend((feature > 0).then_some(feature)));
        set
    }

    #[test]
    fn babylonian_digits_are_units_tens_and_sixties() {
        let input = place_value(&[10, 6], (0, 162));
        assert_eq!(input.count(), 1 + 9 + 5 + 2);
        assert_eq!(digits(&input, 147), [7, 9 + 2, 9 + 5 + 2]);
    }

    #[test]
    fn every_count_has_digits_of_its_own() {
        for radices in [&[2][..], &[10], &[20], &[10, 6], &[255, 2]] {
            let input = place_value(radices, (-162, 61));
            let all: std::collections::HashSet<_> =
                (-162..=61).map(|n| digits(&input, n)).collect();
            assert_eq!(all.len(), 224);
            assert_eq!(all.iter().flatten().max(), Some(&(input.count() - 1)));
        }
    }
}

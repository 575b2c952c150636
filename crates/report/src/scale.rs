//! An axis, linear or logarithmic.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

use crate::canvas::axis;

#[derive(Clone)]
pub struct Scale {
    range: Range<f64>,
    is_logarithmic: bool,
    /// If there are none, they are chosen to suit the range.
    ticks: Vec<f64>,
}

impl Scale {
    pub fn linear(range: Range<f64>) -> Self {
        Self { range, is_logarithmic: false, ticks: Vec::new() }
    }

    /// It holds the positive values, and spans a factor of 3 at least. Others lie at its lower end.
    pub fn logarithmic(values: impl Iterator<Item = f64>) -> Self {
        let Range { start, end } = axis(values.filter(|&value| value > 1e-9).map(f64::log10), 0.03);
        let room = (0.5 - (end - start)).max(0.0) / 2.0;
        Self {
            range: 10f64.powf(start - room)..10f64.powf(end + room),
            is_logarithmic: true,
            ticks: Vec::new(),
        }
    }

    /// A logarithmic scale with a tick at each of a few counts. A count of 0 lies a step below the
    /// others.
    pub fn of_counts(counts: impl Iterator<Item = f64>) -> Self {
        let mut counts: Vec<f64> = counts.collect();
        counts.sort_by(f64::total_cmp);
        counts.dedup();
        let mut scale = Self::logarithmic(counts.iter().copied());
        let Range { start, end } = scale.range;
        let step = (end / start).powf(1.0 / 12.0);
        if counts.first() == Some(&0.0) {
            scale.range.start /= step * step;
        }
        counts.dedup_by(|later, earlier| *later < *earlier * step);
        Self { ticks: counts, ..scale }
    }
}

impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, pixels: (i32, i32)) -> i32 {
        let Range { start, end } = self.range;
        match self.is_logarithmic {
            true => RangedCoordf64::from(start.ln()..end.ln()).map(&value.max(start).ln(), pixels),
            false => RangedCoordf64::from(start..end).map(&value, pixels),
        }
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if !self.ticks.is_empty() {
            return self.ticks.clone();
        }
        if !self.is_logarithmic {
            return RangedCoordf64::from(self.range()).key_points(hint);
        }
        let ticks = |digits: &[f64]| -> Vec<f64> {
            let decades = (-9..16).map(|power| 10f64.powi(power));
            let ticks = decades.flat_map(|decade| digits.iter().map(move |digit| digit * decade));
            ticks.filter(|tick| self.range.contains(tick)).collect()
        };
        let choices: [&[f64]; 4] =
            [&[1.0, 2.0, 3.0, 5.0, 7.0], &[1.0, 2.0, 5.0], &[1.0, 3.0], &[1.0]];
        choices
            .into_iter()
            .map(ticks)
            .find(|ticks| ticks.len() <= hint.max_num_points())
            .unwrap_or_default()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

//! Turning a run's logs into curves of a size that a chart can show.

use cairn_core::thousands;
use cairn_run::{AccuracyRow, ArenaRow, MetricsRow};
use cairn_stats::Interval;

use crate::canvas::BLACK;
use crate::figure::{Figure, Plot};
use crate::lines::{Lines, Point, Series};
use crate::run::Run;

const MAX_POINTS: usize = 300;

/// At most `count` items, evenly spaced and with both ends.
pub fn thinned<T: Clone>(items: Vec<T>, count: usize) -> Vec<T> {
    if items.len() <= count {
        return items;
    }
    (0..count).map(|index| items[index * (items.len() - 1) / (count - 1)].clone()).collect()
}

/// A chart of curves, unless they are all empty.
pub fn chart(
    name: &'static str,
    title: &str,
    note: String,
    lines: Option<Lines>,
) -> Option<Figure> {
    Some(Figure { name, title: title.to_owned(), note, plot: Plot::Lines(lines?) })
}

impl Run {
    /// A column of the metrics. A long run's iterations are averaged in groups.
    pub fn metric(&self, column: impl Fn(&MetricsRow) -> Option<f64>) -> Vec<Point> {
        let values = self.metrics.iter().filter_map(|row| Some((row.seconds, column(row)?)));
        let values: Vec<(f64, f64)> =
            values.filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        let mean = |group: &[(f64, f64)]| -> Point {
            let (x, y) =
                group.iter().fold((0.0, 0.0), |sum, value| (sum.0 + value.0, sum.1 + value.1));
            (x / group.len() as f64, Interval::exactly(y / group.len() as f64))
        };
        values.chunks(values.len().div_ceil(MAX_POINTS).max(1)).map(mean).collect()
    }

    /// A share in the matches against one opponent, in percent.
    pub fn against(
        &self,
        opponent: &str,
        share: impl Fn(&ArenaRow) -> Option<Interval>,
    ) -> Vec<Point> {
        let rows = self.arena.iter().filter(|row| row.opponent == opponent);
        let points =
            rows.filter_map(|row| Some((self.seconds(row.iteration), share(row)?.scaled(100.0))));
        thinned(points.collect(), MAX_POINTS)
    }

    /// A measure against the optimum on one group of positions, with search or without.
    pub fn measured(
        &self,
        group: &str,
        search: bool,
        measure: impl Fn(&AccuracyRow) -> Option<Interval>,
    ) -> Vec<Point> {
        let rows = self
            .accuracy
            .iter()
            .filter(|row| row.group == group && (row.simulations > 0) == search);
        thinned(
            rows.filter_map(|row| Some((self.seconds(row.iteration), measure(row)?))).collect(),
            MAX_POINTS,
        )
    }

    /// The last evaluation on all the positions, with search or without.
    pub fn last_measure(&self, search: bool) -> Option<&AccuracyRow> {
        self.accuracy
            .iter()
            .rfind(|row| row.group == AccuracyRow::ALL && (row.simulations > 0) == search)
    }

    /// The random player's accuracy, as a level line.
    pub fn chance_level(&self) -> Option<Series> {
        Some(Series::level(
            "random move",
            BLACK,
            Interval::exactly(100.0 * self.last_measure(false)?.chance?),
        ))
    }

    /// Which positions accuracy was measured on.
    pub fn positions_note(&self) -> String {
        let Some(row) = self.last_measure(false) else { return String::new() };
        let count = thousands(row.decisive as u64);
        let mut note = match row.accuracy_low == row.accuracy_high {
            true => format!("All {count} decisive positions of {}", self.config.game),
            false => format!("{count} decisive positions of {}", self.config.game),
        };
        if let Some(stones) = row.max_stones {
            note += &format!(
                ", only from the stages that the solver reaches: at most {stones} stones in play"
            );
        }
        if row.unsolved > 0 {
            note += &format!(" ({} positions were not solved)", row.unsolved);
        }
        note + "."
    }
}

/// Accuracy in percent, with its interval.
pub fn accuracy(row: &AccuracyRow) -> Option<Interval> {
    let value = row.accuracy?;
    Some(
        Interval {
            value,
            low: row.accuracy_low.unwrap_or(value),
            high: row.accuracy_high.unwrap_or(value),
        }
        .scaled(100.0),
    )
}

/// The share of the points, with its interval.
pub fn score(row: &ArenaRow) -> Option<Interval> {
    let (value, Interval { low, high, .. }) = (row.score(), row.pairs.score());
    Some(Interval { value, low: low.min(value), high: high.max(value) })
}

/// The mean of several seeds' curves, in a band from the least to the greatest. One curve keeps its
/// own band.
pub fn merged(mut curves: Vec<Vec<Point>>) -> Vec<Point> {
    curves.retain(|curve| !curve.is_empty());
    if curves.len() <= 1 {
        return curves.pop().unwrap_or_default();
    }
    // Only where every seed has data, since a mean would jump where one of them stops.
    let start = curves.iter().map(|curve| curve[0].0).fold(f64::MIN, f64::max);
    let end =
        curves.iter().map(|curve| curve[curve.len() - 1].0).fold(f64::MAX, f64::min).max(start);
    let mut times: Vec<f64> =
        curves.iter().flatten().map(|point| point.0.max(start).min(end)).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let point = |time: f64| -> Point {
        let values = || curves.iter().map(|curve| value_at(curve, time));
        let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        (time, Interval { value: values().sum::<f64>() / curves.len() as f64, low, high })
    };
    thinned(times, MAX_POINTS).into_iter().map(point).collect()
}

/// Interpolates linearly.
fn value_at(curve: &[Point], time: f64) -> f64 {
    let after = curve.partition_point(|point| point.0 < time).min(curve.len() - 1);
    let ((x0, y0), (x1, y1)) = (curve[after.saturating_sub(1)], curve[after]);
    if x1 <= time || x1 <= x0 {
        y1.value
    } else {
        y0.value + (y1.value - y0.value) * (time - x0) / (x1 - x0)
    }
}

//! Turning a run's logs into curves of a size that a chart can show.

use cairn_core::thousands;
use cairn_run::{AccuracyRow, ArenaRow, MetricsRow, coverage};
use cairn_stats::Interval;

use crate::canvas::BLACK;
use crate::figure::{Figure, Plot};
use crate::lines::{Lines, Point, Series};
use crate::run::Run;
use crate::work::{Work, XAxis};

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
        let values =
            self.metrics.iter().filter_map(|row| Some((self.work(row.iteration), column(row)?)));
        let values: Vec<(Work, f64)> = values.filter(|(_, y)| y.is_finite()).collect();
        let mean = |group: &[(Work, f64)]| -> Point {
            let total: f64 = group.iter().map(|(_, y)| y).sum();
            (
                Work::mean(group.iter().map(|(x, _)| *x)),
                Interval::exactly(total / group.len() as f64),
            )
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
            rows.filter_map(|row| Some((self.work(row.iteration), share(row)?.scaled(100.0))));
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
            rows.filter_map(|row| Some((self.work(row.iteration), measure(row)?))).collect(),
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

    /// The random player's error rate, as a level line.
    pub fn chance_error_level(&self) -> Option<Series> {
        Some(Series::level(
            "random move",
            BLACK,
            Interval::exactly(100.0 * (1.0 - self.last_measure(false)?.chance?)),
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
        if let Some(stages) = coverage(row.max_stones, row.move_share) {
            note += &format!(", only from the stages that the solver reaches: {stages}");
        }
        if row.undecided > 0 {
            note +=
                &format!(" (repetition leaves another {} open)", thousands(row.undecided as u64));
        }
        if row.unsolved > 0 {
            note += &format!(" ({} positions were not solved)", row.unsolved);
        }
        note + "."
    }

    /// Says so, with a space in front, if search was measured on fewer positions than those.
    pub fn search_note(&self) -> String {
        let counts = |search: bool| {
            let rows = self.accuracy.iter().filter(|row| row.group == AccuracyRow::ALL);
            rows.filter(move |row| (row.simulations > 0) == search).map(|row| row.decisive)
        };
        let alone = counts(false).next();
        let Some(first) = counts(true).next().filter(|&first| Some(first) != alone) else {
            return String::new();
        };
        let last = counts(true).next_back().unwrap_or(first);
        let growth = match last == first {
            true => String::new(),
            false => format!(" at first, and on {} at last", thousands(last as u64)),
        };
        format!(" Search is measured on {} of them{growth}.", thousands(first as u64))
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

/// The error rate in percent, with its interval.
pub fn error_rate(row: &AccuracyRow) -> Option<Interval> {
    let Interval { value, low, high } = accuracy(row)?;
    Some(Interval { value: 100.0 - value, low: 100.0 - high, high: 100.0 - low })
}

/// The share of the points, with its interval.
pub fn score(row: &ArenaRow) -> Option<Interval> {
    let (value, Interval { low, high, .. }) = (row.score(), row.pairs.score());
    Some(Interval { value, low: low.min(value), high: high.max(value) })
}

/// The mean of several seeds' curves, in a band from the least to the greatest. One curve keeps its
/// own band.
///
/// Seeds are matched by iteration, since a clock says more of the machine than of the run. One that
/// has ended keeps its last value, so the band ends at the seeds' own results.
pub fn merged(mut curves: Vec<Vec<Point>>) -> Vec<Point> {
    curves.retain(|curve| !curve.is_empty());
    if curves.len() <= 1 {
        return curves.pop().unwrap_or_default();
    }
    let mut iterations: Vec<f64> =
        curves.iter().flatten().map(|(x, _)| x.on(XAxis::Iterations)).collect();
    iterations.sort_by(f64::total_cmp);
    iterations.dedup();
    let point = |iteration: f64| -> Point {
        let (works, values): (Vec<Work>, Vec<f64>) =
            curves.iter().map(|curve| at(curve, iteration)).unzip();
        let low = values.iter().copied().fold(f64::MAX, f64::min);
        let high = values.iter().copied().fold(f64::MIN, f64::max);
        let value = values.iter().sum::<f64>() / values.len() as f64;
        (Work::mean(works.into_iter()), Interval { value, low, high })
    };
    thinned(iterations, MAX_POINTS).into_iter().map(point).collect()
}

/// Interpolates linearly.
fn at(curve: &[Point], iteration: f64) -> (Work, f64) {
    let after =
        curve.partition_point(|(x, _)| x.on(XAxis::Iterations) < iteration).min(curve.len() - 1);
    let [(x0, y0), (x1, y1)] = [curve[after.saturating_sub(1)], curve[after]];
    let [from, to] = [x0, x1].map(|x| x.on(XAxis::Iterations));
    let share = if to <= iteration || to <= from { 1.0 } else { (iteration - from) / (to - from) };
    (x0.towards(x1, share), y0.value + (y1.value - y0.value) * share)
}

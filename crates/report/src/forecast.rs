//! Whether more training would help: a run's errors and rating after more compute.

use std::path::Path;

use cairn_core::Result;
use cairn_io::duration;
use cairn_run::AccuracyRow;
use cairn_stats::{Interval, Measurement, Trend};
use serde::Serialize;

use crate::elo::Elo;
use crate::lines::Series;
use crate::run::Run;
use crate::work::{Work, XAxis};

/// A run's first iterations gain in a way that says nothing of the later ones.
const FEWEST_ITERATIONS: u64 = 24;
/// The least share of an evaluation's error that is not common to all of a run's. Most of a
/// rating's is the anchor's.
const OWN_IN_ERRORS: f64 = 0.5;
const OWN_IN_ELO: f64 = 0.25;

/// What a run would gain from more training. A measure is absent if the run has too few
/// evaluations of it, or makes no more errors.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The CPU time up to the run's last evaluation, which is what a doubling doubles.
    pub cpu_seconds: f64,
    /// The error rate of the network alone, from 0 to 1.
    pub errors: Option<Outlook>,
    /// The error rate with the search of the run's evaluations.
    pub search_errors: Option<Outlook>,
    /// The rating with that search.
    pub elo: Option<Outlook>,
    /// The baseline whose rating is 0.
    pub anchor: Option<String>,
    #[serde(skip)]
    work: Work,
}

/// One measure of a run, now and later. The intervals are meant to hold 95 times in 100.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Outlook {
    /// The mean of its latest evaluations.
    pub now: f64,
    /// What a doubling will improve it by: a fall in errors, or a rise in Elo.
    pub gain: Interval,
    /// What it will be after twice the CPU time.
    pub doubled: Interval,
    /// After four times the CPU time.
    pub quadrupled: Interval,
}

/// A run's newest model beside another player.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rating {
    /// The player whose rating is 0.
    pub against: String,
    /// The simulations of the run's model.
    pub simulations: u32,
    /// Its rating.
    pub elo: f64,
    /// The lower end of its 95% interval.
    pub elo_low: f64,
    /// The upper end.
    pub elo_high: f64,
}

#[doc(hidden)]
impl Rating {
    pub fn new(against: String, simulations: u32, elo: Interval) -> Self {
        Self { against, simulations, elo: elo.value, elo_low: elo.low, elo_high: elo.high }
    }

    pub fn interval(&self) -> Interval {
        Interval { value: self.elo, low: self.elo_low, high: self.elo_high }
    }
}

impl Forecast {
    /// From a run's logs. It is `None` while the run is too short to tell.
    pub fn read(folder: impl AsRef<Path>) -> Result<Option<Self>> {
        Ok(Self::read_with_rating(folder.as_ref())?.0)
    }

    /// Also the run's last rating in its logs, if it has played any matches.
    #[doc(hidden)]
    pub fn read_with_rating(folder: &Path) -> Result<(Option<Self>, Option<Rating>)> {
        let run = Run::read(folder, String::from("the run"))?;
        let elo = Elo::fit(std::slice::from_ref(&run), None).ok();
        let mut rating = None;
        if let (Some(elo), Some(row)) = (&elo, run.arena.last())
            && let Some(&(_, last)) = elo.curves[0].last()
        {
            rating = Some(Rating::new(elo.anchor.clone(), row.simulations, last));
        }
        Ok((Self::of(&run, elo.as_ref()), rating))
    }

    pub(crate) fn of(run: &Run, elo: Option<&Elo>) -> Option<Self> {
        let matched = run.arena.last().map(|row| row.iteration);
        let last = matched.max(run.accuracy.last().map(|row| row.iteration))?;
        if last < FEWEST_ITERATIONS {
            return None;
        }
        let work = run.work(last);
        let [errors, search_errors] = [false, true].map(|search| error_outlook(run, search));
        let rating = elo.and_then(elo_outlook);
        errors.or(search_errors).or(rating)?;
        Some(Self {
            cpu_seconds: compute(work),
            errors,
            search_errors,
            elo: rating,
            anchor: rating.and(elo).map(|elo| elo.anchor.clone()),
            work,
        })
    }

    /// What to say of a run that has no forecast.
    #[doc(hidden)]
    pub const TOO_SHORT: &str =
        "too short, or with too few evaluations, to tell what more training would bring";

    /// What its table is of.
    #[doc(hidden)]
    pub fn title(&self) -> String {
        format!("Forecast for another {} of CPU time", duration::format(self.cpu_seconds))
    }

    #[doc(hidden)]
    pub const COLUMNS: [&str; 5] = ["", "now", "then", "gain", "95% interval of the gain"];

    #[doc(hidden)]
    pub fn rows(&self) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        let errors = [("errors alone", self.errors), ("errors with search", self.search_errors)];
        for (name, outlook) in errors {
            let Some(Outlook { now, gain, doubled, .. }) = outlook else { continue };
            // Three significant digits.
            let digits = (-now.log10().floor()).clamp(1.0, 6.0) as usize;
            let Interval { value, low, high } = gain.scaled(100.0);
            rows.push(vec![
                name.to_owned(),
                format!("{:.digits$}%", 100.0 * now),
                format!("{:.digits$}%", 100.0 * doubled.value),
                format!("{value:+.digits$}"),
                format!("{low:+.digits$} to {high:+.digits$}"),
            ]);
        }
        if let (Some(Outlook { now, gain, doubled, .. }), Some(anchor)) = (self.elo, &self.anchor) {
            let mut row = vec![format!("Elo against {anchor}")];
            row.extend([now, doubled.value, gain.value].map(cairn_core::signed));
            row.push(gain.range_text());
            rows.push(row);
        }
        rows
    }

    /// The dashed line that continues `curve`, whose values are `scale` times the outlook's.
    pub(crate) fn continuing(&self, curve: &Series, outlook: Outlook, scale: f64) -> Series {
        let last = curve.points().last().map(|(_, value)| value.scaled(scale.recip()));
        let now = last.unwrap_or(Interval::exactly(outlook.now));
        let values = [now, outlook.doubled, outlook.quadrupled];
        let points = [1.0, 2.0, 4.0].into_iter().zip(values);
        let points = points.map(|(factor, value)| (self.work.times(factor), value.scaled(scale)));
        Series::fitted("forecast", curve.colour, points.collect())
    }
}

/// The earliest runs logged no CPU time.
fn compute(work: Work) -> f64 {
    if work.on(XAxis::Cpu) > 0.0 { work.on(XAxis::Cpu) } else { work.on(XAxis::Seconds) }
}

/// Errors fall as a power of compute, so the trend is that of their logarithm.
fn error_outlook(run: &Run, search: bool) -> Option<Outlook> {
    let last = run.last_measure(search).filter(|row| row.accuracy < Some(1.0))?;
    let mut measurements = Vec::new();
    for row in run.accuracy.iter().filter(|row| row.group == AccuracyRow::ALL) {
        let is_alike = (row.simulations, row.max_stones) == (last.simulations, last.max_stones);
        if let Some(accuracy) = row.accuracy
            && is_alike
            && row.iteration > 0
        {
            let trials = row.decisive as f64 + 0.5;
            let errors = (1.0 - accuracy) * row.decisive as f64 + 0.5;
            measurements.push(Measurement {
                compute: compute(run.work(row.iteration)),
                value: (errors / trials).ln(),
                standard_error: (1.0 / errors - 1.0 / trials).sqrt(),
            });
        }
    }
    let trend = Trend::fit(&measurements, OWN_IN_ERRORS)?;
    let rate = |logarithm: f64| logarithm.exp().min(1.0);
    let after = |doublings: f64| -> Interval {
        let Interval { value, low, high } = trend.after(doublings);
        Interval { value: rate(value), low: rate(low), high: rate(high) }
    };
    let (now, change) = (rate(trend.now), trend.change(1.0));
    let fall = |change: f64| now - rate(trend.now + change);
    let gain =
        Interval { value: fall(change.value), low: fall(change.high), high: fall(change.low) };
    Some(Outlook { now, gain, doubled: after(1.0), quadrupled: after(2.0) })
}

fn elo_outlook(elo: &Elo) -> Option<Outlook> {
    let trained = elo.curves[0].iter().filter(|(work, _)| work.on(XAxis::Iterations) > 0.0);
    let measurements: Vec<Measurement> =
        trained.map(|&(work, elo)| Measurement::of_interval(compute(work), elo)).collect();
    let trend = Trend::fit(&measurements, OWN_IN_ELO)?;
    let (doubled, quadrupled) = (trend.after(1.0), trend.after(2.0));
    Some(Outlook { now: trend.now, gain: trend.change(1.0), doubled, quadrupled })
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;

    fn example(name: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../runs").join(name)
    }

    fn run_until(folder: &Path, iteration: u64) -> Run {
        let mut run = Run::read(folder, String::new()).unwrap();
        run.arena.retain(|row| row.iteration <= iteration);
        run.accuracy.retain(|row| row.iteration <= iteration);
        run
    }

    /// Of each measure that is forecast from a quarter of the run up to `end`: whether it is covered.
    fn check(folder: &Path, whole: &Run, end: u64) -> Vec<bool> {
        let spent = |iteration: u64| compute(whole.work(iteration));
        let off = |iteration: &u64| (4.0 * spent(*iteration) / spent(end)).ln().abs();
        let cuts = whole.arena.iter().map(|row| row.iteration);
        let cut = cuts.min_by(|a, b| off(a).total_cmp(&off(b))).unwrap();
        let (early, late) = ([run_until(folder, cut)], [run_until(folder, end)]);
        let elo = Elo::fit(&early, None).unwrap();
        let Some(forecast) = Forecast::of(&early[0], Some(&elo)) else { return Vec::new() };
        let rating = Elo::fit(&late, Some(&elo.anchor)).unwrap().curves[0].last().unwrap().1.value;
        let errors = |search: bool| Some(1.0 - late[0].last_measure(search)?.accuracy?);
        let mut covered = Vec::new();
        for (name, outlook, actual) in [
            ("errors", forecast.errors, errors(false)),
            ("with search", forecast.search_errors, errors(true)),
            ("Elo", forecast.elo, Some(rating)),
        ] {
            let (Some(outlook), Some(actual)) = (outlook, actual) else { continue };
            let Interval { value, low, high } = outlook.quadrupled;
            covered.push((low..=high).contains(&actual));
            println!(
                "{name}, iteration {cut} to {end}: from {:.4} to {actual:.4}, forecast {value:.4} \
                 ({low:.4} to {high:.4}){}",
                outlook.now,
                if covered.ends_with(&[true]) { "" } else { ", MISSED" }
            );
        }
        covered
    }

    fn check_quarters(folder: &Path) {
        let whole = run_until(folder, u64::MAX);
        let mut ends: Vec<u64> = whole.arena.iter().rev().map(|row| row.iteration).collect();
        // The run's end, and then those of shorter runs that it contains.
        ends.dedup_by(|earlier, later| *earlier * 5 > *later * 4);
        let checks: Vec<Vec<bool>> = ends.iter().map(|&end| check(folder, &whole, end)).collect();
        assert!(!checks[0].is_empty() && !checks[0].contains(&false));
        let all = checks.concat();
        let missed = all.iter().filter(|&&covered| !covered).count();
        assert!(10 * missed <= all.len(), "{missed} of {} missed", all.len());
    }

    /// `CAIRN_RUN` names another run to check.
    #[test]
    fn a_forecast_from_the_first_quarter_of_a_run_covers_its_end() {
        match std::env::var_os("CAIRN_RUN") {
            Some(folder) => check_quarters(Path::new(&folder)),
            None => {
                check_quarters(&example("example-night"));
                check_quarters(&example("example-oware"));
            }
        }
    }

    #[test]
    fn a_short_run_has_no_forecast() {
        let night = example("example-night");
        assert!(Forecast::of(&run_until(&night, FEWEST_ITERATIONS - 1), None).is_none());
        assert!(Forecast::of(&run_until(&night, 2 * FEWEST_ITERATIONS), None).is_some());
    }
}

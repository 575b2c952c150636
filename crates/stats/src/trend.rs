//! What further doublings of compute will add to a measure of a run.

use crate::interval::{Interval, Z95};
use crate::line::Line;

/// The line is fitted to this many of the last doublings.
const WINDOW: f64 = 3.0;
/// Measurements that lie close together err alike, so each half of a doubling counts as one.
const BINS_IN_A_DOUBLING: f64 = 2.0;
const FEWEST_BINS: usize = 4;
/// Gains dwindle: each doubling brings a share of the gain before it. The share is the least of
/// these where the latest measurements bend away from the line, and the greatest where they do not.
const DAMPING: [f64; 2] = [0.5, 0.9];
/// In the runs that this was tuned on, the gain of each doubling to come was off by about this share
/// of the line's slope.
const MODEL_ERROR: f64 = 0.3;

/// A measure of a run at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measurement {
    pub compute: f64,
    pub value: f64,
    pub standard_error: f64,
}

impl Measurement {
    pub fn of_interval(compute: f64, Interval { value, low, high }: Interval) -> Self {
        Self { compute, value, standard_error: (high - low) / (2.0 * Z95) }
    }
}

/// A damped line through a run's latest measurements, against the logarithm of their compute.
#[derive(Clone, Copy, Debug)]
pub struct Trend {
    /// The value at the last measurement, smoothed.
    pub now: f64,
    now_error: f64,
    /// For each doubling.
    slope: f64,
    slope_error: f64,
    damping: f64,
    /// How far one measurement strays from the line.
    scatter: f64,
}

impl Trend {
    /// `None` unless the measurements, which are in order, span enough doublings.
    ///
    /// The same positions or openings serve every measurement, so much of its error is common to
    /// all. At least `own_share` of it is taken to be its own.
    pub fn fit(measurements: &[Measurement], own_share: f64) -> Option<Self> {
        let last = measurements.last()?;
        let place = |measurement: &Measurement| (measurement.compute / last.compute).log2();
        let bin = |measurement: &Measurement| (-place(measurement) * BINS_IN_A_DOUBLING).round();
        let mut points: Vec<(f64, f64)> = Vec::new();
        for members in measurements.chunk_by(|a, b| bin(a) == bin(b)).rev() {
            if bin(&members[0]) > WINDOW * BINS_IN_A_DOUBLING && points.len() >= FEWEST_BINS {
                break;
            }
            let count = members.len() as f64;
            let value = members.iter().map(|member| member.value).sum::<f64>() / count;
            points.push((members.iter().map(place).sum::<f64>() / count, value));
        }
        if points.len() < FEWEST_BINS || !points.iter().all(|(x, y)| (x + y).is_finite()) {
            return None;
        }
        let Line { slope, intercept, weights } = Line::through(&points)?;
        let squares: f64 = points.iter().map(|(x, y)| (y - intercept - slope * x).powi(2)).sum();
        let freedom = (points.len() - 2) as f64;
        // The variance of Student's t, near enough, since few points say little of their scatter.
        let scatter = (squares / freedom * (1.0 + 2.5 / freedom)).sqrt();
        let scatter = scatter.max(own_share * last.standard_error);
        let latest = Line::through(&points[..points.len() / 2 + 1])?.slope;
        let kept = if latest * slope > 0.0 { latest / slope } else { 0.0 };
        let damping = (kept * kept).clamp(DAMPING[0], DAMPING[1]);
        Some(Self {
            damping,
            now: points[0].1 - damping * slope * points[0].0,
            now_error: last.standard_error,
            slope,
            slope_error: scatter * weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt(),
            scatter,
        })
    }

    /// The change from now, and its standard error.
    fn change_and_error(&self, doublings: f64) -> (f64, f64) {
        let reach = self.damping * (1.0 - self.damping.powf(doublings)) / (1.0 - self.damping);
        let change = reach * self.slope;
        // The measurements now and then both stray.
        let model_error = MODEL_ERROR * doublings * self.slope;
        let errors = [model_error, reach * self.slope_error, self.scatter, self.scatter];
        (change, errors.iter().map(|error| error * error).sum::<f64>().sqrt())
    }

    /// What some doublings will add.
    pub fn change(&self, doublings: f64) -> Interval {
        let (change, error) = self.change_and_error(doublings);
        Interval::around(change, error)
    }

    /// The value after some doublings, which is also in doubt because the value now is.
    pub fn after(&self, doublings: f64) -> Interval {
        let (change, error) = self.change_and_error(doublings);
        Interval::around(self.now + change, error.hypot(self.now_error))
    }
}

#[cfg(test)]
mod tests {
    use cairn_core::{Purpose, Stream};

    use super::*;

    fn normal(random: &mut Stream) -> f64 {
        (0..12).map(|_| f64::from(random.unit())).sum::<f64>() - 6.0
    }

    /// A run of `doublings`, with `density` measurements in each. Its gain shrinks by `damping` with
    /// every doubling, and wanders. The noise is part common, part slow and part fresh.
    fn simulate(damping: f64, noise: f64, density: usize, random: &mut Stream) -> Vec<Measurement> {
        let step = 1.0 / density as f64;
        let (mut truth, mut gain) = (0.0, 1.0);
        let (common, mut slow) = (normal(random), normal(random));
        let mut run = Vec::new();
        for index in 0..=10 * density {
            let error = 0.8 * common + 0.42 * slow + 0.42 * normal(random);
            let compute = (index as f64 * step).exp2();
            run.push(Measurement { compute, value: truth + noise * error, standard_error: noise });
            gain *= damping.powf(step) * (0.2 * step.sqrt() * normal(random)).exp();
            truth += gain * step;
            let kept = 0.5f64.powf(step);
            slow = kept * slow + (1.0 - kept * kept).sqrt() * normal(random);
        }
        run
    }

    #[test]
    fn forecasts_from_a_quarter_and_a_half_cover_simulated_runs() {
        let random = &mut Stream::new(1, Purpose::Players, &[]);
        for damping in [0.65, 0.8, 1.0] {
            for (noise, density) in [(0.02, 4), (0.2, 4), (1.0, 4), (0.2, 1)] {
                let (mut ends, mut gains, mut count) = (0.0, 0.0, 0.0);
                for _ in 0..200 {
                    let run = simulate(damping, noise, density, random);
                    for cut in [4, 6, 8].map(|doublings| doublings * density) {
                        let trend = Trend::fit(&run[..=cut], 0.5).unwrap();
                        let (end, gain) = (trend.after(2.0), trend.change(1.0));
                        ends +=
                            f64::from((end.low..end.high).contains(&run[cut + 2 * density].value));
                        let gained = run[cut + density].value - trend.now;
                        gains += f64::from((gain.low..gain.high).contains(&gained));
                        count += 1.0;
                    }
                }
                let shares = [ends / count, gains / count];
                println!("damping {damping}, noise {noise}, density {density}: {shares:.2?}");
                assert!(shares.iter().all(|&share| share > 0.88), "{damping} {noise}: {shares:?}");
            }
        }
    }

    #[test]
    fn a_steady_gain_is_told_from_none_and_a_short_run_has_no_trend() {
        let run = |gain: f64| -> Vec<Measurement> {
            let at = |doublings: f64| Measurement {
                compute: doublings.exp2(),
                value: gain * doublings,
                standard_error: 1.0,
            };
            (0..20).map(|index| at(f64::from(index) / 4.0)).collect()
        };
        let [steady, flat] =
            [50.0, 0.0].map(|gain| Trend::fit(&run(gain), 0.2).unwrap().change(1.0));
        assert!(steady.low > 0.0 && steady.high < 80.0, "{steady:?}");
        assert!(flat.value == 0.0 && flat.high < 1.0, "{flat:?}");
        assert!(Trend::fit(&run(1.0)[..4], 0.5).is_none() && Trend::fit(&[], 0.5).is_none());
        assert!(Trend::fit(&[Measurement::default(); 9], 0.5).is_none());
    }
}

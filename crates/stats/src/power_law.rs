//! An error rate as a power of a budget, from trials that every budget shares.

use crate::interval::Interval;
use crate::line::Line;

/// The logarithm of a smaller count is too rough to fit.
const FEWEST_ERRORS: usize = 3;

/// The straight line through error rates on logarithmic axes.
#[derive(Clone, Debug)]
pub struct PowerLaw {
    pub exponent: Interval,
    /// The line's error rate at a budget of 1.
    pub coefficient: f64,
    /// The budgets that it was fitted to.
    pub budgets: Vec<u32>,
}

impl PowerLaw {
    /// Each budget comes with whether it failed in each trial. A budget of 0 has no logarithm, and
    /// is left out, as is one with too few errors. `None` if that leaves fewer than two.
    ///
    /// A trial that is hard at one budget is hard at the next. So the interval comes from each
    /// trial's influence on the slope through all the budgets together.
    pub fn fit(measured: &[(u32, &[bool])]) -> Option<Self> {
        let trials = measured.first()?.1.len();
        let (mut fitted, mut points) = (Vec::new(), Vec::new());
        for &(budget, failed) in measured {
            let errors = failed.iter().filter(|&&failed| failed).count();
            if budget > 0 && errors >= FEWEST_ERRORS {
                // The half takes the bias out of the logarithm.
                let errors = errors as f64 + 0.5;
                fitted.push((budget, failed, errors));
                points.push((f64::from(budget).ln(), (errors / (trials as f64 + 0.5)).ln()));
            }
        }
        let line = Line::through(&points)?;

        let mut influences = vec![0.0; trials];
        let mut variance = 0.0;
        for (&(_, failed, errors), weight) in fitted.iter().zip(&line.weights) {
            for (influence, _) in influences.iter_mut().zip(failed).filter(|(_, failed)| **failed) {
                *influence += weight / errors;
            }
            // Budgets that happen to fail in the same few trials are not known to be equal.
            variance += (weight / errors).powi(2);
        }
        let mean = influences.iter().sum::<f64>() / trials as f64;
        variance += influences.iter().map(|influence| (influence - mean).powi(2)).sum::<f64>();
        Some(Self {
            exponent: Interval::around(line.slope, variance.sqrt()),
            coefficient: line.intercept.exp(),
            budgets: fitted.iter().map(|&(budget, ..)| budget).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use cairn_core::{Purpose, Stream};

    use super::*;

    const BUDGETS: [u32; 5] = [2, 8, 32, 128, 800];

    /// A `shared` share of the positions are as hard at one budget as at another.
    fn simulate(exponent: f64, positions: usize, shared: f32, random: &mut Stream) -> Interval {
        let mut failed = BUDGETS.map(|_| Vec::new());
        for _ in 0..positions {
            let (is_shared, luck) = (random.unit() < shared, random.unit());
            for (failed, budget) in failed.iter_mut().zip(BUDGETS) {
                let luck = if is_shared { luck } else { random.unit() };
                failed.push(f64::from(luck) < 0.15 * f64::from(budget).powf(exponent));
            }
        }
        let measured: Vec<_> = BUDGETS.into_iter().zip(failed.iter().map(Vec::as_slice)).collect();
        PowerLaw::fit(&measured).unwrap().exponent
    }

    #[test]
    fn the_interval_covers_a_known_exponent_95_times_in_100() {
        let random = &mut Stream::new(1, Purpose::Players, &[]);
        for (exponent, positions) in [(-0.38, 4000), (-0.07, 2000), (-0.38, 500), (-0.7, 2000)] {
            for shared in [0.0, 0.7, 1.0] {
                let fits = (0..600).map(|_| simulate(exponent, positions, shared, random));
                let covered = fits.filter(|fit| (fit.low..=fit.high).contains(&exponent)).count();
                assert!(
                    (552..=591).contains(&covered),
                    "{exponent} {positions} {shared}: {covered}"
                );
            }
        }
    }

    #[test]
    fn it_takes_two_budgets_with_search_and_errors() {
        let (some, none) = (&[true, true, true, false][..], &[false; 4][..]);
        assert!(PowerLaw::fit(&[]).is_none());
        assert!(PowerLaw::fit(&[(0, some), (8, some), (8, some), (32, none)]).is_none());
        let fit = PowerLaw::fit(&[(0, some), (2, some), (8, some), (32, none)]).unwrap();
        assert_eq!(fit.budgets, [2, 8]);
        assert!(fit.exponent.low < 0.0 && 0.0 < fit.exponent.high);
    }
}

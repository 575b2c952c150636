//! One Bradley-Terry fit over all matches, with a term for moving first.

use cairn_core::{Error, ErrorKind, Result, require};
use nalgebra::{DMatrix, DVector};

use crate::interval::{ELO, Interval, logistic};
use crate::pairs::Pairs;

/// The pairs that player `a` played against player `b`, counted for `a`.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub a: usize,
    pub b: usize,
    pub pairs: Pairs,
}

#[derive(Clone, Debug)]
pub struct Ratings {
    /// Each player's Elo, with the anchor's at 0.
    pub elo: Vec<Interval>,
    /// What the first seat is worth, in Elo.
    pub first_player: Interval,
}

/// The log-likelihood's derivatives at one point.
struct Derivatives {
    gradient: DVector<f64>,
    information: DMatrix<f64>,
    /// The sum of each pair's gradient times itself.
    scatter: DMatrix<f64>,
}

impl Ratings {
    /// A draw counts as half a win. Intervals use the sandwich estimate with a pair as the unit,
    /// so they hold however much the openings or draws tie a pair's games together.
    pub fn fit(names: &[String], meetings: &[Meeting], anchor: usize) -> Result<Self> {
        let meetings: Vec<Meeting> =
            meetings.iter().filter(|m| m.pairs.count() > 0).copied().collect();
        check_connected(names, &meetings, anchor)?;
        // The anchor's rating is fixed, so its place holds the first-player term.
        let mut point = DVector::zeros(names.len());
        let singular = || Error::new(ErrorKind::Internal, "the games do not determine the ratings");
        for _ in 0..100 {
            let Derivatives { gradient, information, .. } = derivatives(&point, &meetings, anchor);
            let step = information.cholesky().ok_or_else(singular)?.solve(&gradient);
            // Newton's method can overshoot where a match is lopsided.
            point += &step / (step.amax() / 2.0).max(1.0);
            if step.amax() < 1e-7 {
                break;
            }
        }
        let Derivatives { information, scatter, .. } = derivatives(&point, &meetings, anchor);
        let inverse = information.cholesky().ok_or_else(singular)?.inverse();
        let mut covariance = &inverse * scatter * &inverse;
        // Pairs that one player wins twice have no scatter between the seats, and yet do not
        // measure them.
        covariance[(anchor, anchor)] = covariance[(anchor, anchor)].max(inverse[(anchor, anchor)]);
        let interval = |index: usize| -> Interval {
            Interval::around(point[index], covariance[(index, index)].max(0.0).sqrt()).scaled(ELO)
        };
        let mut elo: Vec<Interval> = (0..names.len()).map(interval).collect();
        let first_player = std::mem::take(&mut elo[anchor]);
        Ok(Self { elo, first_player })
    }
}

fn derivatives(point: &DVector<f64>, meetings: &[Meeting], anchor: usize) -> Derivatives {
    let size = point.len();
    let (mut gradient, mut information) = (DVector::zeros(size), DMatrix::zeros(size, size));
    let mut scatter = DMatrix::zeros(size, size);
    let mut opponents = vec![0u32; size];
    meetings.iter().flat_map(|m| [m.a, m.b]).for_each(|player| opponents[player] += 1);
    for &Meeting { a, b, pairs } in meetings {
        // A player's imagined pairs are shared among its matches, or a large field would shrink.
        let imagined = 1.0 / f64::from(opponents[a].min(opponents[b]));
        let places = [a, b, anchor];
        // How the log-odds that `a` wins depend on the three terms, with `a` first and second.
        let slopes =
            [1.0, -1.0].map(|seat| [f64::from(a != anchor), -f64::from(b != anchor), seat]);
        let expected =
            slopes.map(|slope| logistic((0..3).map(|i| slope[i] * point[places[i]]).sum()));
        for (points, weight) in pairs.regularised(imagined) {
            let pull = |i: usize| -> f64 {
                (0..2).map(|g| (points[g] - expected[g]) * slopes[g][i]).sum()
            };
            for i in 0..3 {
                gradient[places[i]] += weight * pull(i);
                for j in 0..3 {
                    let curve = |g: usize| -> f64 {
                        expected[g] * (1.0 - expected[g]) * slopes[g][i] * slopes[g][j]
                    };
                    information[(places[i], places[j])] += weight * (curve(0) + curve(1));
                    scatter[(places[i], places[j])] += weight * pull(i) * pull(j);
                }
            }
        }
    }
    Derivatives { gradient, information, scatter }
}

fn check_connected(names: &[String], meetings: &[Meeting], anchor: usize) -> Result<()> {
    let mut linked = vec![false; names.len()];
    linked[anchor] = true;
    loop {
        let mut grew = false;
        for meeting in meetings {
            if linked[meeting.a] != linked[meeting.b] {
                (linked[meeting.a], linked[meeting.b], grew) = (true, true, true);
            }
        }
        if !grew {
            break;
        }
    }
    let apart: Vec<&str> = names
        .iter()
        .zip(linked)
        .filter(|(_, linked)| !linked)
        .map(|(name, _)| name.as_str())
        .collect();
    require!(
        apart.is_empty(),
        "the schedule is disconnected: no games link {} to the anchor {}",
        apart.join(", "),
        names[anchor]
    );
    Ok(())
}

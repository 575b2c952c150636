//! How far a run has come, by each measure that a chart can have along its foot.

use std::str::FromStr;

use cairn_core::{Error, Result};
use cairn_run::MetricsRow;

/// What the charts of runs have on their horizontal axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum XAxis {
    /// Training time by the clock.
    #[default]
    Seconds,
    /// The same, summed over the threads.
    Cpu,
    /// Iterations.
    Iterations,
    /// Games of self-play.
    Games,
    /// Simulations in self-play.
    Simulations,
}

impl XAxis {
    const ALL: [Self; 5] =
        [Self::Seconds, Self::Cpu, Self::Iterations, Self::Games, Self::Simulations];
    #[doc(hidden)]
    pub const NAMES: [&str; 5] = ["seconds", "cpu", "iterations", "games", "simulations"];

    /// The unit that suits an axis up to `greatest`, and the axis's label.
    pub(crate) fn unit(self, greatest: f64) -> (f64, String) {
        let name =
            ["training time", "CPU time", "iterations", "games", "simulations"][self as usize];
        let (unit, unit_name) = match (self, greatest) {
            (Self::Seconds | Self::Cpu, ..150.0) => (1.0, "seconds"),
            (Self::Seconds | Self::Cpu, ..9000.0) => (60.0, "minutes"),
            (Self::Seconds | Self::Cpu, _) => (3600.0, "hours"),
            (_, ..1e4) => return (1.0, name.to_owned()),
            (_, ..1e7) => (1e3, "thousands"),
            (_, ..1e10) => (1e6, "millions"),
            _ => (1e9, "billions"),
        };
        (unit, format!("{name} ({unit_name})"))
    }
}

impl FromStr for XAxis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let place = Self::NAMES.iter().position(|name| name.eq_ignore_ascii_case(text));
        place
            .map(|place| Self::ALL[place])
            .ok_or_else(|| Error::unknown("axis", text, &Self::NAMES))
    }
}

/// A run's totals at one moment, in the order of [`XAxis`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Work(pub [f64; 5]);

impl Work {
    /// A moment of a game, in the places of [`XAxis::Seconds`] and [`XAxis::Cpu`].
    pub fn of_move(plies: usize, number: f64) -> Self {
        Self([plies as f64, number, 0.0, 0.0, 0.0])
    }

    /// A round of the adversary, a budget or a size, on any axis.
    pub fn of_count(count: f64) -> Self {
        Self([count; 5])
    }

    pub fn times(self, factor: f64) -> Self {
        Self(self.0.map(|total| total * factor))
    }

    pub fn on(self, axis: XAxis) -> f64 {
        self.0[axis as usize]
    }

    /// The totals once another iteration is done.
    pub fn after(self, row: &MetricsRow) -> Self {
        let [_, cpu, _, games, simulations] = self.0;
        Self([
            row.seconds,
            cpu + row.cpu_seconds.unwrap_or(0.0),
            row.iteration as f64,
            games + row.games as f64,
            simulations + row.simulations as f64,
        ])
    }

    pub fn towards(self, other: Self, share: f64) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] + share * (other.0[axis] - self.0[axis])))
    }

    pub fn mean(all: impl Iterator<Item = Self>) -> Self {
        (1..)
            .zip(all)
            .fold(Self::default(), |mean, (count, work)| mean.towards(work, 1.0 / f64::from(count)))
    }
}

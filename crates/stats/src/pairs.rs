//! Results counted by pairs of games. The two games of a pair share an opening, so they are one
//! observation and not two.

use std::fmt;
use std::ops::AddAssign;
use std::str::FromStr;

use cairn_core::{Error, Outcome, Result, Seat, excerpt};

use crate::interval::Interval;

/// The weight of one imagined pair won twice and one lost twice. They keep ratings finite after a
/// whitewash, and the variance above zero when every pair is the same.
const IMAGINED: f64 = 0.25;
const LETTERS: [char; 3] = ['L', 'D', 'W'];

/// A player's pairs, by their outcome as first player and then as second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pairs([[u64; 3]; 3]);

impl Pairs {
    pub fn record(&mut self, [first, second]: [Outcome; 2]) {
        self.0[first as usize][second as usize] += 1;
    }

    pub fn count(&self) -> u64 {
        self.0.as_flattened().iter().sum()
    }

    /// Each kind of pair: the points in both games, and how often it occurred.
    fn observed(&self) -> impl Iterator<Item = ([f64; 2], f64)> {
        let counts = self.0.as_flattened().iter().enumerate();
        counts.map(|(kind, &count)| {
            ([(kind / 3) as f64 / 2.0, (kind % 3) as f64 / 2.0], count as f64)
        })
    }

    /// The pairs that took no point, half a point, and so on up to both.
    pub(super) fn by_points(&self) -> [f64; 5] {
        let mut counts = [0.0; 5];
        self.observed()
            .for_each(|([first, second], n)| counts[(2.0 * (first + second)) as usize] += n);
        counts
    }

    /// The pairs, with a `share` of the imagined ones.
    pub(super) fn regularised(&self, share: f64) -> impl Iterator<Item = ([f64; 2], f64)> {
        self.observed().chain([([0.0; 2], share * IMAGINED), ([1.0; 2], share * IMAGINED)])
    }

    /// The weight, mean and variance of a pair's share of its points.
    fn moments(&self) -> (f64, f64, f64) {
        let shares =
            || self.regularised(1.0).map(|([first, second], n)| ((first + second) / 2.0, n));
        let weight: f64 = shares().map(|(_, n)| n).sum();
        let mean = shares().map(|(share, n)| share * n).sum::<f64>() / weight;
        (weight, mean, shares().map(|(share, n)| (share - mean).powi(2) * n).sum::<f64>() / weight)
    }

    /// The share of the points from one seat.
    pub fn score_as(&self, seat: Seat) -> f64 {
        let points: f64 = self.observed().map(|(points, n)| points[seat.index()] * n).sum();
        points / self.count().max(1) as f64
    }

    /// The share of all the points.
    pub fn score(&self) -> Interval {
        let value = (self.score_as(Seat::First) + self.score_as(Seat::Second)) / 2.0;
        let (weight, mean, variance) = self.moments();
        let Interval { low, high, .. } = Interval::around(mean, (variance / weight).sqrt());
        Interval { value, low: low.clamp(0.0, value), high: high.clamp(value, 1.0) }
    }
}

impl AddAssign for Pairs {
    fn add_assign(&mut self, other: Self) {
        let counts = self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened());
        counts.for_each(|(count, more)| *count += more);
    }
}

/// `WW:3 WL:12`: three pairs won in both seats, twelve won as first player and lost as second.
impl fmt::Display for Pairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = self.0.as_flattened().iter().enumerate().rev().filter(|(_, count)| **count > 0);
        let words: Vec<String> = kinds
            .map(|(kind, n)| format!("{}{}:{n}", LETTERS[kind / 3], LETTERS[kind % 3]))
            .collect();
        f.write_str(&words.join(" "))
    }
}

impl FromStr for Pairs {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let read = |word: &str| -> Option<(usize, usize, u32)> {
            let (kind, count) = word.split_once(':')?;
            let index = |letter: char| LETTERS.iter().position(|l| l.eq_ignore_ascii_case(&letter));
            let [first, second] = kind.chars().collect::<Vec<char>>()[..] else { return None };
            Some((index(first)?, index(second)?, count.parse().ok()?))
        };
        let mut pairs = Self::default();
        for word in text.split_whitespace() {
            let malformed =
                || Error::input(format!("`{}` is not a count like WL:12", excerpt(word)));
            let (first, second, count) = read(word).ok_or_else(malformed)?;
            pairs.0[first][second] += u64::from(count);
        }
        Ok(pairs)
    }
}

impl serde::Serialize for Pairs {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Pairs {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

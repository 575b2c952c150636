//! Rating the checkpoints of one game's runs together with the baselines and the earlier
//! checkpoints that they played.

use cairn_core::{Error, Result, signed};
use cairn_stats::{Interval, Meeting, Ratings};

use crate::curves::{chart, thinned};
use crate::figure::Figure;
use crate::lines::{Lines, Point, Series};
use crate::run::{Run, distinct};

/// The fit is cubic in its players, so long runs give it a spread of their checkpoints.
const MAX_CHECKPOINTS: usize = 300;
const MIN_PER_RUN: usize = 20;

pub struct Elo {
    /// One for each run.
    pub curves: Vec<Vec<Point>>,
    baselines: Vec<(String, Interval)>,
    pub anchor: String,
    first_player: Interval,
}

impl Elo {
    /// Refuses an `anchor` that no run has played.
    pub fn check_anchor(runs: &[Run], anchor: Option<&str>) -> Result<()> {
        let baselines = distinct(runs.iter().flat_map(Run::opponents));
        match anchor {
            Some(anchor) if !baselines.contains(&anchor) => {
                Err(Error::unknown("anchor", anchor, &baselines))
            }
            _ => Ok(()),
        }
    }

    /// Fails if there are no matches, or if some are not linked to the rest.
    pub fn fit(runs: &[Run], anchor: Option<&str>) -> Result<Self> {
        let most = (MAX_CHECKPOINTS / runs.len()).max(MIN_PER_RUN);
        let checkpoints: Vec<Vec<u64>> = runs.iter().map(|run| rated(run, most)).collect();
        let mut names: Vec<String> = Vec::new();
        for (run, iterations) in runs.iter().zip(&checkpoints) {
            names.extend(iterations.iter().map(|iteration| format!("{} at {iteration}", run.name)));
        }
        let first_baseline = names.len();
        let played = runs
            .iter()
            .flat_map(|run| &run.arena)
            .filter(|row| row.pairs.count() > 0 && row.earlier_iteration().is_none());
        let baselines = distinct(played.map(|row| row.opponent.as_str()));
        names.extend(baselines.iter().map(|&name| name.to_owned()));
        let number = |name: &str| {
            baselines.iter().position(|&known| known == name).map(|index| first_baseline + index)
        };
        let mut meetings: Vec<Meeting> = Vec::new();
        let mut first = 0;
        for (run, iterations) in runs.iter().zip(&checkpoints) {
            let own = |iteration: u64| Some(first + iterations.binary_search(&iteration).ok()?);
            meetings.extend(run.arena.iter().filter_map(|row| {
                let b = row.earlier_iteration().map_or_else(|| number(&row.opponent), own)?;
                Some(Meeting { a: own(row.iteration).filter(|&a| a != b)?, b, pairs: row.pairs })
            }));
            first += iterations.len();
        }
        // Every interval includes the anchor's own uncertainty, which is least for an even match.
        let evenness = |baseline: usize| -> f64 {
            let scores = meetings.iter().filter(|m| m.b == baseline).map(|m| m.pairs.score().value);
            scores.map(|score| score * (1.0 - score)).sum()
        };
        let most_even =
            (first_baseline..names.len()).max_by(|&a, &b| evenness(a).total_cmp(&evenness(b)));
        let anchor = anchor
            .and_then(number)
            .or(most_even)
            .or((first_baseline > 0).then_some(0))
            .ok_or_else(|| Error::input("no matches have been logged"))?;

        let Ratings { elo, first_player } = Ratings::fit(&names, &meetings, anchor)?;
        let mut ratings = elo.into_iter();
        let mut curve = |(run, iterations): (&Run, &Vec<u64>)| -> Vec<Point> {
            iterations.iter().map(|&iteration| run.work(iteration)).zip(ratings.by_ref()).collect()
        };
        let curves = runs.iter().zip(&checkpoints).map(&mut curve).collect();
        let baselines = names[first_baseline..].iter().cloned().zip(ratings).collect();
        Ok(Self { curves, baselines, anchor: names[anchor].clone(), first_player })
    }

    /// The chart of `curves`, with the baselines as level lines. `bands` says what the bands are.
    pub fn figure(&self, mut curves: Vec<Series>, bands: &str) -> Option<Figure> {
        // Beside one curve, a baseline has the colour that it has in the run's other charts.
        let levels = (if curves.len() > 1 { curves.len() } else { 0 }..)
            .zip(&self.baselines)
            .map(|(colour, (name, elo))| Series::level(name, colour, *elo));
        curves.extend(levels);
        let seat = signed(self.first_player.value);
        let note = format!(
            "One Bradley-Terry fit with {} at 0; the first seat is worth {seat}. {bands}",
            self.anchor
        );
        chart(
            "elo",
            "Rating against the baselines and earlier checkpoints",
            note,
            Lines::new("rating (Elo)", &[], curves),
        )
    }
}

/// About `most` of a run's evaluated iterations, and all that later ones were rated against.
fn rated(run: &Run, most: usize) -> Vec<u64> {
    let rows = || run.arena.iter().filter(|row| row.pairs.count() > 0);
    let mut iterations: Vec<u64> = rows().map(|row| row.iteration).collect();
    iterations.dedup();
    let mut iterations = thinned(iterations, most);
    iterations.extend(rows().filter_map(|row| row.earlier_iteration()));
    iterations.sort_unstable();
    iterations.dedup();
    iterations
}

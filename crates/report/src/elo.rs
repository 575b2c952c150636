//! Rating the checkpoints of one game's runs together with the baselines and the earlier
//! checkpoints that they played.

use std::collections::BTreeSet;
use std::ops::Range;

use cairn_core::{Error, Result, require, signed};
use cairn_run::is_milestone;
use cairn_stats::{Interval, Meeting, Ratings};

use crate::canvas::axis;
use crate::curves::{chart, thinned};
use crate::figure::Figure;
use crate::lines::{Lines, Point, Series, Shown};
use crate::run::{Run, distinct};
use crate::work::XAxis;

/// The fit is cubic in its players, so long runs give it a spread of their checkpoints.
const MAX_CHECKPOINTS: usize = 300;
const MIN_PER_RUN: usize = 20;
/// Beyond this gap, a score of 85%, a match counts a few slips, and says little about strength.
const LOPSIDED_ELO: f64 = 300.0;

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
        let rows = runs.iter().flat_map(|run| &run.arena);
        let played = rows.filter(|row| row.pairs.count() > 0 && row.earlier_iteration().is_none());
        let baselines = distinct(played.map(|row| row.opponent.as_str()));
        names.extend(baselines.iter().map(|&name| name.to_owned()));
        require!(!names.is_empty(), "no matches have been logged");
        let baseline = |name: &str| -> Option<usize> {
            Some(first_baseline + baselines.iter().position(|&known| known == name)?)
        };

        let mut meetings: Vec<Meeting> = Vec::new();
        let mut first = 0;
        for (run, iterations) in runs.iter().zip(&checkpoints) {
            let own = |iteration: u64| Some(first + iterations.binary_search(&iteration).ok()?);
            for row in &run.arena {
                let opponent = match row.earlier_iteration() {
                    Some(earlier) => own(earlier),
                    None => baseline(&row.opponent),
                };
                if let (Some(a), Some(b)) = (own(row.iteration), opponent)
                    && a != b
                    && row.pairs.count() > 0
                {
                    meetings.push(Meeting { a, b, pairs: row.pairs });
                }
            }
            first += iterations.len();
        }
        let anchor = match anchor.and_then(baseline) {
            Some(chosen) => chosen,
            None => most_even(&meetings, first_baseline..names.len()),
        };

        let Ratings { elo, first_player } = fit_close_matches(&names, meetings, anchor)?;
        let mut ratings = elo.into_iter();
        let mut curves = Vec::new();
        for (run, iterations) in runs.iter().zip(&checkpoints) {
            let work = iterations.iter().map(|&iteration| run.work(iteration));
            curves.push(work.zip(ratings.by_ref()).collect());
        }
        let baselines = names[first_baseline..].iter().cloned().zip(ratings).collect();
        Ok(Self { curves, baselines, anchor: names[anchor].clone(), first_player })
    }

    /// The chart of `curves`, with the baselines as level lines. `bands` says what the bands are.
    pub fn figure(&self, mut curves: Vec<Series>, bands: &str) -> Option<Figure> {
        // Beside one curve, a baseline has the colour that it has in the run's other charts.
        let first_colour = if self.curves.len() > 1 { curves.len() } else { 0 };
        let floor = self.floor();
        let mut below = Vec::new();
        for (colour, (name, elo)) in (first_colour..).zip(&self.baselines) {
            let mut level = Series::level(name, colour, *elo);
            if elo.value < floor {
                level.shown = Shown::Nowhere;
                below.push(format!("{name} at {}", signed(elo.value)));
            }
            curves.push(level);
        }
        let seat = signed(self.first_player.value);
        let mut note = format!(
            "One Bradley-Terry fit to the closest matches, with {} at 0; \
             the first seat is worth {seat}. {bands}",
            self.anchor
        );
        if !below.is_empty() {
            note += &format!(" Below the chart: {}.", below.join(", "));
        }
        chart(
            "elo",
            "Rating against the baselines and earlier checkpoints",
            note,
            Lines::new("rating (Elo)", &[], curves).map(Lines::log_x),
        )
    }

    /// A baseline below this would take the room that the trained checkpoints need.
    fn floor(&self) -> f64 {
        let trained = self.curves.iter().flatten().filter(|(x, _)| x.on(XAxis::Iterations) > 0.0);
        let Range { start, end } = axis(trained.flat_map(|(_, elo)| [elo.low, elo.high]), 0.0);
        (start - (end - start) / 4.0).min(0.0)
    }
}

/// Every interval includes the anchor's own uncertainty, which is least for an even match. With no
/// baselines, it is the first checkpoint.
fn most_even(meetings: &[Meeting], baselines: Range<usize>) -> usize {
    let evenness = |baseline: usize| -> f64 {
        let scores = meetings.iter().filter(|m| m.b == baseline).map(|m| m.pairs.score().value);
        scores.map(|score| score * (1.0 - score)).sum()
    };
    baselines.max_by(|&a, &b| evenness(a).total_cmp(&evenness(b))).unwrap_or(0)
}

/// Leaves out each lopsided match whose players are linked by closer ones.
fn fit_close_matches(names: &[String], mut all: Vec<Meeting>, anchor: usize) -> Result<Ratings> {
    // A rough fit gives the gaps. Going by a match's own score would keep the lucky ones.
    let rough = Ratings::fit(names, &all, anchor)?.elo;
    let gap = |meeting: &Meeting| (rough[meeting.a].value - rough[meeting.b].value).abs();
    all.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
    // Players that the kept matches link are in one group.
    let mut groups: Vec<usize> = (0..names.len()).collect();
    let mut kept = Vec::new();
    for meeting in all {
        let (one, other) = (groups[meeting.a], groups[meeting.b]);
        if one != other || gap(&meeting) <= LOPSIDED_ELO {
            kept.push(meeting);
        }
        for group in groups.iter_mut().filter(|group| **group == other) {
            *group = one;
        }
    }
    Ratings::fit(names, &kept, anchor)
}

/// About `most` of a run's evaluated iterations, and the earlier ones that those played.
fn rated(run: &Run, most: usize) -> Vec<u64> {
    let rows = || run.arena.iter().filter(|row| row.pairs.count() > 0);
    let mut evaluated: Vec<u64> = rows().map(|row| row.iteration).collect();
    evaluated.dedup();
    let mut iterations: BTreeSet<u64> = thinned(evaluated, most).into_iter().collect();
    let chosen = iterations.clone();
    for row in rows() {
        // Every model at a power of two is rated, so that a chain of matches leads to the first.
        if let Some(earlier) = row.earlier_iteration()
            && (chosen.contains(&row.iteration) || is_milestone(earlier))
        {
            iterations.insert(earlier);
        }
    }
    iterations.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ratings of a baseline and three checkpoints, from matches between them.
    fn ratings(matches: &[(usize, usize, &str)]) -> Vec<Interval> {
        let names = ["baseline", "8", "12", "16"].map(String::from);
        let mut meetings = Vec::new();
        for &(a, b, pairs) in matches {
            meetings.push(Meeting { a, b, pairs: pairs.parse().unwrap() });
        }
        fit_close_matches(&names, meetings, 0).unwrap().elo
    }

    #[test]
    fn a_lopsided_match_counts_only_where_nothing_closer_links_its_players() {
        let close = [(1, 0, "WW:44 WL:6"), (2, 1, "WW:26 WL:20 LL:4"), (3, 2, "WW:20 WL:25 LL:5")];
        let alone = ratings(&close);
        assert!(alone[1].value > LOPSIDED_ELO);
        let lopsided = [(2, 0, "WW:42 WL:8"), (3, 0, "WW:50")];
        for (with, without) in ratings(&[&close[..], &lopsided].concat()).iter().zip(alone) {
            assert!((with.value - without.value).abs() < 0.01, "{with:?} {without:?}");
        }
    }
}

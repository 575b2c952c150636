//! What a `heaps` network has found, for a person to read.

use std::path::{Path, PathBuf};

use cairn_core::{Game, Result, require};
use cairn_net::{Model, NetKind};
use cairn_solve::Solver;
use serde::Serialize;

use crate::classes::{Judge, Trials, list};
use crate::figure::{Figure, Plot};
use crate::heatmap::{Grid, Heatmaps};
use crate::insight::theory;
use crate::page::{Section, Table};
use crate::publish::{open_report, publish};

/// Sums are tried among this many classes, and this many sums are put into words.
const SUMMED_CLASSES: usize = 64;
const LISTED_SUMS: usize = 40;
/// The most sizes in the chart.
const DRAWN_SIZES: usize = 128;

/// The classes into which a network sorts the sizes of heap. `explain --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The game's id.
    pub game: String,
    /// The class of each size from 0. Classes are numbered in the order in which they appear.
    pub classes: Vec<usize>,
    /// The Grundy number of each size, if the game has them and Cairn knows its rules.
    pub grundy: Option<Vec<u32>>,
    /// The first size at which the classes group the sizes otherwise than the Grundy numbers do.
    pub first_disagreement: Option<usize>,
    /// The period with which the classes repeat up to the largest size, if one shows.
    pub period: Option<usize>,
    /// The size from which they do.
    pub period_start: Option<usize>,
    /// The sums of one to three classes, class 0 aside, that the network rates lost for the mover.
    pub cancelling: Vec<Vec<usize>>,
    #[serde(skip)]
    trials: String,
}

impl Explanation {
    /// Asks the network about sums of up to three of the game's heaps.
    pub fn new<G: Game>(solver: &Solver<G>, model: &Model) -> Result<Self> {
        let game = solver.game();
        require!(
            model.architecture.net.kind == NetKind::Heaps,
            "only a `heaps` network has classes to explain, and this model of {} is not one",
            model.game
        );
        model.check_fits(game)?;
        let theory = theory(solver);
        let trials = Trials::of(model, game.layout().largest());
        let judge = Judge::new(model, &theory, &trials)?;
        let members = judge.classes(&trials);
        let mut classes = vec![0; members.iter().map(Vec::len).sum()];
        for (class, sizes) in members.iter().enumerate() {
            for &size in sizes {
                classes[size] = class;
            }
        }

        let mut sums = Vec::new();
        for c in 1..members.len().min(SUMMED_CLASSES) {
            for b in 0..=c {
                sums.extend((0..=b).map(|a| [a, b, c]));
            }
        }
        let wins = judge.wins(sums.iter().map(|sum| sum.map(|class| members[class][0])));
        let mut cancelling = Vec::new();
        for (sum, _) in sums.iter().zip(wins).filter(|(_, wins)| !wins) {
            cancelling.push(sum.iter().copied().filter(|&class| class > 0).collect());
        }

        let period = period(&classes);
        Ok(Self {
            game: game.id(),
            first_disagreement: theory.grundy.as_ref().and_then(|own| parting(&classes, own)),
            grundy: theory.grundy.clone(),
            period: period.map(|(period, _)| period),
            period_start: period.map(|(_, start)| start),
            classes,
            cancelling,
            trials: trials.description(),
        })
    }

    /// The findings, and then a line for each class.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = self.findings();
        let Table { header, rows, .. } = self.table();
        lines.push(String::new());
        for row in [header].iter().chain(&rows) {
            lines.push(format!("{:>5}  {:>13}  {}", row[0], row[1], row[2]));
        }
        lines
    }

    /// Writes a page and its chart into `out`, and returns the page's path.
    pub fn write(&self, out: impl AsRef<Path>) -> Result<PathBuf> {
        let _page = open_report(out.as_ref(), false)?;
        let mut section = Section::titled(format!("What the network found in {}", self.game));
        section.remarks = self.findings();
        section.figures.push(self.figure());
        section.tables.push(self.table());
        publish(&[section], out.as_ref())
    }

    /// The sizes in each class.
    fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.classes.iter().max().map_or(0, |last| last + 1)];
        for (size, &class) in self.classes.iter().enumerate() {
            members[class].push(size);
        }
        members
    }

    fn findings(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "The network sorts the sizes from 0 to {} into {} classes. It names the same winner \
             for the sizes of one class {}.",
            self.classes.len() - 1,
            self.members().len(),
            self.trials
        )];
        lines.push(match (&self.grundy, self.first_disagreement) {
            (None, _) => String::from("There are no Grundy numbers to compare them with."),
            (_, None) => String::from("The classes agree with the Grundy numbers at every size."),
            (_, Some(size)) => format!("The classes part from the Grundy numbers at size {size}."),
        });
        lines.push(match self.period.zip(self.period_start) {
            Some((period, start)) => {
                format!("They repeat with a period of {period} from size {start} on.")
            }
            None => String::from("No period shows."),
        });
        let written = |sum: &Vec<usize>| list(sum).replace(' ', "+");
        let mut sums: Vec<String> = self.cancelling.iter().take(LISTED_SUMS).map(written).collect();
        if self.cancelling.len() > LISTED_SUMS {
            sums.push(String::from("and more"));
        }
        if !sums.is_empty() {
            let sums = sums.join(", ");
            lines.push(format!("These sums of classes cancel, so that the mover loses: {sums}."));
        }
        lines.push(String::from(
            "The product of the heaps' vectors is built into the network. The classes are learned.",
        ));
        lines
    }

    fn table(&self) -> Table {
        let mut rows = Vec::new();
        for (class, sizes) in self.members().iter().enumerate() {
            let mut numbers = Vec::new();
            if let Some(grundy) = &self.grundy {
                numbers.extend(sizes.iter().map(|&size| grundy[size] as usize));
            }
            numbers.sort_unstable();
            numbers.dedup();
            let numbers = if numbers.is_empty() { String::from("-") } else { list(&numbers) };
            rows.push(vec![class.to_string(), numbers, list(sizes)]);
        }
        Table::new("The classes", &["class", "Grundy number", "sizes"], rows)
    }

    fn figure(&self) -> Figure {
        let classes = &self.classes[..self.classes.len().min(DRAWN_SIZES)];
        let mut order: Vec<usize> = (0..=classes.iter().copied().max().unwrap_or(0)).collect();
        let (beside, note) = match &self.grundy {
            Some(grundy) => {
                let members = self.members();
                order.sort_by_key(|&class| grundy[members[class][0]]);
                let numbers: Vec<usize> =
                    grundy[..classes.len()].iter().map(|&number| number as usize).collect();
                let mut rows = numbers.clone();
                rows.sort_unstable();
                rows.dedup();
                let note = "The classes are in the order of their first sizes' Grundy numbers, so \
                            the two pictures are the same where the network is right.";
                (by_size("exact", "Grundy number", &numbers, &rows), note)
            }
            None => (self.pairs(order.len()), "On the right, the pairs of classes that cancel."),
        };
        Figure {
            name: "heap-classes",
            title: String::from("The sizes of heap that the network treats alike"),
            note: note.to_owned(),
            plot: Plot::Heatmaps(Heatmaps {
                grids: [by_size("network", "class", classes, &order), beside],
                split: 0.5,
                ends: None,
            }),
        }
    }

    fn pairs(&self, classes: usize) -> Grid {
        let columns: Vec<usize> = (1..classes.clamp(2, SUMMED_CLASSES)).collect();
        let cancels =
            |a: usize, b: usize| mark(self.cancelling.contains(&vec![a.min(b), a.max(b)]));
        let row = |&a: &usize| (a, columns.iter().map(|&b| cancels(a, b)).collect());
        let rows = columns.iter().map(row).collect();
        Grid { title: "lost for the mover", x_label: "class", y_label: "class", columns, rows }
    }
}

fn mark(is_so: bool) -> f32 {
    if is_so { 1.0 } else { 0.0 }
}

/// A mark for each size, in the row of its value.
fn by_size(title: &'static str, y_label: &'static str, values: &[usize], rows: &[usize]) -> Grid {
    let row = |&row: &usize| (row, values.iter().map(|&value| mark(value == row)).collect());
    let (columns, rows) = ((0..values.len()).collect(), rows.iter().map(row).collect());
    Grid { title, x_label: "heap size", y_label, columns, rows }
}

/// The first size that one list groups with an earlier size, and the other does not.
fn parting(classes: &[usize], grundy: &[u32]) -> Option<usize> {
    (0..classes.len()).find(|&size| {
        (0..size).any(|other| (classes[other] == classes[size]) != (grundy[other] == grundy[size]))
    })
}

/// The period that begins first, and its start. It must come round twice and cover a quarter of
/// the sizes, and at least eight sizes must repeat.
fn period(classes: &[usize]) -> Option<(usize, usize)> {
    let count = classes.len();
    let mut periods = Vec::new();
    for period in 1..=count / 2 {
        let repeats = |&size: &usize| classes[size] == classes[size - period];
        let repeated = (period..count).rev().take_while(repeats).count();
        if repeated >= period.max(8) && 4 * (repeated + period) >= count {
            periods.push((period, count - repeated - period));
        }
    }
    periods.into_iter().min_by_key(|&(period, start)| (start, period))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_found_with_its_start_and_only_if_it_shows() {
        let classes: Vec<usize> =
            (0..30).map(|size| if size < 7 { 9 + size } else { size % 4 }).collect();
        assert_eq!(period(&classes), Some((4, 7)));
        assert_eq!(period(&classes[..14]), None);
    }

    #[test]
    fn classes_part_from_the_numbers_where_they_join_or_split_them() {
        assert_eq!(parting(&[0, 1, 2, 1], &[0, 4, 2, 4]), None);
        assert_eq!(parting(&[0, 1, 1, 1], &[0, 4, 2, 4]), Some(2));
        assert_eq!(parting(&[0, 1, 2, 3], &[0, 4, 2, 4]), Some(3));
    }
}

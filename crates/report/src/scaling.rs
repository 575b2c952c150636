//! The report on several players against the optimum, with their errors against their search.

use std::path::{Path, PathBuf};

use cairn_core::{Result, percent, thousands};
use cairn_eval::{Evaluation, Exponent, Scaling, Summary};
use cairn_io::files::{self, Output};
use cairn_io::{as_text, to_csv};
use cairn_run::coverage;
use cairn_stats::Interval;

use crate::canvas::BLACK;
use crate::curves::chart;
use crate::figure::Figure;
use crate::lines::{Lines, Point, Series, Shown};
use crate::page::{Section, Table};
use crate::publish::{EVALUATIONS, open_scaling, publish};
use crate::run::distinct;
use crate::tournament::label;
use crate::work::Work;

/// A folder for the page, the chart and the CSV file of a [`Scaling`].
pub struct ScalingReport {
    folder: PathBuf,
    _page: Output,
}

impl ScalingReport {
    /// Open it before the players are measured. It refuses a folder that holds other results.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref().to_owned();
        Ok(Self { _page: open_scaling(&folder)?, folder })
    }

    /// Returns the page's path.
    pub fn write(&self, scaling: &Scaling) -> Result<PathBuf> {
        let Scaling { evaluations, exponents, .. } = scaling;
        let game = evaluations.first().map_or("", |evaluation| &evaluation.game);
        let mut section = Section::titled(format!("Players against the optimum in {game}"));
        for exponent in exponents {
            let name = format!("Exponent of {}", exponent.player);
            section.facts.extend(exponent.text().map(|text| (name, text)));
        }
        section.figures.extend(figure(scaling));
        let header = ["player", "decisive", "errors", "accuracy"];
        let row = |Evaluation { player, overall, .. }: &Evaluation| -> Vec<String> {
            let [decisive, errors] =
                [overall.decisive, overall.errors].map(|n| thousands(n as u64));
            vec![
                player.clone(),
                decisive,
                errors,
                overall.accuracy.map(percent).unwrap_or_default(),
            ]
        };
        section.tables.push(Table::new("Results", &header, evaluations.iter().map(row)));
        // An earlier call may have drawn a chart where this one has none.
        for ending in ["svg", "png", "csv"] {
            _ = std::fs::remove_file(self.folder.join(format!("charts/{CHART}.{ending}")));
        }
        files::write_durably(&self.folder.join(EVALUATIONS), &csv(evaluations))?;
        publish(&[section], &self.folder)
    }
}

const CHART: &str = "errors-by-search";

/// A row for each group of positions of each evaluation.
fn csv(evaluations: &[Evaluation]) -> Vec<u8> {
    let header = "player,simulations,group,positions,decisive,errors,accuracy,accuracy_low,\
                  accuracy_high,chance,stones_lost,value_error\n";
    let mut rows = Vec::new();
    for evaluation in evaluations {
        let Evaluation { player, simulations, stages, seats, closeness, good_moves, heaps, .. } =
            evaluation;
        let groups = [stages, seats, closeness, good_moves, heaps].into_iter().flatten();
        let groups = groups.map(|group| (group.name.as_str(), &group.summary));
        for (group, s) in [("all", &evaluation.overall)].into_iter().chain(groups) {
            let counts = [s.positions, s.decisive, s.errors];
            let shares = [s.accuracy, s.accuracy_low, s.accuracy_high, s.chance];
            let distances = [s.stones_lost, s.value_error];
            rows.push((as_text(player), simulations, group, counts, shares, distances));
        }
    }
    [header.into(), to_csv(rows, false)].concat()
}

/// In percent.
fn error_rate(summary: &Summary) -> Option<Interval> {
    let (value, low, high) = (summary.accuracy?, summary.accuracy_low?, summary.accuracy_high?);
    Some(Interval { value: 1.0 - value, low: 1.0 - high, high: 1.0 - low }.scaled(100.0))
}

fn figure(Scaling { evaluations, exponents, .. }: &Scaling) -> Option<Figure> {
    let models = distinct(evaluations.iter().filter_map(|evaluation| evaluation.model.as_ref()));
    let mut series = Vec::new();
    for (colour, &model) in models.iter().enumerate() {
        let own = evaluations.iter().filter(|evaluation| evaluation.model.as_ref() == Some(model));
        let exponent = exponents.iter().find(|exponent| exponent.player == *model);
        series.extend(model_series(&label(model), colour, own, exponent));
    }
    let others = evaluations.iter().filter(|evaluation| evaluation.model.is_none());
    for (colour, Evaluation { player, overall, .. }) in (models.len()..).zip(others) {
        let colour = if player == "random" { BLACK } else { colour };
        series.extend(error_rate(overall).map(|errors| Series::level(player, colour, errors)));
    }
    let Evaluation { game, overall, max_stones, move_share, .. } = evaluations.first()?;
    let mut note = format!("{} decisive positions of {game}", thousands(overall.decisive as u64));
    if let Some(stages) = coverage(*max_stones, *move_share) {
        note += &format!(", with {stages}");
    }
    note += ". Bands and the ranges of exponents are 95% intervals, and sloping dashes are fits.";
    if evaluations.iter().any(|evaluation| evaluation.overall.errors == 0) {
        note += " A rate of zero is drawn at the foot.";
    }
    let lines = Lines::new("error rate (%)", &[], series).map(Lines::over_simulations);
    chart(CHART, "Errors by the amount of search", note, lines)
}

/// The curve with search, the network alone, and the fitted line.
fn model_series<'a>(
    name: &str,
    colour: usize,
    evaluations: impl Iterator<Item = &'a Evaluation>,
    exponent: Option<&Exponent>,
) -> Vec<Series> {
    let mut measured: Vec<(u32, Interval)> =
        evaluations.filter_map(|own| Some((own.simulations?, error_rate(&own.overall)?))).collect();
    measured.sort_by_key(|&(simulations, _)| simulations);
    let point = |&(budget, errors): &(u32, Interval)| (Work::of_count(budget.into()), errors);
    let (alone, searching) = measured.split_at(measured.partition_point(|&(n, _)| n == 0));
    let [alone, searching] = [alone, searching].map(|part| part.iter().map(point).collect());
    let mut series =
        vec![Series::marks(name, colour, alone), Series::curve(name, colour, searching)];
    if let Some(law @ Exponent { exponent: Some(power), coefficient: Some(rate), .. }) = exponent {
        let on_line = |budget: &u32| -> Point {
            point(&(*budget, Interval::exactly(100.0 * rate * f64::from(*budget).powf(*power))))
        };
        let ends = [law.budgets.iter().min(), law.budgets.iter().max()].into_iter().flatten();
        let name = format!("{name}: exponent {}", law.text().unwrap_or_default());
        series.push(Series::fitted(name, colour, ends.map(on_line).collect()));
    }
    // The last one that has points stands for them all in the legend.
    series.retain(|series| !series.points().is_empty());
    for part in series.iter_mut().rev().skip(1) {
        part.shown = Shown::WithoutName;
    }
    series
}

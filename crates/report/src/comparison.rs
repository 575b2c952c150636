//! The report on several runs of one game.

use cairn_core::{Result, percent};
use cairn_io::duration;
use cairn_run::{AccuracyRow, Config};
use cairn_stats::Interval;

use crate::curves::{accuracy, chart, error_rate, merged, score};
use crate::elo::Elo;
use crate::figure::Figure;
use crate::lines::{Lines, Point, Series};
use crate::page::{Section, Table};
use crate::run::{Run, distinct};
use crate::sizes;

/// Runs whose settings differ in the seed alone.
struct Group {
    name: String,
    members: Vec<usize>,
}

struct Comparison<'a> {
    runs: &'a [Run],
    groups: Vec<Group>,
}

/// Runs that differ in the seed alone share a curve.
pub fn section(runs: &[Run], anchor: Option<&str>) -> Result<Section> {
    Elo::check_anchor(runs, anchor)?;
    Ok(compare(&Comparison::by_setting(runs), anchor))
}

/// Each run has its own curve.
pub fn section_by_run(runs: &[Run]) -> Section {
    let alone =
        |(index, run): (usize, &Run)| Group { name: run.name.clone(), members: vec![index] };
    compare(&Comparison { runs, groups: runs.iter().enumerate().map(alone).collect() }, None)
}

fn compare(comparison: &Comparison<'_>, anchor: Option<&str>) -> Section {
    let runs = comparison.runs;
    let bands = comparison.bands();
    let mut section = Section::titled(format!("{} runs of {}", runs.len(), runs[0].config.game));
    let elo = Elo::fit(runs, anchor)
        .map_err(|error| section.remarks.push(format!("There are no ratings: {error}.")))
        .ok();
    section.figures.extend(
        elo.iter()
            .filter_map(|elo| elo.figure(comparison.series(|run| elo.curves[run].clone()), bands)),
    );
    section.figures.extend(comparison.figures(elo.as_ref()).into_iter().flatten());
    section.figures.extend(sizes::figures(runs));
    section.tables = vec![comparison.standings(elo.as_ref()), comparison.differences()];
    section.remarks.extend(comparison.means());
    if distinct(runs.iter().map(Run::positions_note)).len() > 1 {
        section.remarks.push(String::from("The runs were not all measured on the same positions."));
    }
    section
}

impl<'a> Comparison<'a> {
    fn by_setting(runs: &'a [Run]) -> Self {
        let is_other_seed = |a: &Config, b: &Config| -> bool {
            a.seed != b.seed && *a == Config { seed: a.seed, ..b.clone() }
        };
        let mut groups: Vec<Group> = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            let admits = |group: &&mut Group| {
                group.members.iter().all(|&member| is_other_seed(&runs[member].config, &run.config))
            };
            match groups.iter_mut().find(admits) {
                Some(group) => {
                    group.members.push(index);
                    group.name =
                        format!("{} ({} seeds)", runs[group.members[0]].name, group.members.len());
                }
                None => groups.push(Group { name: run.name.clone(), members: vec![index] }),
            }
        }
        Self { runs, groups }
    }

    fn has_means(&self) -> bool {
        self.groups.len() < self.runs.len()
    }

    fn bands(&self) -> &'static str {
        if self.has_means() {
            "Seeds are drawn as their mean, in a band that spans them. \
             A lone run's band is its 95% interval."
        } else {
            "Bands are 95% intervals."
        }
    }

    /// Says which runs each mean is of, and where one of them ended well before another.
    fn means(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        for Group { name, members } in self.groups.iter().filter(|group| group.members.len() > 1) {
            let runs = || members.iter().map(|&run| &self.runs[run]);
            let names: Vec<&str> = runs().map(|run| run.name.as_str()).collect();
            remarks.push(format!("{name} is the mean of {}.", names.join(" and ")));
            let ends = || runs().filter_map(|run| run.metrics.last()).map(|row| row.iteration);
            if let (Some(shortest), Some(longest)) = (ends().min(), ends().max())
                && shortest < longest - longest / 5
            {
                remarks.push(format!(
                    "{name}: one seed ends at iteration {shortest}, \
                     and counts with its last values up to {longest}."
                ));
            }
        }
        remarks
    }

    /// One curve for each group, given one for each run by its index.
    fn series(&self, curve: impl Fn(usize) -> Vec<Point>) -> Vec<Series> {
        let series = |(colour, group): (usize, &Group)| -> Series {
            Series::curve(
                &group.name,
                colour,
                merged(group.members.iter().map(|&run| curve(run)).collect()),
            )
        };
        self.groups.iter().enumerate().map(series).collect()
    }

    fn figures(&self, elo: Option<&Elo>) -> [Option<Figure>; 8] {
        let runs = self.runs;
        let measured =
            |search: bool, measure: fn(&AccuracyRow) -> Option<Interval>| -> Vec<Series> {
                self.series(|run| runs[run].measured(AccuracyRow::ALL, search, measure))
            };
        let accuracies = |search: bool| -> Option<Lines> {
            let chance = runs.iter().find_map(Run::chance_level);
            Lines::new(
                "accuracy (%)",
                &[100.0],
                measured(search, accuracy).into_iter().chain(chance).collect(),
            )
        };
        let (positions, opponent) = (runs[0].positions_note(), elo.map_or("", |elo| &elo.anchor));
        let scores = self.series(|run| runs[run].against(opponent, score));
        let stones = measured(false, |row| row.stones_lost.map(Interval::exactly));
        let losses = self.series(|run| runs[run].metric(|row| row.loss.map(f64::from)));
        let speeds =
            self.series(|run| runs[run].metric(|row| Some(row.simulations_per_second? / 1000.0)));
        let bands = self.bands();
        let seeds = if self.has_means() {
            "Seeds are drawn as their mean, in a band that spans them."
        } else {
            ""
        };
        let errors = |search: bool| -> Option<Lines> {
            let chance = runs.iter().find_map(Run::chance_error_level);
            Lines::new(
                "error rate (%)",
                &[],
                measured(search, error_rate).into_iter().chain(chance).collect(),
            )?
            .log_log()
        };
        [
            chart(
                "errors",
                "Errors of the network alone",
                format!("{positions} {bands}"),
                errors(false),
            ),
            chart(
                "errors-search",
                "Errors with search",
                format!("At each run's evaluation.simulations. {bands}"),
                errors(true),
            ),
            chart(
                "accuracy",
                "Accuracy of the network alone",
                format!("{positions} {bands}"),
                accuracies(false),
            ),
            chart(
                "accuracy-search",
                "Accuracy with search",
                format!("At each run's evaluation.simulations. {bands}"),
                accuracies(true),
            ),
            chart(
                "strength",
                &format!("Score against {opponent}"),
                bands.to_owned(),
                Lines::new("share of the points (%)", &[0.0, 100.0], scores),
            ),
            chart(
                "stones-lost",
                "Distance from perfect play, network alone",
                seeds.to_owned(),
                Lines::new("mean loss (stones a move)", &[0.0], stones),
            ),
            chart(
                "losses",
                "Training loss",
                seeds.to_owned(),
                Lines::new("total loss per sample", &[0.0], losses),
            ),
            chart(
                "speed",
                "Self-play speed",
                seeds.to_owned(),
                Lines::new("thousand simulations a second", &[0.0], speeds),
            ),
        ]
    }

    fn standings(&self, elo: Option<&Elo>) -> Table {
        let row = |(index, run): (usize, &Run)| -> Vec<String> {
            let rating = elo.and_then(|elo| elo.curves[index].last()).map(|(_, elo)| elo.text());
            let [alone, searching] =
                [false, true].map(|search| run.last_measure(search)?.accuracy.map(percent));
            let time = run.metrics.last().map(|row| duration::format(row.seconds));
            let cells = [
                Some(run.name.clone()),
                Some(run.config.seed.to_string()),
                time,
                rating,
                alone,
                searching,
            ];
            cells.map(|cell| cell.unwrap_or_else(|| String::from("-"))).into()
        };
        let header = ["run", "seed", "time", "Elo (95% interval)", "accuracy alone", "with search"];
        Table::new("At the end of each run", &header, self.runs.iter().enumerate().map(row))
    }

    fn differences(&self) -> Table {
        let config: Vec<_> =
            self.groups.iter().map(|group| self.runs[group.members[0]].config.flat()).collect();
        let differs = |key: &&String| {
            *key != "seed" && config.iter().any(|other| other[*key] != config[0][*key])
        };
        let row = |key: &String| -> Vec<String> {
            [key.clone()]
                .into_iter()
                .chain(config.iter().map(|flat| flat[key].to_string()))
                .collect()
        };
        let header: Vec<&str> = ["setting"]
            .into_iter()
            .chain(self.groups.iter().map(|group| group.name.as_str()))
            .collect();
        let rows: Vec<Vec<String>> = config[0].keys().filter(differs).map(row).collect();
        let title = if rows.is_empty() {
            "No setting but the seed differs"
        } else {
            "Settings that differ"
        };
        Table::new(title, &header, rows)
    }
}

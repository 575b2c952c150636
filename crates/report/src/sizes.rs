//! Errors against the size of the network, for runs that differ in it.

use cairn_io::files::slug;
use cairn_run::Config;
use cairn_stats::Interval;

use crate::curves::{chart, error_rate};
use crate::figure::Figure;
use crate::lines::{Lines, Point, Series};
use crate::run::{Run, distinct};
use crate::work::Work;

/// The settings that make a network of one design larger.
const SIZES: [&str; 6] =
    ["net.width", "net.depth", "net.neck", "net.neck_depth", "net.pairs", "net.levels"];

/// The charts of the network alone and with search, if any runs differ in nothing but their size.
pub fn figures(runs: &[Run]) -> Vec<Figure> {
    let design = |config: &Config| {
        let mut settings = config.flat();
        settings.retain(|key, _| key != "seed" && !SIZES.contains(&key.as_str()));
        settings
    };
    let designs: Vec<_> = runs.iter().map(|run| design(&run.config)).collect();
    let mut families: Vec<Vec<&Run>> = Vec::new();
    for wanted in distinct(&designs) {
        let members = runs.iter().zip(&designs).filter(|(_, own)| *own == wanted);
        families.push(members.map(|(run, _)| run).collect());
    }
    if families.iter().all(|runs| distinct(runs.iter().map(|run| &run.config.net)).len() < 2) {
        return Vec::new();
    }
    let note = format!(
        "At the end of each run. {} A band spans a size's seeds, or is a lone run's 95% interval.",
        runs[0].positions_note()
    );
    let figure = |name: &'static str, title: &str, search: bool| -> Option<Figure> {
        let curve = |(colour, runs): (usize, &Vec<&Run>)| {
            Series::curve(family_name(runs), colour, points(runs, search))
        };
        let curves = families.iter().enumerate().map(curve).collect();
        let lines = Lines::new("error rate (%)", &[], curves).map(Lines::over_parameters);
        chart(name, title, note.clone(), lines)
    };
    let alone = figure("errors-by-size", "Errors of the network alone, by its size", false);
    let searching = figure("errors-by-size-search", "Errors with search, by network size", true);
    alone.into_iter().chain(searching).collect()
}

/// One for each size, the smallest first. Seeds that have grown apart lie at their mean.
fn points(runs: &[&Run], search: bool) -> Vec<Point> {
    let end = |run: &&Run| -> Option<(f64, Interval)> {
        Some((run.metrics.last()?.parameters? as f64, error_rate(run.last_measure(search)?)?))
    };
    let mut points = Vec::new();
    for net in distinct(runs.iter().map(|run| &run.config.net)) {
        let seeds: Vec<_> =
            runs.iter().filter(|run| run.config.net == *net).filter_map(end).collect();
        let count = seeds.len() as f64;
        let rates = || seeds.iter().map(|(_, errors)| errors.value);
        let errors = match seeds[..] {
            [] => continue,
            [(_, only)] => only,
            _ => Interval {
                value: rates().sum::<f64>() / count,
                low: rates().fold(f64::MAX, f64::min),
                high: rates().fold(f64::MIN, f64::max),
            },
        };
        points.push((seeds.iter().map(|(parameters, _)| parameters).sum::<f64>() / count, errors));
    }
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.into_iter().map(|(parameters, errors)| (Work::of_count(parameters), errors)).collect()
}

/// The runs' names without their sizes and seeds, as a sweep writes those.
fn family_name(runs: &[&Run]) -> String {
    let stem = |run: &&Run| -> String {
        let (mut name, settings) = (run.name.clone(), run.config.flat());
        for key in SIZES.into_iter().chain(["seed"]) {
            let assignment = format!("{key}={}", settings[key]);
            name = name.replace(&assignment, "").replace(&slug(&assignment), "");
        }
        name.trim_matches([' ', '-', ':']).to_owned()
    };
    let name = distinct(runs.iter().map(stem)).join(", ");
    if name.is_empty() { String::from("self-play") } else { name }
}

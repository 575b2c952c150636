//! Networks that were fitted to exact labels, alone and as a ceiling for runs.

use cairn_core::{percent, thousands};
use cairn_eval::{Fit, FitCheck};
use cairn_net::Model;
use cairn_stats::Interval;

use crate::curves::chart;
use crate::figure::Plot;
use crate::lines::{Lines, Series};
use crate::page::Section;
use crate::work::Work;

/// The charts of runs that show the errors of the network alone.
const CHARTS: [&str; 2] = ["errors", "errors-by-size"];

pub fn section(name: &str, fit: &Fit) -> Section {
    let mut section = Section::titled(format!("{name}: a fit to exact labels of {}", fit.game));
    section.facts = vec![
        (String::from("Labels"), thousands(fit.labels as u64)),
        (String::from("Parameters"), thousands(fit.parameters)),
        (String::from("Accuracy, unseen boards"), percent(fit.accuracy)),
        (String::from("Accuracy, its labels"), percent(fit.training_accuracy)),
        (String::from("Accuracy, random move"), percent(fit.chance)),
    ];
    let curve = |name: &str, colour: usize, accuracy: fn(&FitCheck) -> f64| -> Series {
        let point = |(number, check): (u32, &FitCheck)| {
            let work = Work([check.seconds, check.cpu_seconds, number.into(), 0.0, 0.0]);
            (work, Interval::exactly(100.0 * (1.0 - accuracy(check))))
        };
        Series::curve(name, colour, (1..).zip(&fit.checks).map(point).collect())
    };
    let curves = vec![
        curve("boards kept for validation", 0, |check| check.validation_accuracy),
        curve("its labels", 1, |check| check.training_accuracy),
    ];
    section.figures.extend(chart(
        "errors",
        "Errors of the network alone",
        String::from("The further apart the curves end, the more it would gain from more labels."),
        Lines::new("error rate (%)", &[], curves).and_then(Lines::log_log),
    ));
    section
}

/// Draws a fit's error rate as a level line in a section on runs of its game.
pub fn add(section: &mut Section, name: &str, fit: &Fit) {
    let (name, errors) = (format!("{name}{}", Model::MARK), fit.error_rate());
    for figure in section.figures.iter_mut().filter(|figure| CHARTS.contains(&figure.name)) {
        if let Plot::Lines(lines) = &mut figure.plot {
            lines.add_level(&name, errors.scaled(100.0));
        }
    }
    section.remarks.push(format!(
        "{name} has {} parameters, and was fitted to {} solved positions. It errs in {} ({} to {}) \
         of {} decisive ones from the same source, on boards that it has not seen.",
        thousands(fit.parameters),
        thousands(fit.labels as u64),
        percent(errors.value),
        percent(errors.low),
        percent(errors.high),
        thousands(fit.decisive as u64),
    ));
}

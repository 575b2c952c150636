//! The report on one run.

use cairn_core::{Result, Seat, percent, thousands};
use cairn_io::duration;
use cairn_net::{Model, NEWEST_MODEL};
use cairn_run::{AccuracyRow, ArenaRow, ChangeRow, FAILURE, Log, MetricsRow};
use cairn_stats::Interval;

use crate::adversary;
use crate::canvas::{BLACK, is_plottable};
use crate::curves::{accuracy, chart, error_rate, score};
use crate::elo::Elo;
use crate::figure::{Figure, Plot};
use crate::forecast::Forecast;
use crate::insight;
use crate::ladder::Ladder;
use crate::lines::{Lines, Series, Shown};
use crate::page::{Section, Table};
use crate::run::{Run, distinct};

pub fn section(run: &Run, anchor: Option<&str>) -> Result<Section> {
    let runs = std::slice::from_ref(run);
    Elo::check_anchor(runs, anchor)?;
    let mut section = Section::titled(format!("{}: a run of {}", run.name, run.config.game));
    section.facts = facts(run);
    if let Ok(reason) = std::fs::read_to_string(run.folder.join(FAILURE)) {
        section.remarks.push(format!("Training stopped on an error: {}.", reason.trim()));
    }
    section.figures.extend(adversary::figure(&run.adversary));
    let [accuracy, distance @ ..] = optimum_figures(run);
    section.figures.extend(accuracy);
    let elo = Elo::fit(runs, anchor);
    let forecast = Forecast::of(run, elo.as_ref().ok());
    section.figures.extend(error_figures(run, forecast.as_ref()).into_iter().flatten());
    match &forecast {
        Some(forecast) => {
            section.summary =
                Some(Table::new(&forecast.title(), &Forecast::COLUMNS, forecast.rows()))
        }
        None if run.metrics.is_empty() => {}
        None => section.remarks.push(format!("The run is {}.", Forecast::TOO_SHORT)),
    }
    match elo {
        Ok(elo) => {
            let curve = &elo.curves[0];
            let mut curves = vec![Series::curve(agent_name(run), BLACK, curve.clone())];
            if let Some(forecast @ Forecast { elo: Some(outlook), .. }) = &forecast {
                curves.push(forecast.continuing(&curves[0], *outlook, 1.0));
            }
            section.figures.extend(elo.figure(curves, "The band is a 95% interval."));
            section.facts.extend(
                curve
                    .last()
                    .map(|(_, last)| (format!("Elo, with {} at 0", elo.anchor), last.text())),
            );
        }
        Err(error) => section.remarks.push(format!("There are no ratings: {error}.")),
    }
    section.figures.extend(
        arena_figures(run).into_iter().chain(distance).chain(training_figures(run)).flatten(),
    );
    let model = run.folder.join(NEWEST_MODEL);
    match model.exists().then(|| Model::load(&model).and_then(|model| insight::pictures(&model))) {
        Some(Err(error)) => section.remarks.push(format!("The model is not pictured: {error}.")),
        Some(Ok((figures, table))) => {
            section.figures.extend(figures);
            section.tables.extend(table);
        }
        None => {}
    }
    for ChangeRow { iteration, setting, from, to } in ChangeRow::read(&run.folder)? {
        section
            .remarks
            .push(format!("After iteration {iteration}, {setting} changed from {from} to {to}."));
    }
    if run.metrics.is_empty() {
        section
            .remarks
            .push(String::from("No iteration has been logged yet, so there is nothing to chart."));
    }
    if run.accuracy.is_empty() && !run.metrics.is_empty() && run.config.evaluation.positions > 0 {
        section.remarks.push(String::from(
            "No oracle solves this game's positions, so the charts \
            show strength alone, and no accuracy.",
        ));
    }
    section.tables.extend(results_table(run));
    let config = run.config.flat().into_iter().map(|(key, value)| vec![key, value.to_string()]);
    section
        .tables
        .push(Table { folded: true, ..Table::new("Settings", &["setting", "value"], config) });
    Ok(section)
}

fn agent_name(run: &Run) -> String {
    match run.arena.last().map_or(0, |row| row.simulations) {
        0 => String::from("network alone"),
        simulations => format!("network with {simulations} simulations"),
    }
}

fn facts(run: &Run) -> Vec<(String, String)> {
    let mut facts = Vec::new();
    if let Some(last) = run.metrics.last() {
        facts.push((String::from("Training time"), duration::format(last.seconds)));
        facts.push((String::from("Iterations"), thousands(last.iteration)));
        facts.push((
            String::from("Games"),
            thousands(run.metrics.iter().fold(0, |sum, row| row.games.saturating_add(sum))),
        ));
    }
    for row in [false, true].into_iter().filter_map(|search| run.last_measure(search)) {
        let who = if row.simulations == 0 {
            String::from("network alone")
        } else {
            format!("{} simulations", row.simulations)
        };
        facts.extend(row.accuracy.map(|accuracy| (format!("Accuracy, {who}"), percent(accuracy))));
    }
    facts.extend(
        run.last_measure(false)
            .and_then(|row| row.chance)
            .map(|chance| (String::from("Accuracy, random move"), percent(chance))),
    );
    facts
}

fn optimum_figures(run: &Run) -> [Option<Figure>; 4] {
    let searching =
        format!("with {} simulations", run.last_measure(true).map_or(0, |row| row.simulations));
    let both = |measure: &dyn Fn(&AccuracyRow) -> Option<Interval>| -> Vec<Series> {
        let curve = |search: bool| run.measured(AccuracyRow::ALL, search, measure);
        vec![
            Series::curve("network alone", 0, curve(false)),
            Series::curve(&searching, 1, curve(true)),
        ]
    };
    let positions = run.positions_note();
    let mut accuracies = both(&accuracy);
    accuracies.extend(run.chance_level());

    let mut errors = both(&|row| row.value_error.map(Interval::exactly));
    let gaps = both(&|row| row.calibration_error.map(Interval::exactly));
    errors.extend(gaps.into_iter().map(|gap| Series {
        name: format!("calibration gap, {}", gap.name),
        dashed: true,
        ..gap
    }));
    [
        chart(
            "accuracy",
            "Moves that keep the best result",
            format!("{positions}{} Bands are 95% intervals.", run.search_note()),
            Lines::new("accuracy (%)", &[100.0], accuracies),
        ),
        stages_figure(run),
        chart(
            "stones-lost",
            "Distance from perfect play",
            String::from(
                "The final margin that a move gives away, on the positions of the accuracy chart.",
            ),
            Lines::new(
                "mean loss (stones a move)",
                &[0.0],
                both(&|row| row.stones_lost.map(Interval::exactly)),
            ),
        ),
        chart(
            "value-error",
            "Error of the value",
            String::from(
                "Against the exact result, from -1 to 1, with wins, draws and losses weighted \
                 equally.",
            ),
            Lines::new("mean absolute error", &[0.0], errors),
        ),
    ]
}

/// The last evaluation of each group. Its CSV file has the earlier ones too.
fn stages_figure(run: &Run) -> Option<Figure> {
    let last = run.last_measure(false)?.iteration;
    let alone = || run.accuracy.iter().filter(|row| row.simulations == 0);
    let groups = distinct(alone().map(|row| row.group.as_str()));
    let groups = groups.into_iter().filter(|&group| group != AccuracyRow::ALL);
    let history = groups.map(|group| Series::curve(group, 0, run.measured(group, false, accuracy)));
    let csv = Lines::new("", &[], history.collect())?.csv();
    let latest = alone().filter(|row| row.iteration == last);
    let rung = |row: &AccuracyRow| -> Option<(String, Interval)> {
        let share = row.move_share.map(|share| format!(" ({:.0}% of moves)", 100.0 * share));
        Some((format!("{}{}", row.group, share.unwrap_or_default()), accuracy(row)?))
    };
    let mut rows: Vec<_> = latest.filter_map(rung).collect();
    rows.retain(|(_, share)| [share.value, share.low, share.high].into_iter().all(is_plottable));
    Some(Figure {
        name: "stages",
        title: String::from("Accuracy by group of positions"),
        note: format!(
            "The network alone, after iteration {}. {} Bars are 95% intervals.",
            thousands(last),
            run.positions_note()
        ),
        plot: Plot::Ladder(Ladder { x_label: "accuracy (%)", rows, csv }),
    })
}

fn error_figures(run: &Run, forecast: Option<&Forecast>) -> [Option<Figure>; 3] {
    let searching =
        format!("with {} simulations", run.last_measure(true).map_or(0, |row| row.simulations));
    let mut overall = vec![
        Series::curve("network alone", 0, run.measured(AccuracyRow::ALL, false, error_rate)),
        Series::curve(&searching, 1, run.measured(AccuracyRow::ALL, true, error_rate)),
    ];
    if let Some(forecast) = forecast {
        if let Some(outlook) = forecast.errors {
            overall.push(forecast.continuing(&overall[0], outlook, 100.0));
        }
        if let Some(outlook) = forecast.search_errors {
            let series = forecast.continuing(&overall[1], outlook, 100.0);
            let name = String::from("forecast with search");
            overall.push(Series { name, shown: Shown::WithoutName, ..series });
        }
    }
    overall.extend(run.chance_error_level());
    let last = run.accuracy.last().map(Log::iteration);
    let stages = run
        .accuracy
        .iter()
        .filter(|row| Some(row.iteration) == last && row.group.ends_with("stones"));
    let stages = distinct(stages.map(|row| row.group.as_str()));
    let by_stage = |search: bool| -> Vec<Series> {
        let curve = |(colour, stage): (usize, &&str)| {
            Series::curve(
                *stage,
                colour,
                run.measured(stage, search, |row| Some(Interval::exactly(error_rate(row)?.value))),
            )
        };
        stages.iter().enumerate().map(curve).collect()
    };
    let lines =
        |series: Vec<Series>| Lines::new("error rate (%)", &[], series).and_then(Lines::log_log);
    let is_ever_perfect = run.accuracy.iter().any(|row| row.accuracy == Some(1.0));
    let zero = if is_ever_perfect { " A rate of zero is drawn at the foot." } else { "" };
    let (positions, search) = (run.positions_note(), run.search_note());
    [
        chart(
            "errors",
            "Moves that give the result away",
            format!("{positions}{search}{zero} Bands are 95% intervals."),
            lines(overall),
        ),
        chart(
            "errors-by-stage",
            "Errors by stage, network alone",
            format!("{positions}{zero}"),
            lines(by_stage(false)),
        ),
        chart(
            "errors-by-stage-search",
            &format!("Errors by stage, {searching}"),
            format!("{positions}{search}{zero}"),
            lines(by_stage(true)),
        ),
    ]
}

fn arena_figures(run: &Run) -> [Option<Figure>; 3] {
    let opponents = run.opponents();
    let each = |suffix: &str, share: &dyn Fn(&ArenaRow) -> Option<Interval>| -> Vec<Series> {
        let curve = |(colour, name): (usize, &&str)| {
            Series::curve(format!("{name}{suffix}"), colour, run.against(name, share))
        };
        opponents.iter().enumerate().map(curve).collect()
    };
    let seat = |seat: Seat| -> Vec<Series> {
        let share = |row: &ArenaRow| {
            (row.pairs.count() > 0).then(|| Interval::exactly(row.pairs.score_as(seat)))
        };
        let curves = each(&format!(", as {}", seat.name()), &share).into_iter();
        curves.map(|curve| Series { dashed: seat == Seat::Second, ..curve }).collect()
    };
    let conversion = |row: &ArenaRow| -> Option<Interval> {
        Some(Interval::of_share(
            row.converted?.min(row.won_starts?) as f64,
            row.won_starts.filter(|&won| won > 0)? as f64,
        ))
    };
    let (agent, points) = (agent_name(run), "share of the points (%)");
    [
        chart(
            "strength",
            "Score against each baseline",
            format!("The {agent}, from random openings in both seats. Bands are 95% intervals."),
            Lines::new(points, &[0.0, 100.0], each("", &score)),
        ),
        chart(
            "seats",
            "Score by opponent and seat",
            format!("The {agent}."),
            Lines::new(points, &[0.0, 100.0], Seat::BOTH.map(seat).concat()),
        ),
        chart(
            "conversion",
            "Won starts converted against perfect play",
            format!(
                "The {agent}, in the games that theory says it can win. The band is a 95% interval."
            ),
            Lines::new("won starts converted (%)", &[0.0, 100.0], each("", &conversion)),
        ),
    ]
}

fn training_figures(run: &Run) -> [Option<Figure>; 2] {
    let loss = |name: &str, colour: usize, column: fn(&MetricsRow) -> Option<f32>| -> Series {
        Series::curve(name, colour, run.metric(|row| column(row).map(f64::from)))
    };
    let losses = vec![
        loss("policy", 0, |row| row.policy_loss),
        loss("result", 1, |row| row.value_loss),
        loss("margin", 2, |row| row.margin_loss),
    ];
    let speeds = vec![
        Series::curve(
            "self-play simulations",
            0,
            run.metric(|row| Some(row.simulations_per_second? / 1000.0)),
        ),
        Series::curve(
            "training samples",
            1,
            run.metric(|row| Some(row.samples_per_second? / 1000.0)),
        ),
    ];
    let units = if run.config.learns_by_induction() {
        "How far a position's score falls short of its target."
    } else {
        "Cross-entropy in nats for the policy and the result; squared error for any margin."
    };
    [
        chart(
            "losses",
            "Training losses",
            String::from(units),
            Lines::new("loss per sample", &[0.0], losses),
        ),
        chart(
            "speed",
            "Speed",
            String::from("On all threads, while each phase runs."),
            Lines::new("thousands a second", &[0.0], speeds),
        ),
    ]
}

fn results_table(run: &Run) -> Option<Table> {
    let title = format!("Results after iteration {}", run.arena.last()?.iteration);
    let row = |row: &ArenaRow| -> Vec<String> {
        let counts = [row.wins, row.draws, row.losses].map(thousands);
        let shares =
            [row.score(), row.pairs.score_as(Seat::First), row.pairs.score_as(Seat::Second)]
                .map(percent);
        [row.opponent.clone()].into_iter().chain(counts).chain(shares).collect()
    };
    let header = ["opponent", "wins", "draws", "losses", "score", "as first", "as second"];
    Some(Table::new(&title, &header, run.last_matches().map(row)))
}

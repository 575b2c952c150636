//! Curves over training time, plies or budgets, with bands and level lines. The legend lies below the data.

use cairn_io::{as_text, to_csv};
use cairn_stats::Interval;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::canvas::{
    Canvas, Drawn, GREY, GRID, INK, LINE_HEIGHT, MARGIN, PALETTE, TEXT_SIZE, WIDTH, axis, fitted,
    is_plottable, text_width, tick,
};
use crate::scale::Scale;
use crate::work::{Work, XAxis};

const PLOT_HEIGHT: i32 = 320;
/// The length of a legend's sample of a line.
const SAMPLE: i32 = 26;
/// The radius of a point that stands alone.
const MARK: i32 = 5;
/// Curves with at most this many points mark them.
const MARKED_POINTS: usize = 12;

/// How far a run had come, and the value then.
pub type Point = (Work, Interval);

#[derive(Clone)]
pub struct Series {
    pub name: String,
    /// An index into the palette. Past its end the colours come round again, dashed.
    pub colour: usize,
    pub dashed: bool,
    pub is_fitted: bool,
    pub shape: Shape,
    pub shown: Shown,
}

/// Where a series appears, besides the chart's CSV file.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    WithName,
    /// It belongs to another series, whose name in the legend serves both.
    WithoutName,
    Nowhere,
}

#[derive(Clone)]
pub enum Shape {
    Curve(Vec<Point>),
    /// A value that does not change with training.
    Level(Interval),
    /// Points with no line between them.
    Marks(Vec<Point>),
}

impl Series {
    pub fn curve(name: impl Into<String>, colour: usize, mut points: Vec<Point>) -> Self {
        points.retain(|&(x, y)| x.0.into_iter().chain([y.value, y.low, y.high]).all(is_plottable));
        Self {
            name: name.into(),
            colour,
            dashed: colour >= PALETTE.len(),
            is_fitted: false,
            shape: Shape::Curve(points),
            shown: Shown::WithName,
        }
    }

    pub fn level(name: impl Into<String>, colour: usize, value: Interval) -> Self {
        Self { dashed: true, shape: Shape::Level(value), ..Self::curve(name, colour, Vec::new()) }
    }

    pub fn marks(name: impl Into<String>, colour: usize, points: Vec<Point>) -> Self {
        Self { dashed: false, shape: Shape::Marks(points), ..Self::curve(name, colour, Vec::new()) }
    }

    /// A fitted or a forecast curve, whose points are not measurements.
    pub fn fitted(name: impl Into<String>, colour: usize, points: Vec<Point>) -> Self {
        Self { dashed: true, is_fitted: true, ..Self::curve(name, colour, points) }
    }

    pub fn points(&self) -> &[Point] {
        if let Shape::Curve(points) | Shape::Marks(points) = &self.shape { points } else { &[] }
    }

    fn rgb(&self) -> RGBColor {
        PALETTE[self.colour % PALETTE.len()]
    }
}

/// What a chart's points are moments of.
#[derive(Clone, Copy, PartialEq)]
enum Course {
    Run,
    Game,
    Rounds,
    Simulations,
    Parameters,
}

pub struct Lines {
    pub x: XAxis,
    course: Course,
    is_x_logarithmic: bool,
    is_y_logarithmic: bool,
    y_label: String,
    /// Values that the vertical axis includes whatever the data.
    y_includes: &'static [f64],
    series: Vec<Series>,
}

impl Lines {
    /// `None` if no curve has a point.
    pub fn new(y_label: &str, y_includes: &'static [f64], mut series: Vec<Series>) -> Option<Self> {
        series.retain(|series| match series.shape {
            Shape::Curve(ref points) | Shape::Marks(ref points) => !points.is_empty(),
            Shape::Level(level) => is_plottable(level.value),
        });
        let has_data = series.iter().any(|series| !series.points().is_empty());
        has_data.then(|| Self {
            x: XAxis::Seconds,
            is_x_logarithmic: false,
            is_y_logarithmic: false,
            course: Course::Run,
            y_label: y_label.to_owned(),
            y_includes,
            series,
        })
    }

    /// For points that are [`Work::of_move`].
    pub fn over_moves(self) -> Self {
        Self { course: Course::Game, x: XAxis::Cpu, ..self }
    }

    /// For counts at points that are [`Work::of_count`]. The vertical axis is logarithmic.
    pub fn over_rounds(self) -> Self {
        Self { course: Course::Rounds, is_y_logarithmic: true, ..self }
    }

    /// For points that are [`Work::of_count`], on logarithmic axes.
    pub fn over_simulations(self) -> Self {
        Self { course: Course::Simulations, is_x_logarithmic: true, is_y_logarithmic: true, ..self }
    }

    /// Likewise.
    pub fn over_parameters(self) -> Self {
        Self { course: Course::Parameters, ..self.over_simulations() }
    }

    /// Gives each doubling of a run the same width, and does not draw the untrained model, unless
    /// that is all there is.
    pub fn log_x(self) -> Self {
        let mut points = self.series.iter().flat_map(Series::points);
        Self { is_x_logarithmic: points.any(|(x, _)| x.on(XAxis::Iterations) > 0.0), ..self }
    }

    /// Makes both axes logarithmic, which leaves out the untrained model. `None` if that is all.
    pub fn log_log(mut self) -> Option<Self> {
        for series in &mut self.series {
            if let Shape::Curve(points) = &mut series.shape {
                points.retain(|(x, _)| x.on(XAxis::Iterations) > 0.0);
            }
        }
        Self::new(&self.y_label, &[], self.series)
            .map(|lines| Self { is_y_logarithmic: true, ..lines.log_x() })
    }

    /// In the first colour that is free.
    pub fn add_level(&mut self, name: &str, value: Interval) {
        let is_free = |colour: &usize| self.series.iter().all(|series| series.colour != *colour);
        if is_plottable(value.value) {
            self.series.push(Series::level(name, (0..).find(is_free).unwrap_or(0), value));
        }
    }

    /// The series that are drawn, each with the points that are.
    fn drawn(&self) -> impl DoubleEndedIterator<Item = (&Series, &[Point])> + Clone {
        let skips_untrained = self.is_x_logarithmic && self.course == Course::Run;
        let is_skipped = move |(x, _): &&Point| skips_untrained && x.on(XAxis::Iterations) == 0.0;
        self.series.iter().filter(|series| series.shown != Shown::Nowhere).map(move |series| {
            let points = series.points();
            (series, &points[points.iter().take_while(is_skipped).count()..])
        })
    }

    fn named(&self) -> impl Iterator<Item = &Series> {
        self.series.iter().filter(|series| series.shown == Shown::WithName)
    }

    /// Each legend entry's text, left edge and row.
    fn legend(&self) -> Vec<(String, i32, i32)> {
        let (mut x, mut row) = (MARGIN, 0);
        let place = |series: &Series| -> (String, i32, i32) {
            let name = fitted(&series.name, TEXT_SIZE, WIDTH - 2 * MARGIN - SAMPLE - 6);
            let width = SAMPLE + 6 + text_width(&name, TEXT_SIZE);
            if x > MARGIN && x + width > WIDTH - MARGIN {
                (x, row) = (MARGIN, row + 1);
            }
            x += width + 18;
            (name, x - width - 18, row)
        };
        self.named().map(place).collect()
    }

    pub fn height(&self) -> i32 {
        PLOT_HEIGHT + LINE_HEIGHT * self.legend().last().map_or(0, |entry| entry.2 + 1) + MARGIN
    }

    pub fn csv(&self) -> Vec<u8> {
        let (header, totals) = match self.course {
            Course::Run => {
                ("series,seconds,value,low,high,cpu_seconds,iterations,games,simulations\n", 4)
            }
            Course::Game => ("series,plies_played,value,low,high,move\n", 1),
            Course::Rounds => ("series,round,value,low,high\n", 0),
            Course::Simulations => ("series,simulations,value,low,high\n", 0),
            Course::Parameters => ("series,parameters,value,low,high\n", 0),
        };
        let rows = self.series.iter().flat_map(|series| -> Vec<_> {
            let row = |x: Option<Work>, y: Interval| {
                let others: Vec<Option<f64>> =
                    (1..=totals).map(|axis| Some((x?.0[axis] * 1e3).round() / 1e3)).collect();
                (
                    as_text(&series.name),
                    x.map(|x| x.on(XAxis::Seconds)),
                    y.value as f32,
                    y.low as f32,
                    y.high as f32,
                    others,
                )
            };
            match series.shape {
                Shape::Level(level) => vec![row(None, level)],
                _ => series.points().iter().map(|&(x, y)| row(Some(x), y)).collect(),
            }
        });
        [header.into(), to_csv(rows, false)].concat()
    }

    /// The horizontal axis, in multiples of `unit`, and the vertical one.
    fn scales(&self, unit: f64) -> (Scale, Scale) {
        let points = || self.drawn().flat_map(|(_, points)| points);
        let xs = points().map(|(x, _)| x.on(self.x) / unit);
        let levels = self.drawn().filter_map(|(series, _)| match series.shape {
            Shape::Level(level) => Some(level.value),
            _ => None,
        });
        let ys = points()
            .flat_map(|(_, y)| [y.low, y.high])
            .chain(levels)
            .chain(self.y_includes.iter().copied());
        let xs = if self.course == Course::Simulations {
            Scale::of_counts(xs)
        } else if self.is_x_logarithmic {
            Scale::logarithmic(xs)
        } else {
            let xs = axis(xs.chain([0.0]), 0.0);
            Scale::linear(xs.start..xs.end * 1.02)
        };
        if self.is_y_logarithmic {
            (xs, Scale::logarithmic(ys))
        } else {
            (xs, Scale::linear(axis(ys, 0.03)))
        }
    }

    pub fn draw<DB: DrawingBackend>(&self, canvas: &Canvas<DB>) -> Drawn<DB> {
        let (plot, legend) = canvas.split(PLOT_HEIGHT);
        let points = self.series.iter().flat_map(Series::points);
        let greatest = points.map(|(x, _)| x.on(self.x)).fold(0.0, f64::max);
        let (unit, x_label) = match self.course {
            Course::Run => self.x.unit(greatest),
            Course::Game => (1.0, String::from("move")),
            Course::Rounds => (1.0, String::from("round")),
            Course::Simulations => (1.0, String::from("simulations")),
            Course::Parameters => (1e3, String::from("parameters (thousands)")),
        };
        // Rounds are whole, so a few of them get few ticks.
        let x_ticks = if self.course == Course::Rounds { greatest as usize + 1 } else { 10 };
        let (x_scale, y_scale) = self.scales(unit);
        let xs = x_scale.range();
        let mut chart = ChartBuilder::on(&plot.area)
            .margin_top(canvas.px(MARGIN))
            .margin_left(canvas.px(MARGIN))
            .margin_right(canvas.px(2 * MARGIN))
            .x_label_area_size(canvas.px(44))
            .y_label_area_size(canvas.px(62))
            .build_cartesian_2d(x_scale, y_scale)?;
        chart
            .configure_mesh()
            .x_desc(x_label)
            .y_desc(fitted(&self.y_label, TEXT_SIZE, PLOT_HEIGHT - 50))
            .x_labels(x_ticks.min(10))
            .y_labels(9)
            .max_light_lines(0)
            .bold_line_style(canvas.stroke(GRID, 1))
            .axis_style(canvas.stroke(GREY, 1))
            .set_all_tick_mark_size(canvas.px(4))
            .label_style(canvas.font(TEXT_SIZE, INK))
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .draw()?;

        for (series, points) in self.drawn() {
            if points.iter().all(|(_, y)| y.low >= y.high) {
                continue;
            }
            let upper = points.iter().map(|(x, y)| (x.on(self.x) / unit, y.high));
            let lower = points.iter().rev().map(|(x, y)| (x.on(self.x) / unit, y.low));
            let outline: Vec<(f64, f64)> = upper.chain(lower).collect();
            if points.len() == 1 {
                chart.draw_series([PathElement::new(outline, canvas.stroke(series.rgb(), 1))])?;
            } else {
                chart.draw_series([Polygon::new(outline, series.rgb().mix(0.15))])?;
            }
        }
        for (series, points) in self.drawn().rev() {
            let (line, width): (Vec<(f64, f64)>, i32) = match &series.shape {
                Shape::Curve(_) => {
                    let line = points.iter().map(|(x, y)| (x.on(self.x) / unit, y.value));
                    (line.collect(), if series.is_fitted { 1 } else { 2 })
                }
                Shape::Marks(_) => {
                    let mark = |(x, y): &Point| {
                        Circle::new(
                            (x.on(self.x) / unit, y.value),
                            canvas.px(MARK),
                            series.rgb().filled(),
                        )
                    };
                    chart.draw_series(points.iter().map(mark))?;
                    continue;
                }
                Shape::Level(level) => (vec![(xs.start, level.value), (xs.end, level.value)], 1),
            };
            if (1..=MARKED_POINTS).contains(&points.len()) && !series.is_fitted {
                chart.draw_series(
                    line.iter()
                        .map(|&point| Circle::new(point, canvas.px(3), series.rgb().filled())),
                )?;
            }
            let pixels = line.iter().map(|point| chart.backend_coord(point)).collect();
            stroke(&plot, series, pixels, width)?;
        }

        let left = Pos::new(HPos::Left, VPos::Center);
        for (series, (name, x, row)) in self.named().zip(self.legend()) {
            let (y, base) = (LINE_HEIGHT * row + LINE_HEIGHT / 2 + 4, legend.area.get_base_pixel());
            let ends = [x, x + SAMPLE].map(|x| (base.0 + canvas.px(x), base.1 + canvas.px(y)));
            match series.shape {
                Shape::Marks(_) => legend.area.draw(&Circle::new(
                    canvas.at(x + SAMPLE / 2, y),
                    canvas.px(MARK),
                    series.rgb().filled(),
                ))?,
                _ => stroke(&legend, series, ends.into(), 2)?,
            }
            legend.area.draw_text(
                &name,
                &canvas.font(TEXT_SIZE, INK).pos(left),
                canvas.at(x + SAMPLE + 6, y),
            )?;
        }
        Ok(())
    }
}

/// Draws a series' line through pixels of the whole picture.
fn stroke<DB: DrawingBackend>(
    canvas: &Canvas<DB>,
    series: &Series,
    pixels: Vec<(i32, i32)>,
    width: i32,
) -> Drawn<DB> {
    let (base, style) = (canvas.area.get_base_pixel(), canvas.stroke(series.rgb(), width));
    let mut pixels: Vec<(i32, i32)> =
        pixels.into_iter().map(|(x, y)| (x - base.0, y - base.1)).collect();
    pixels.dedup();
    if series.dashed {
        return canvas.area.draw(&plotters::element::DashedPathElement::new(
            pixels,
            canvas.px(6),
            canvas.px(4),
            style,
        ));
    }
    canvas.area.draw(&PathElement::new(pixels, style))
}

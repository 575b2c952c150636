//! What all charts share: the frame, the font, the colours, and the three forms that each is saved in.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::heatmap::Heatmaps;
use super::ladder::Ladder;
use super::lines::Lines;
use crate::error::{Error, Result};

/// In the SVG's pixels. Narrow enough to stay legible on a phone.
pub const WIDTH: i32 = 640;
pub const MARGIN: i32 = 12;
pub const LINE_HEIGHT: i32 = 20;
/// The PNG has this many pixels for each of the SVG's.
const PNG_SCALE: i32 = 2;
const FAMILY: &str = "sans-serif";
pub const TEXT_SIZE: f64 = 15.5;
const TITLE_SIZE: f64 = 20.0;

pub const INK: RGBColor = RGBColor(34, 34, 34);
pub const GREY: RGBColor = RGBColor(100, 100, 100);
pub const GRID: RGBColor = RGBColor(228, 228, 228);
/// Okabe and Ito's palette for colour-blind readers, without the yellow that vanishes on white.
pub const PALETTE: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// Its place in the palette.
pub const BLACK: usize = 6;

pub type Drawn<DB> = Result<(), DrawingAreaErrorKind<<DB as DrawingBackend>::ErrorType>>;

pub struct Figure {
    /// The stem of its files' names.
    pub name: &'static str,
    pub title: String,
    /// Under the title: what was measured, and how.
    pub note: String,
    pub plot: Plot,
}

pub enum Plot {
    Lines(Lines),
    Ladder(Ladder),
    Heatmaps(Heatmaps),
}

pub struct Rendered {
    pub svg: String,
    pub png: Vec<u8>,
    pub csv: Vec<u8>,
}

/// A drawing area that is measured in the SVG's pixels, whatever its own.
pub struct Canvas<DB: DrawingBackend> {
    pub area: DrawingArea<DB, Shift>,
    scale: i32,
}

impl<DB: DrawingBackend> Canvas<DB> {
    pub fn px(&self, length: i32) -> i32 {
        length * self.scale
    }

    pub fn at(&self, x: i32, y: i32) -> (i32, i32) {
        (self.px(x), self.px(y))
    }

    pub fn font(&self, size: f64, colour: RGBColor) -> TextStyle<'static> {
        (FAMILY, size * f64::from(self.scale)).into_font().color(&colour)
    }

    pub fn stroke(&self, colour: RGBColor, width: i32) -> ShapeStyle {
        colour.stroke_width(self.px(width) as u32)
    }

    /// The top `height` pixels, and the rest.
    pub fn split(&self, height: i32) -> (Self, Self) {
        let (top, rest) = self.area.split_vertically(self.px(height));
        (Self { area: top, scale: self.scale }, Self { area: rest, scale: self.scale })
    }
}

pub fn text_width(text: &str, size: f64) -> i32 {
    static FONT: Once = Once::new();
    // Built in, since a server may have no fonts. If it were refused, drawing would report that.
    FONT.call_once(|| {
        _ = plotters::style::register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular())
    });
    (FAMILY, size).into_font().box_size(text).map_or(0, |(width, _)| width as i32)
}

/// `text` without what XML forbids, and without its middle if it is wider than `width`.
pub fn fitted(text: &str, size: f64, width: i32) -> String {
    let is_allowed =
        |c: &char| -> bool { !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}') };
    let letters: Vec<char> = text.chars().filter(is_allowed).collect();
    let shortened = |kept: usize| -> String {
        let (head, tail) = (&letters[..kept / 3], &letters[letters.len() - (kept - kept / 3)..]);
        head.iter().chain((kept < letters.len()).then_some(&'…')).chain(tail).collect()
    };
    let mut candidates = (0..=letters.len().min(200)).rev().map(shortened);
    candidates.find(|text| text_width(text, size) <= width).unwrap_or_default()
}

fn wrapped(text: &str, width: i32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace().map(|word| fitted(word, TEXT_SIZE, width)) {
        match lines.last_mut() {
            Some(line) if text_width(&format!("{line} {word}"), TEXT_SIZE) <= width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word),
        }
    }
    lines
}

/// Whether a number can go on an axis. plotters can hang on one that cannot.
pub fn is_plottable(number: f64) -> bool {
    number.abs() < 1e15
}

/// A range that holds the values with some room, and is never empty.
pub fn axis(values: impl IntoIterator<Item = f64>, room: f64) -> Range<f64> {
    let values = values.into_iter().filter(|&value| is_plottable(value));
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    match high - low {
        _ if low > high => 0.0..1.0,
        span if span <= 1e-6 * high.abs().max(1.0) => {
            let unit = high.abs().max(10.0) / 10.0;
            (if low == 0.0 { 0.0 } else { low - unit })..high + unit
        }
        span => low - room * span..high + room * span,
    }
}

/// A tick's label, without the noise of binary fractions.
pub fn tick(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

impl Figure {
    pub fn render(&self) -> Result<Rendered> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::failure(format!("cannot draw the chart `{}`: {cause}", self.name))
        };
        let render = || -> Result<Rendered> {
            let notes = wrapped(&self.note, WIDTH - 2 * MARGIN);
            let (plot_height, csv) = match &self.plot {
                Plot::Lines(lines) => (lines.height(), lines.csv()),
                Plot::Ladder(ladder) => (ladder.height(), ladder.csv()),
                Plot::Heatmaps(heatmaps) => (Heatmaps::HEIGHT, heatmaps.csv()),
            };
            let size = |scale: i32| {
                ((WIDTH * scale) as u32, ((heading_height(&notes) + plot_height) * scale) as u32)
            };

            let mut svg = String::new();
            self.draw(SVGBackend::with_string(&mut svg, size(1)), 1, &notes)
                .map_err(|cause| failed(&cause))?;
            let (width, height) = size(PNG_SCALE);
            let mut pixels = vec![0; (3 * width * height) as usize];
            let bitmap = BitMapBackend::with_buffer(&mut pixels, (width, height));
            self.draw(bitmap, PNG_SCALE, &notes).map_err(|cause| failed(&cause))?;
            let mut png = Vec::new();
            let mut encoder = png::Encoder::new(&mut png, width, height);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_filter(png::FilterType::Up);
            encoder.set_compression(png::Compression::Default);
            encoder
                .write_header()
                .and_then(|mut writer| writer.write_image_data(&pixels))
                .map_err(|cause| failed(&cause))?;
            Ok(Rendered { svg, png, csv })
        };
        // A fault in drawing must not end a night's training.
        catch_unwind(AssertUnwindSafe(render))
            .unwrap_or_else(|_| Err(failed(&"the drawing library failed")))
    }

    fn draw<DB: DrawingBackend>(&self, backend: DB, scale: i32, notes: &[String]) -> Drawn<DB> {
        let canvas = Canvas { area: backend.into_drawing_area(), scale };
        canvas.area.fill(&WHITE)?;
        let title = fitted(&self.title, TITLE_SIZE, WIDTH - 2 * MARGIN);
        canvas.area.draw_text(&title, &canvas.font(TITLE_SIZE, INK), canvas.at(MARGIN, MARGIN))?;
        for (row, note) in (0..).zip(notes) {
            canvas.area.draw_text(
                note,
                &canvas.font(TEXT_SIZE, GREY),
                canvas.at(MARGIN, 38 + 18 * row),
            )?;
        }
        let (_, body) = canvas.split(heading_height(notes));
        match &self.plot {
            Plot::Lines(lines) => lines.draw(&body)?,
            Plot::Ladder(ladder) => ladder.draw(&body)?,
            Plot::Heatmaps(heatmaps) => heatmaps.draw(&body)?,
        }
        canvas.area.present()
    }
}

fn heading_height(notes: &[String]) -> i32 {
    38 + 18 * notes.len() as i32
}

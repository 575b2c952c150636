//! What every plot is drawn on and with.

use std::ops::Range;
use std::sync::Once;

use cairn_core::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

/// In the SVG's pixels. Narrow enough to stay legible on a phone.
pub const WIDTH: i32 = 640;
pub const MARGIN: i32 = 12;
pub const LINE_HEIGHT: i32 = 20;
/// The PNG has this many pixels for each of the SVG's.
pub const PNG_SCALE: i32 = 2;
const FAMILY: &str = "sans-serif";
pub const TEXT_SIZE: f64 = 15.5;
pub const TITLE_SIZE: f64 = 20.0;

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

/// A drawing area that is measured in the SVG's pixels, whatever its own.
pub struct Canvas<DB: DrawingBackend> {
    pub area: DrawingArea<DB, Shift>,
    pub scale: i32,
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
    let value = (value * 1e6).round() / 1e6 + 0.0;
    // More digits would not fit beside the axis.
    if value.abs() >= 1e6 { format!("{value:e}") } else { value.to_string() }
}

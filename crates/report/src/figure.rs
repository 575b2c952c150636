//! What all charts share: the frame, the font, the colours, and the three forms that each is saved in.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cairn_core::{Error, ErrorKind, Result};
use plotters::prelude::*;

use crate::canvas::{
    Canvas, Drawn, GREY, INK, MARGIN, PNG_SCALE, TEXT_SIZE, TITLE_SIZE, WIDTH, fitted, text_width,
};
use crate::heatmap::Heatmaps;
use crate::ladder::Ladder;
use crate::lines::Lines;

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

impl Figure {
    pub fn render(&self) -> Result<Rendered> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(
                ErrorKind::Internal,
                format!("cannot draw the chart `{}`: {cause}", self.name),
            )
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

//! What all charts share: the frame, the font, the colours, and the three forms that each is saved
//! in.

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
        let csv = match &self.plot {
            Plot::Lines(lines) => lines.csv(),
            Plot::Ladder(ladder) => ladder.csv.clone(),
            Plot::Heatmaps(heatmaps) => heatmaps.csv(),
        };
        Ok(Rendered { svg: self.svg()?, png: self.png()?, csv })
    }

    pub fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.guard(|| Ok(self.draw(SVGBackend::with_string(&mut svg, self.size(1)), 1)?))?;
        Ok(svg)
    }

    fn png(&self) -> Result<Vec<u8>> {
        let (width, height) = self.size(PNG_SCALE);
        let mut pixels = vec![0; (3 * width * height) as usize];
        let mut png = Vec::new();
        self.guard(|| {
            self.draw(BitMapBackend::with_buffer(&mut pixels, (width, height)), PNG_SCALE)?;
            let mut encoder = png::Encoder::new(&mut png, width, height);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_filter(png::FilterType::Up);
            encoder.set_compression(png::Compression::Default);
            Ok(encoder.write_header()?.write_image_data(&pixels)?)
        })?;
        Ok(png)
    }

    /// A fault in drawing must not end a night's training.
    fn guard(&self, draw: impl FnOnce() -> Result<(), Box<dyn std::error::Error>>) -> Result<()> {
        let drawn = catch_unwind(AssertUnwindSafe(draw))
            .unwrap_or_else(|_| Err("the drawing library failed".into()));
        drawn.map_err(|cause| {
            Error::new(
                ErrorKind::Internal,
                format!("cannot draw the chart `{}`: {cause}", self.name),
            )
        })
    }

    fn notes(&self) -> Vec<String> {
        wrapped(&self.note, WIDTH - 2 * MARGIN)
    }

    fn size(&self, scale: i32) -> (u32, u32) {
        let plot_height = match &self.plot {
            Plot::Lines(lines) => lines.height(),
            Plot::Ladder(ladder) => ladder.height(),
            Plot::Heatmaps(_) => Heatmaps::HEIGHT,
        };
        ((WIDTH * scale) as u32, ((heading_height(&self.notes()) + plot_height) * scale) as u32)
    }

    fn draw<DB: DrawingBackend>(&self, backend: DB, scale: i32) -> Drawn<DB> {
        let notes = &self.notes();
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

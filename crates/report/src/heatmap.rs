//! Two grids of values from -1 to 1, side by side, with one colour scale.

use cairn_io::to_csv;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::canvas::{Canvas, Drawn, GREY, INK, MARGIN, PALETTE, TEXT_SIZE, WIDTH};

const GRID_TOP: i32 = 32;
const GRID_HEIGHT: i32 = 250;
/// Room on the left of a grid for its numbers and its axis's name.
const GUTTER: i32 = 46;

pub struct Grid {
    pub title: &'static str,
    pub x_label: &'static str,
    pub y_label: &'static str,
    pub columns: Vec<usize>,

    /// From the bottom up: each row's number, and its value in each column.
    pub rows: Vec<(usize, Vec<f32>)>,
}

pub struct Heatmaps {
    pub grids: [Grid; 2],
    /// The share of the width that the first grid takes.
    pub split: f32,
    /// What -1 and 1 mean, unless the grids hold only marks and need no scale.
    pub ends: Option<[&'static str; 2]>,
}

fn colour(value: f32) -> RGBColor {
    let RGBColor(red, green, blue) = PALETTE[usize::from(value < 0.0)];
    let [red, green, blue] = [red, green, blue]
        .map(|full| (245.0 + (f32::from(full) - 245.0) * value.abs().min(1.0)) as u8);
    RGBColor(red, green, blue)
}

impl Heatmaps {
    pub const HEIGHT: i32 = GRID_TOP + GRID_HEIGHT + 86;

    pub fn csv(&self) -> Vec<u8> {
        #[derive(serde::Serialize)]
        struct Cell {
            panel: &'static str,
            row: usize,
            column: usize,
            value: f32,
        }
        let cells = self.grids.iter().flat_map(|grid| {
            grid.rows.iter().flat_map(move |&(row, ref values)| {
                grid.columns.iter().zip(values).map(move |(&column, &value)| Cell {
                    panel: grid.title,
                    row,
                    column,
                    value,
                })
            })
        });
        to_csv(cells, true)
    }

    pub fn draw<DB: DrawingBackend>(&self, canvas: &Canvas<DB>) -> Drawn<DB> {
        let room = WIDTH - 3 * MARGIN - 2 * GUTTER;
        let first = (room as f32 * self.split) as i32;
        self.grids[0].draw(canvas, MARGIN + GUTTER, first)?;
        self.grids[1].draw(canvas, 2 * (MARGIN + GUTTER) + first, room - first)?;

        let Some(ends) = self.ends else { return Ok(()) };
        const STEPS: i32 = 21;
        let (left, top) = (WIDTH / 2 - 4 * STEPS, Self::HEIGHT - 28);
        for step in 0..STEPS {
            let corners =
                [canvas.at(left + 8 * step, top), canvas.at(left + 8 * step + 8, top + 14)];
            canvas
                .area
                .draw(&Rectangle::new(corners, colour(step as f32 / 10.0 - 1.0).filled()))?;
        }
        for (text, side, x) in
            [(ends[0], HPos::Right, left - 8), (ends[1], HPos::Left, left + 8 * STEPS + 8)]
        {
            canvas.area.draw_text(
                text,
                &canvas.font(TEXT_SIZE, INK).pos(Pos::new(side, VPos::Center)),
                canvas.at(x, top + 7),
            )?;
        }
        Ok(())
    }
}

impl Grid {
    fn draw<DB: DrawingBackend>(&self, canvas: &Canvas<DB>, left: i32, width: i32) -> Drawn<DB> {
        let (columns, rows) = (self.columns.len() as i32, self.rows.len() as i32);
        // In half cells, so that odd numbers are the cells' middles.
        let x = |half: i32| -> i32 { left + width * half / (2 * columns) };
        let y = |half: i32| -> i32 { GRID_TOP + GRID_HEIGHT - GRID_HEIGHT * half / (2 * rows) };
        let centred = canvas.font(TEXT_SIZE, INK).pos(Pos::new(HPos::Center, VPos::Center));
        let write =
            |text: &str, x: i32, y: i32| canvas.area.draw_text(text, &centred, canvas.at(x, y));

        for (row, (number, values)) in (0..).zip(&self.rows) {
            for (column, &value) in (0..).zip(values) {
                let corners = [
                    canvas.at(x(2 * column), y(2 * row + 2)),
                    canvas.at(x(2 * column + 2), y(2 * row)),
                ];
                canvas.area.draw(&Rectangle::new(corners, colour(value).filled()))?;
            }
            if row % (1 + 16 * rows / GRID_HEIGHT) == 0 {
                write(&number.to_string(), left - 13, y(2 * row + 1))?;
            }
        }
        let frame = [canvas.at(left, GRID_TOP), canvas.at(left + width, GRID_TOP + GRID_HEIGHT)];
        canvas.area.draw(&Rectangle::new(frame, canvas.stroke(GREY, 1)))?;
        let numbers = (0..).zip(&self.columns).step_by((1 + 20 * columns / width) as usize);
        for (column, number) in numbers {
            write(&number.to_string(), x(2 * column + 1), y(0) + 12)?;
        }
        write(self.title, x(columns), GRID_TOP - 12)?;
        write(self.x_label, x(columns), y(0) + 32)?;
        let upright = centred.transform(FontTransform::Rotate270);
        canvas.area.draw_text(self.y_label, &upright, canvas.at(left - GUTTER + 9, y(rows)))
    }
}

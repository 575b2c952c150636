//! Values with their intervals, one to a row.

use cairn_stats::Interval;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::canvas::{
    Canvas, Drawn, GREY, GRID, INK, MARGIN, PALETTE, TEXT_SIZE, WIDTH, axis, fitted, text_width,
    tick,
};

const ROW_HEIGHT: i32 = 24;
const AXIS_HEIGHT: i32 = 44;

pub struct Ladder {
    pub x_label: &'static str,
    /// From the top down, each with its name.
    pub rows: Vec<(String, Interval)>,
    pub csv: Vec<u8>,
}

impl Ladder {
    pub fn height(&self) -> i32 {
        ROW_HEIGHT * (self.rows.len() as i32 + 1) + AXIS_HEIGHT + 2 * MARGIN
    }

    pub fn draw<DB: DrawingBackend>(&self, canvas: &Canvas<DB>) -> Drawn<DB> {
        let names: Vec<String> =
            self.rows.iter().map(|(label, _)| fitted(label, TEXT_SIZE, WIDTH * 2 / 5)).collect();
        let names_width = names.iter().map(|name| text_width(name, TEXT_SIZE)).max().unwrap_or(0);
        let values = axis(self.rows.iter().flat_map(|(_, value)| [value.low, value.high]), 0.04);
        let rows = self.rows.len() as f64;
        let mut chart = ChartBuilder::on(&canvas.area)
            .margin(canvas.px(MARGIN))
            .margin_left(canvas.px(names_width + 2 * MARGIN))
            .margin_right(canvas.px(2 * MARGIN))
            .x_label_area_size(canvas.px(AXIS_HEIGHT))
            .build_cartesian_2d(values.clone(), -1.0..rows)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .x_desc(self.x_label)
            .x_labels(8)
            .max_light_lines(0)
            .bold_line_style(canvas.stroke(GRID, 1))
            .axis_style(canvas.stroke(GREY, 1))
            .set_all_tick_mark_size(canvas.px(4))
            .label_style(canvas.font(TEXT_SIZE, INK))
            .x_label_formatter(&tick)
            .draw()?;

        let label = canvas.font(TEXT_SIZE, INK).pos(Pos::new(HPos::Right, VPos::Center));
        for (rank, ((_, value), name)) in self.rows.iter().zip(&names).enumerate() {
            let y = rows - 1.0 - rank as f64;
            let span = |low: f64, high: f64, style: ShapeStyle| {
                PathElement::new([(low, y), (high, y)], style)
            };
            chart.draw_series([
                span(values.start, values.end, canvas.stroke(GRID, 1)),
                span(value.low, value.high, canvas.stroke(PALETTE[0], 2)),
            ])?;
            chart.draw_series([Circle::new(
                (value.value, y),
                canvas.px(4),
                PALETTE[0].filled(),
            )])?;
            let top = chart.backend_coord(&(values.start, y)).1 - canvas.area.get_base_pixel().1;
            canvas.area.draw_text(name, &label, (canvas.px(MARGIN + names_width), top))?;
        }
        Ok(())
    }
}

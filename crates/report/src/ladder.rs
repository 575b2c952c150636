//! Ratings with their intervals, one player to a row.

use cairn_eval::Standing;
use cairn_io::{as_text, to_csv};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::canvas::{
    Canvas, Drawn, GREY, GRID, INK, MARGIN, PALETTE, TEXT_SIZE, WIDTH, axis, fitted, text_width,
    tick,
};

const ROW_HEIGHT: i32 = 24;
const AXIS_HEIGHT: i32 = 44;

pub struct Ladder {
    /// Strongest first.
    pub players: Vec<Standing>,
    /// What to call each of them.
    pub labels: Vec<String>,
}

impl Ladder {
    pub fn height(&self) -> i32 {
        ROW_HEIGHT * (self.players.len() as i32 + 1) + AXIS_HEIGHT + 2 * MARGIN
    }

    pub fn csv(&self) -> Vec<u8> {
        let mut players = self.players.clone();
        players.iter_mut().for_each(|player| player.name = as_text(&player.name));
        to_csv(players, true)
    }

    pub fn draw<DB: DrawingBackend>(&self, canvas: &Canvas<DB>) -> Drawn<DB> {
        let names: Vec<String> =
            self.labels.iter().map(|label| fitted(label, TEXT_SIZE, WIDTH * 2 / 5)).collect();
        let names_width = names.iter().map(|name| text_width(name, TEXT_SIZE)).max().unwrap_or(0);
        let elos =
            axis(self.players.iter().flat_map(|player| [player.elo_low, player.elo_high]), 0.04);
        let rows = self.players.len() as f64;
        let mut chart = ChartBuilder::on(&canvas.area)
            .margin(canvas.px(MARGIN))
            .margin_left(canvas.px(names_width + 2 * MARGIN))
            .margin_right(canvas.px(2 * MARGIN))
            .x_label_area_size(canvas.px(AXIS_HEIGHT))
            .build_cartesian_2d(elos.clone(), -1.0..rows)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .x_desc("rating (Elo)")
            .x_labels(8)
            .max_light_lines(0)
            .bold_line_style(canvas.stroke(GRID, 1))
            .axis_style(canvas.stroke(GREY, 1))
            .set_all_tick_mark_size(canvas.px(4))
            .label_style(canvas.font(TEXT_SIZE, INK))
            .x_label_formatter(&tick)
            .draw()?;

        let label = canvas.font(TEXT_SIZE, INK).pos(Pos::new(HPos::Right, VPos::Center));
        for (rank, (player, name)) in self.players.iter().zip(&names).enumerate() {
            let y = rows - 1.0 - rank as f64;
            let span = |low: f64, high: f64, style: ShapeStyle| {
                PathElement::new([(low, y), (high, y)], style)
            };
            chart.draw_series([
                span(elos.start, elos.end, canvas.stroke(GRID, 1)),
                span(player.elo_low, player.elo_high, canvas.stroke(PALETTE[0], 2)),
            ])?;
            chart.draw_series([Circle::new((player.elo, y), canvas.px(4), PALETTE[0].filled())])?;
            let top = chart.backend_coord(&(elos.start, y)).1 - canvas.area.get_base_pixel().1;
            canvas.area.draw_text(name, &label, (canvas.px(MARGIN + names_width), top))?;
        }
        Ok(())
    }
}

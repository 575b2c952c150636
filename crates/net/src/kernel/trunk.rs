//! What follows the front in every kind of network: the hidden layers, and the output.

use cairn_search::{Estimate, Inputs, exp};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::Memory;
use super::layer::{Hidden, Output, Picks};
use crate::architecture::{LayerNames, MAX_SHARPNESS};
use crate::model::Model;
use crate::panels::Panels;

pub struct Trunk {
    hidden: Vec<Hidden>,
    output: Output,
    margin_scale: f32,
    lead_cell: Option<usize>,
}

impl Trunk {
    pub fn new(model: &Model) -> Self {
        let (architecture, weights) = (&model.architecture, model.named_weights());
        let matrices = |layer: &LayerNames| [weights[&layer.weight], weights[&layer.bias]];
        Self {
            hidden: architecture.hidden_layers().iter().map(matrices).map(Hidden::new).collect(),
            output: Output::pack(matrices(&LayerNames::output())),
            margin_scale: architecture.margin_scale,
            lead_cell: architecture.lead_cell,
        }
    }

    /// Reads `memory.units`, leaves the outputs in `memory.spare`, and appends their estimates.
    /// With a `table` and a count, the first layer adds that many of `memory.rows` per position.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        inputs: &Inputs,
        table: Option<(&Panels, usize)>,
        Memory { units, spare, rows, multiply_adds }: &mut Memory,
        estimates: &mut Vec<Estimate>,
    ) {
        let mut picks = table.map(|(table, each)| Picks { table, rows, each });
        for layer in &self.hidden {
            *multiply_adds += layer.multiply_adds(units, picks.as_ref());
            layer.apply(simd, units, picks.take(), spare);
            std::mem::swap(units, spare);
        }
        *multiply_adds += self.output.multiply_adds(units, None);
        self.output.apply(simd, units, &mut spare.values);
        for index in 0..inputs.len() {
            estimates.push(self.estimate(simd, spare.values.row(index), inputs.cells(index)));
        }
    }

    #[inline(always)]
    fn estimate<S: Simd>(&self, simd: S, outputs: &[f32], cells: &[i16]) -> Estimate {
        let margin = outputs[3];
        let [win, draw, loss] = match self.lead_cell {
            None => [outputs[0], outputs[1], outputs[2]],
            Some(cell) => {
                let ahead = f32::from(cells[cell]) / self.margin_scale + margin + outputs[2];
                let win = exp(f32x8::splat(simd, outputs[0]).min(MAX_SHARPNESS))[0] * ahead;
                [win, outputs[1], -win]
            }
        };
        let logits = f32x8::load_array(simd, [win, draw, loss, win, win, draw, loss, win]);
        let odds = exp(logits - logits.reduce_max());
        Estimate::of_odds([odds[0], odds[1], odds[2]], margin * self.margin_scale)
    }
}

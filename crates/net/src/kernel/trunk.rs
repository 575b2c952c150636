//! What follows the front in every kind of network: the hidden layers, and the output.

use cairn_search::{Estimate, Inputs, exp};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::Memory;
use super::layer::{Layer, Source};
use crate::architecture::{LayerNames, MAX_SHARPNESS};
use crate::model::Model;

pub struct Trunk {
    /// The hidden layers, then the output.
    layers: Vec<Layer>,
    margin_scale: f32,
    lead_cell: Option<usize>,
}

impl Trunk {
    /// Its first layer reads `sources`, and its last has `outputs` outputs.
    pub fn new(model: &Model, mut sources: Vec<Source>, outputs: usize) -> Self {
        let (architecture, weights) = (&model.architecture, model.named_weights());
        let mut layers = Vec::new();
        for names in architecture.hidden_layers() {
            let mut weight = weights[&names.weight].clone();
            let [inputs, units] = weight.shape;
            // A square layer's skip connection then costs nothing.
            if inputs == units {
                weight.values.iter_mut().step_by(units + 1).for_each(|value| *value += 1.0);
            }
            layers.push(Layer::new(&weight, weights[&names.bias], &sources, units));
            sources = Source::floats(units);
        }
        let LayerNames { weight, bias } = LayerNames::output();
        layers.push(Layer::new(weights[&weight], weights[&bias], &sources, outputs));
        Self { layers, margin_scale: architecture.margin_scale, lead_cell: architecture.lead_cell }
    }

    /// Turns `memory.units` into the first layer's `memory.sums`, to which a front may add.
    #[inline(always)]
    pub fn begin<S: Simd>(&self, simd: S, memory: &mut Memory) {
        memory.multiply_adds += (memory.units.active() * self.layers[0].outputs()) as u64;
        self.layers[0].apply(simd, &memory.units, &mut memory.blocks, &mut memory.sums);
    }

    /// Leaves the outputs in `memory.sums`, and appends their estimates.
    #[inline(always)]
    pub fn finish<S: Simd>(
        &self,
        simd: S,
        inputs: &Inputs,
        Memory { units, blocks, sums, multiply_adds, .. }: &mut Memory,
        estimates: &mut Vec<Estimate>,
    ) {
        for layer in &self.layers[1..] {
            units.set(simd, sums, true, blocks);
            *multiply_adds += (units.active() * layer.outputs()) as u64;
            layer.apply(simd, units, blocks, sums);
        }
        for index in 0..inputs.len() {
            estimates.push(self.estimate(simd, sums.row(index), inputs.cells(index)));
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

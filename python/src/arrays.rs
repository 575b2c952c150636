//! Positions as rows of numbers, on their way to NumPy.

use cairn::game::{Game, Move};
use cairn::games::{AnyGame, AnyState};
use cairn::{Position, Result};
use cairn_core::{GameExt, require};
use cairn_eval::Case;
use cairn_net::Kernel;
use cairn_search::{Batch, Estimate};
use cairn_train::Samples;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

/// Positions in one call of the kernel, which then stays in the cache.
const BATCH: usize = 32;

/// A row for each position. Values and margins are the mover's.
pub struct Arrays {
    game: AnyGame,
    /// The numbers in an encoded position, and the columns of a policy.
    shape: [usize; 2],
    cells: Vec<i16>,
    legal: Vec<u8>,
    policy: Vec<f32>,
    value: Vec<f32>,
    draw: Vec<f32>,
    margin: Vec<f32>,
}

impl Arrays {
    pub fn new(game: &AnyGame) -> Self {
        let layout = game.layout();
        Self {
            game: game.clone(),
            shape: [layout.cells.len(), layout.moves],
            cells: Vec::new(),
            legal: Vec::new(),
            policy: Vec::new(),
            value: Vec::new(),
            draw: Vec::new(),
            margin: Vec::new(),
        }
    }

    /// Adds a position's cells alone.
    pub fn push_position(&mut self, position: &Position<AnyGame>) {
        self.push_cells(position.state());
        self.push_figures(std::iter::empty(), Estimate::default());
    }

    /// Adds what a network makes of each position.
    pub fn push_predictions(
        &mut self,
        kernel: &Kernel,
        positions: &[&Position<AnyGame>],
    ) -> Result<()> {
        let (mut evaluator, mut batch) = (kernel.evaluator(), Batch::new(&self.game));
        for chunk in positions.chunks(BATCH) {
            batch.clear();
            for position in chunk {
                require!(position.ending().is_none(), "the game is over in {position}");
                batch.push(&self.game, position.state());
                self.push_cells(position.state());
            }
            batch.evaluate(&mut evaluator);
            for index in 0..chunk.len() {
                let inference = batch.inference(index);
                let policy = inference.moves.iter().copied().zip(inference.policy(1.0));
                self.push_figures(policy, inference.estimate);
            }
        }
        Ok(())
    }

    /// Adds a solved position, with each move's exact margin in place of a policy.
    pub fn push_case(&mut self, Case { state, margins }: &Case<AnyState>) {
        let best = margins.iter().copied().max().unwrap_or(0);
        let exact = Estimate {
            value: best.signum().into(),
            draw: f32::from(best == 0),
            margin: best.into(),
        };
        let margins = margins.iter().map(|&margin| f32::from(margin));
        self.push_cells(state);
        self.push_figures(self.game.moves(state).into_iter().zip(margins), exact);
    }

    /// Adds the samples of self-play, with their margins counted to the end of the game.
    pub fn push_samples(&mut self, samples: &Samples) {
        let lead_cell = self.game.layout().lead_cell;
        for index in 0..samples.len() {
            let cells = samples.inputs().cells(index);
            let lead = lead_cell.map_or(0, |cell| cells[cell].into());
            // Stored shares are rounded, and so add up to only about 1.
            let total: f32 = samples.policy(index).sum();
            let shares = samples.policy(index).map(|share| share / total);
            let policy = samples.inputs().moves(index).iter().copied().zip(shares);
            self.cells.extend_from_slice(cells);
            self.push_figures(policy, samples.estimate(index).plus_stones(lead));
        }
    }

    fn push_cells(&mut self, state: &AnyState) {
        let start = self.cells.len();
        self.cells.resize(start + self.shape[0], 0);
        self.game.encode(state, &mut self.cells[start..]);
    }

    /// Adds a row with a figure for each legal move.
    fn push_figures(&mut self, figures: impl Iterator<Item = (Move, f32)>, estimate: Estimate) {
        let start = self.legal.len();
        self.legal.resize(start + self.shape[1], 0);
        self.policy.resize(start + self.shape[1], 0.0);
        for (mv, figure) in figures {
            self.legal[start + mv.index()] = 1;
            self.policy[start + mv.index()] = figure;
        }
        self.value.push(estimate.value);
        self.draw.push(estimate.draw);
        self.margin.push(estimate.margin);
    }

    /// As a `cairn.Arrays`.
    pub fn to_numpy<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let buffers = [
            bytemuck::cast_slice(&self.cells),
            &self.legal,
            bytemuck::cast_slice(&self.policy),
            bytemuck::cast_slice(&self.value),
            bytemuck::cast_slice(&self.draw),
            bytemuck::cast_slice(&self.margin),
        ];
        let buffers = buffers.map(|bytes: &[u8]| PyByteArray::new(py, bytes));
        py.import("cairn._arrays")?.call_method1("from_buffers", (self.shape, buffers))
    }
}

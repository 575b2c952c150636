//! Positions as rows of numbers, on their way to NumPy.

use bytemuck::NoUninit;
use cairn::game::{Game, Move};
use cairn::games::{AnyGame, AnyState};
use cairn::results::SelfPlayed;
use cairn_core::GameExt;
use cairn_eval::Case;
use cairn_net::{KERNEL_BATCH, Kernel};
use cairn_search::{Batch, Estimate};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyByteArray, PyDict, PyType};

/// A NumPy array, with rows of a `width` or else flat.
pub fn array<'py, T: NoUninit>(
    py: Python<'py>,
    numbers: &[T],
    dtype: &str,
    width: Option<usize>,
) -> PyResult<Bound<'py, PyAny>> {
    let bytes = PyByteArray::new(py, bytemuck::cast_slice(numbers));
    let shape = match width {
        Some(width) => vec![numbers.len() / width, width],
        None => vec![numbers.len()],
    };
    static NDARRAY: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    NDARRAY.import(py, "numpy", "ndarray")?.call1((shape, dtype, bytes))
}

/// A row for each position. Values and margins are the mover's.
pub struct Rows<'g> {
    game: &'g AnyGame,
    /// The numbers in an encoded position, and the columns of a policy.
    shape: [usize; 2],
    /// Only self-play fills the columns that are about its games.
    rows: SelfPlayed,
    logits: Vec<f32>,
}

impl<'g> Rows<'g> {
    pub fn new(game: &'g AnyGame, rows: SelfPlayed) -> Self {
        let layout = game.layout();
        Self { game, shape: [layout.cells.len(), layout.moves], rows, logits: Vec::new() }
    }

    /// Adds what a network makes of each unfinished position.
    pub fn push_predictions(&mut self, kernel: &Kernel, states: &[AnyState]) {
        let (mut evaluator, mut batch) = (kernel.evaluator(), Batch::new(self.game));
        for chunk in states.chunks(KERNEL_BATCH) {
            batch.clear();
            for state in chunk {
                batch.push(self.game, state);
            }
            batch.evaluate(&mut evaluator);
            for (index, state) in chunk.iter().enumerate() {
                let (inference, start) = (batch.inference(index), self.logits.len());
                self.logits.resize(start + self.shape[1], f32::NEG_INFINITY);
                for (mv, &logit) in inference.moves.iter().zip(inference.logits) {
                    self.logits[start + mv.index()] = logit;
                }
                let policy = inference.moves.iter().copied().zip(inference.policy(1.0));
                self.push(state, policy, inference.estimate);
            }
        }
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
        self.push(state, self.game.moves(state).into_iter().zip(margins), exact);
    }

    /// Adds a row with a figure for each legal move.
    fn push(
        &mut self,
        state: &AnyState,
        figures: impl Iterator<Item = (Move, f32)>,
        estimate: Estimate,
    ) {
        let (rows, [width, columns]) = (&mut self.rows, self.shape);
        let count = rows.value.len();
        rows.cells.resize((count + 1) * width, 0);
        self.game.encode(state, &mut rows.cells[count * width..]);
        rows.legal.resize((count + 1) * columns, false);
        rows.policy.resize((count + 1) * columns, 0.0);
        for (mv, figure) in figures {
            rows.legal[count * columns + mv.index()] = true;
            rows.policy[count * columns + mv.index()] = figure;
        }
        rows.value.push(estimate.value);
        rows.draw.push(estimate.draw);
        rows.margin.push(estimate.margin);
    }

    /// The fields of `cairn.Arrays`.
    pub fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (rows, [width, columns], arrays) = (&self.rows, self.shape.map(Some), PyDict::new(py));
        arrays.set_item("cells", array(py, &rows.cells, "int16", width)?)?;
        arrays.set_item("legal", array(py, &rows.legal, "bool", columns)?)?;
        arrays.set_item("policy", array(py, &rows.policy, "float32", columns)?)?;
        for (name, numbers) in
            [("value", &rows.value), ("draw", &rows.draw), ("margin", &rows.margin)]
        {
            arrays.set_item(name, array(py, numbers, "float32", None)?)?;
        }
        Ok(arrays)
    }

    /// The fields of `cairn.Prediction`.
    pub fn prediction<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let arrays = self.arrays(py)?;
        arrays.set_item("logits", array(py, &self.logits, "float32", Some(self.shape[1]))?)?;
        Ok(arrays)
    }

    /// The fields of `cairn.Samples`.
    pub fn samples<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let arrays = self.arrays(py)?;
        arrays.set_item("game", array(py, &self.rows.game, "intp", None)?)?;
        arrays.set_item("move", array(py, &self.rows.played, "intp", None)?)?;
        arrays.set_item("outcome", array(py, &self.rows.outcome, "float32", None)?)?;
        Ok(arrays)
    }
}

//! A Python function as a network. `_network.py` has the other half.

use std::sync::Arc;

use cairn::game::Game as _;
use cairn::games::AnyGame;
use cairn::{Limits, Outputs, Player};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::array;
use crate::classes::Game;
use crate::work::Caller;

/// The content of a NumPy array.
pub fn numbers<T: bytemuck::Pod>(bytes: &Bound<'_, PyBytes>) -> Vec<T> {
    bytemuck::pod_collect_to_vec(bytes.as_bytes())
}

/// Whether the policy has logits, and then the policy, the value, the margin and the draw.
#[derive(FromPyObject)]
struct Answer<'py>(
    bool,
    Bound<'py, PyBytes>,
    Bound<'py, PyBytes>,
    Option<Bound<'py, PyBytes>>,
    Option<Bound<'py, PyBytes>>,
);

impl From<Answer<'_>> for Outputs {
    fn from(Answer(has_logits, policy, value, margin, draw): Answer<'_>) -> Self {
        let new = if has_logits { Self::from_logits } else { Self::new };
        let mut outputs = new(numbers(&policy), numbers(&value));
        if let Some(margin) = margin {
            outputs = outputs.margin(numbers(&margin));
        }
        if let Some(draw) = draw {
            outputs = outputs.draw(numbers(&draw));
        }
        outputs
    }
}

/// `ask` takes an array of cells, and returns an [`Answer`].
pub fn player(game: &Game, ask: Py<PyAny>, caller: &Caller) -> Player<AnyGame> {
    let (caller, ask, width) = (caller.clone(), Arc::new(ask), game.rules().layout().cells.len());
    Player::network(game.rules(), Limits::NONE, move |cells| {
        let (ask, cells) = (Arc::clone(&ask), cells.to_vec());
        caller.call(move |py| {
            let answer = ask.bind(py).call1((array(py, &cells, "int16", Some(width))?,))?;
            Ok(answer.extract::<Answer<'_>>()?.into())
        })
    })
}

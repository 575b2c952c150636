//! Python's arguments as the library's values.

use std::sync::Arc;

use cairn::Limits;
use cairn::erased::{AnyPlayer, AnyPosition, Positions, parse_duration};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::classes::{Game, Model, Position};
use crate::numbers::{ANY, whole};
use crate::work::Caller;

pub fn limits(time: Option<&str>, nodes: Option<i128>) -> PyResult<Limits> {
    let mut limits = Limits::NONE;
    let time = time.map(parse_duration).transpose();
    limits.time = time.map_err(|cause| PyValueError::new_err(format!("time: {cause}")))?;
    limits.nodes = nodes.map(|nodes| whole("nodes", nodes, ANY)).transpose()?;
    Ok(limits)
}

#[derive(FromPyObject)]
pub enum Player {
    Spec(String),
    /// With what follows the `@` of a spec.
    Model(Py<Model>, String),
    /// Its name, and a function that returns a list of strings.
    Function(String, Py<PyAny>),
}

impl Player {
    pub fn of(self, game: &Game, caller: &Caller) -> AnyPlayer {
        match self {
            Self::Spec(spec) => AnyPlayer::Spec(spec),
            Self::Model(model, strength) => AnyPlayer::Model(Arc::clone(&model.get().0), strength),
            Self::Function(name, function) => {
                let (game, caller, function) = (game.clone(), caller.clone(), Arc::new(function));
                let choose = move |positions: Vec<AnyPosition>| {
                    let positions = game.wrap_all(positions);
                    let function = Arc::clone(&function);
                    caller.call(move |py| function.call1(py, (positions,))?.extract(py))
                };
                AnyPlayer::Function(name, Arc::new(choose))
            }
        }
    }
}

/// The positions given, or else how many to draw, with at most how many stones, by what seed.
#[derive(FromPyObject)]
pub struct Sample(Option<Vec<Py<Position>>>, Option<i128>, Option<i128>, i128);

impl Sample {
    pub fn of(self, game: &Game) -> PyResult<Positions> {
        let Self(given, count, stones, seed) = self;
        Ok(Positions {
            given: given.map(|given| game.unwrap_all(&given)).transpose()?,
            count: count.map(|count| whole("count", count, 1..=1_000_000)).transpose()?,
            stones: stones.map(|stones| whole("stones", stones, 1..=1_000_000)).transpose()?,
            seed: whole("seed", seed, ANY)?,
        })
    }
}

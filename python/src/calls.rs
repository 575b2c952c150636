//! Searching, solving and measuring.

use std::path::PathBuf;

use cairn::Limits;
use cairn::erased::Contest;
use cairn::game::Seat;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::{Player, Sample, limits};
use crate::classes::{Game, Position};
use crate::numbers::{ANY, whole};
use crate::work::{json, run};

/// A time as the command reads it, a number of nodes, and a number of threads.
#[derive(FromPyObject)]
pub struct Budget(Option<String>, Option<i128>, Option<i128>);

impl Budget {
    fn run<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&crate::work::Caller, &Limits) -> cairn::Result<T> + Send,
    ) -> PyResult<T> {
        let Self(time, nodes, threads) = self;
        let limits = limits(time.as_deref(), nodes)?;
        run(py, threads, |caller| work(caller, &limits.until(&caller.stop)))
    }
}

#[pyfunction]
pub fn search(
    py: Python<'_>,
    position: &Position,
    player: Player,
    moves: bool,
    seed: i128,
    budget: Budget,
) -> PyResult<String> {
    let Position { game, position, .. } = position;
    let seed = whole("seed", seed, ANY)?;
    let analysis = budget.run(py, |caller, limits| {
        game.rules.search(&player.of(game, caller), position, moves, seed, limits)
    })?;
    // As the command does, which gives each number all the digits of a Python float.
    json(&serde_json::json!(analysis))
}

#[pyfunction]
pub fn solve(py: Python<'_>, position: &Position, moves: bool, budget: Budget) -> PyResult<String> {
    let Position { game, position, .. } = position;
    json(&budget.run(py, |_, limits| game.rules.solve(position, moves, limits))?)
}

/// The evaluation, and all of its mistakes.
#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    game: &Game,
    player: Player,
    sample: Sample,
    budget: Budget,
) -> PyResult<(String, String)> {
    let positions = sample.of(game)?;
    let evaluation = budget.run(py, |caller, limits| {
        game.rules.evaluate(&player.of(game, caller), &positions, limits)
    })?;
    Ok((json(&evaluation)?, json(&evaluation.mistakes)?))
}

#[pyfunction]
pub fn solved_positions<'py>(
    py: Python<'py>,
    game: &Game,
    sample: Sample,
    budget: Budget,
) -> PyResult<(Vec<Position>, Bound<'py, PyAny>)> {
    let positions = sample.of(game)?;
    let (positions, arrays) = budget.run(py, |_, limits| game.rules.solved(&positions, limits))?;
    Ok((game.wrap_all(positions), game.to_numpy(py, &[arrays])?))
}

#[pyfunction]
pub fn exploit(
    py: Python<'_>,
    game: &Game,
    player: Player,
    seat: &str,
    budget: Budget,
) -> PyResult<String> {
    let seat = match seat {
        "first" => Seat::First,
        "second" => Seat::Second,
        _ => return Err(PyValueError::new_err(format!("seat is first or second, not {seat:?}"))),
    };
    json(
        &budget
            .run(py, |caller, limits| game.rules.exploit(&player.of(game, caller), seat, limits))?,
    )
}

#[pyfunction]
pub fn arena(
    py: Python<'_>,
    game: &Game,
    players: Vec<(Option<String>, Player)>,
    pairs: i128,
    seed: i128,
    folder: Option<PathBuf>,
    threads: Option<i128>,
) -> PyResult<String> {
    let pairs = whole("pairs", pairs, 1..=1_000_000)?;
    let seed = whole("seed", seed, ANY)?;
    json(&run(py, threads, |caller| {
        let players = players.into_iter().map(|(name, player)| (name, player.of(game, caller)));
        let stop = caller.stop.clone();
        game.rules.arena(&Contest { players: players.collect(), pairs, seed, folder, stop })
    })?)
}

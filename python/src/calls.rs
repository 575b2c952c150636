//! Searching, solving, proving and measuring.

use std::path::PathBuf;

use cairn::games::AnyGame;
use cairn::{Arena, Limits, ProofSearch, Report, ScalingReport};
use cairn_core::require;
use cairn_eval::MistakesFile;
use cairn_solve::certified_game;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::{Engine, Player, Players, Sample, Simulations, cluster, limits};
use crate::arrays::Rows;
use crate::classes::{Game, Position, read_seat};
use crate::model::Model;
use crate::numbers::{ANY, whole};
use crate::work::{Caller, json, raised, run};

/// A time as the command reads it, a number of nodes, and a number of threads.
#[derive(FromPyObject)]
pub struct Budget(Option<String>, Option<i128>, Option<i128>);

impl Budget {
    pub fn run<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&Caller, Limits) -> cairn::Result<T> + Send,
    ) -> PyResult<T> {
        let Self(time, nodes, threads) = self;
        let limits = limits(time.as_deref(), nodes)?;
        run(py, threads, |caller| work(caller, limits.until(&caller.stop)))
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
    let Position { game, position } = position;
    let seed = whole("seed", seed, ANY)?;
    let analysis = budget.run(py, |caller, limits| {
        player.load(game, None, caller)?.search_seeded(position, seed, &limits, moves)
    })?;
    // As the command does, which gives each number all the digits of a Python float.
    json(&serde_json::json!(analysis))
}

#[pyfunction]
pub fn solve(py: Python<'_>, position: &Position, moves: bool, budget: Budget) -> PyResult<String> {
    let Position { game: Game { solver, .. }, position } = position;
    json(&budget.run(py, |_, limits| {
        if moves { solver.solve_moves(position, &limits) } else { solver.solve(position, &limits) }
    })?)
}

/// The files that an evaluation writes: its mistakes, and its report's folder.
#[derive(FromPyObject)]
pub struct EvaluationFiles(Option<PathBuf>, Option<PathBuf>);

/// The evaluations and exponents, and all the mistakes of each evaluation.
#[pyfunction]
pub fn evaluate(
    game: &Bound<'_, Game>,
    players: Players,
    simulations: Simulations,
    sample: Sample,
    files: EvaluationFiles,
    engine: Engine,
    budget: Budget,
) -> PyResult<(String, String)> {
    let (py, game, EvaluationFiles(mistakes, out)) = (game.py(), game.get(), files);
    let (test, engine, budgets) = (sample.test(game)?, engine.limits()?, simulations.budgets()?);
    let open = |path: PathBuf| MistakesFile::open(&path, sample.file().map(PathBuf::as_path));
    let file = mistakes.map(open).transpose().map_err(raised)?;
    let report = out.map(ScalingReport::open).transpose().map_err(raised)?;
    let scaling = budget.run(py, |caller, limits| {
        let scaling =
            test.limits(limits).compare(&players.load(game, engine, caller)?, &budgets)?;
        if let Some(file) = file {
            file.write(&scaling.evaluations)?;
        }
        if let Some(report) = report {
            report.write(&scaling)?;
        }
        Ok(scaling)
    })?;
    let mistakes: Vec<_> = scaling.evaluations.iter().map(|each| &each.mistakes).collect();
    Ok((json(&scaling)?, json(&mistakes)?))
}

#[pyfunction]
pub fn solved_positions<'py>(
    py: Python<'py>,
    game: &Game,
    sample: Sample,
    budget: Budget,
) -> PyResult<(Vec<Position>, Bound<'py, PyDict>)> {
    let test = sample.test(game)?;
    let cases = budget.run(py, |_, limits| {
        let set = test.limits(limits).solved()?;
        let unsolved = set.unsolved;
        require!(unsolved == 0, Unsolved: "{unsolved} positions were not solved within the limits");
        Ok(set.cases)
    })?;
    let (mut positions, mut rows) = (Vec::new(), Rows::new(game.rules(), Default::default()));
    for case in &cases {
        positions.push(game.wrap(cairn::Position::new(game.rules(), case.state)));
        rows.push_case(case);
    }
    Ok((positions, rows.arrays(py)?))
}

#[pyfunction]
pub fn exploit(
    py: Python<'_>,
    game: &Game,
    player: Player,
    seat: &str,
    openings: i128,
    budget: Budget,
) -> PyResult<String> {
    let seat = read_seat(seat)?;
    let openings = whole("openings", openings, ANY)?;
    json(&budget.run(py, |caller, limits| {
        let player = player.load(game, None, caller)?;
        cairn::exploit_openings(&game.solver, &player, seat, openings, &limits)
    })?)
}

#[derive(FromPyObject)]
pub enum Guide {
    Model(Py<Model>),
    /// Whether to take a shipped model, if one can read the game.
    Shipped(bool),
}

#[pyfunction]
pub fn prove(
    py: Python<'_>,
    position: &Position,
    out: PathBuf,
    margin: i128,
    guide: Guide,
    budget: Budget,
) -> PyResult<String> {
    let Position { game, position } = position;
    let margin = whole("margin", margin, i16::MIN.into()..=i16::MAX.into())?;
    let mut search = ProofSearch::new(&game.solver).margin(margin);
    let shipped = || cairn_models::load_guide(game.rules(), "builtin").ok();
    let guide = match guide {
        Guide::Model(model) => Some(model.get().model.clone()),
        Guide::Shipped(is_wanted) => is_wanted.then(shipped).flatten(),
    };
    if let Some(model) = &guide {
        search = search.guide(model).map_err(raised)?;
    }
    json(&budget.run(py, |_, limits| search.run(position, out, &limits))?)
}

#[pyfunction]
pub fn verify(
    py: Python<'_>,
    path: PathBuf,
    memory: Option<i128>,
    budget: Budget,
) -> PyResult<String> {
    let game = Game::new(&certified_game(&path).map_err(raised)?, memory)?;
    json(&budget.run(py, |_, limits| cairn::verify(&game.solver, path, &limits))?)
}

/// The options of `cairn arena`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ArenaOptions {
    pairs: Option<i128>,
    seed: i128,
    out: Option<PathBuf>,
    anchor: Option<String>,
    opening_plies: Option<i128>,
    balanced: bool,
    sprt_elo: Option<i128>,
    engine: Engine,
    cluster: Option<String>,
    threads: Option<i128>,
}

impl ArenaOptions {
    fn arena(&self, game: &Game) -> PyResult<Arena<AnyGame>> {
        let seed = whole("seed", self.seed, ANY)?;
        let mut arena = Arena::new(&game.solver).seed(seed).balanced(self.balanced);
        if let Some(pairs) = self.pairs {
            arena = arena.pairs(whole("pairs", pairs, 1..=1_000_000)?);
        }
        if let Some(folder) = &self.out {
            arena = arena.dir(folder);
        }
        if let Some(anchor) = &self.anchor {
            arena = arena.anchor(anchor);
        }
        if let Some(plies) = self.opening_plies {
            arena = arena.opening_plies(whole("opening_plies", plies, 0..=u16::MAX.into())?);
        }
        if let Some(elo) = self.sprt_elo {
            arena = arena.sprt(whole::<u16>("sprt_elo", elo, 1..=400)?.into());
        }
        Ok(arena)
    }
}

#[pyfunction]
pub fn arena(
    py: Python<'_>,
    game: &Game,
    players: Players,
    options: ArenaOptions,
) -> PyResult<String> {
    let (mut arena, engine) = (options.arena(game)?, options.engine.limits()?);
    json(&run(py, options.threads, |caller| {
        for player in players.load(game, engine, caller)? {
            arena = arena.player(player);
        }
        if let Some(url) = &options.cluster {
            arena = arena.executor(cluster(url)?);
        }
        let tournament = arena.until(&caller.stop).run()?;
        if let Some(folder) = &options.out {
            Report::new([folder]).write(folder)?;
        }
        Ok(tournament)
    })?)
}

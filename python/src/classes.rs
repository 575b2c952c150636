//! Games, positions and models. `_cairn.pyi` describes them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use cairn::SolverConfig;
use cairn::cli::usual_cache;
use cairn::erased::{self, AnyGame, AnyPosition, Arrays, BOARD_CSS, View};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyTuple};

use crate::numbers::{ANY, whole};
use crate::work::raised;

/// Positions between two looks for Ctrl-C.
const BATCH: usize = 16_384;

/// A game's rules, with its solver.
#[pyclass(frozen, eq, hash, module = "cairn")]
#[derive(Clone)]
pub struct Game {
    pub rules: Arc<dyn AnyGame>,
    id: Arc<str>,
    /// The bytes that the solver's tables may take, if the user set that.
    #[pyo3(get)]
    memory: Option<i128>,
}

/// The rules of each game that has been made, with its `memory`, for as long as it is in use.
type Made = Vec<(Weak<dyn AnyGame>, Option<i128>)>;
static MADE: Mutex<Made> = Mutex::new(Vec::new());

/// What `pickle` calls. Each position carries its game, and all of them should share one solver.
#[pyfunction]
pub fn unpickle_game(id: &str, memory: Option<i128>) -> PyResult<Game> {
    for (rules, own_memory) in MADE.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        if let Some(rules) = rules.upgrade()
            && rules.id() == id
            && *own_memory == memory
        {
            return Ok(Game { rules, id: id.into(), memory });
        }
    }
    Game::new(id, memory)
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl std::hash::Hash for Game {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Game {
    fn wrap(&self, position: AnyPosition) -> Position {
        Position { game: self.clone(), position, view: OnceLock::new() }
    }

    pub fn wrap_all(&self, positions: Vec<AnyPosition>) -> Vec<Position> {
        positions.into_iter().map(|position| self.wrap(position)).collect()
    }

    pub fn unwrap_all(&self, positions: &[Py<Position>]) -> PyResult<Vec<AnyPosition>> {
        let own = |Position { game, position, .. }: &Position| match game == self {
            true => Ok(position.clone()),
            false => Err(format!("a position of {} is none of {}", game.id, self.id)),
        };
        positions
            .iter()
            .map(|position| own(position.get()).map_err(PyValueError::new_err))
            .collect()
    }

    /// A `cairn.Arrays` of the parts' rows, one part after another.
    pub fn to_numpy<'py>(&self, py: Python<'py>, parts: &[Arrays]) -> PyResult<Bound<'py, PyAny>> {
        let joined = |column: fn(&Arrays) -> &[u8]| {
            PyByteArray::new(py, &parts.iter().map(column).collect::<Vec<_>>().concat())
        };
        let buffers = [
            joined(|part| bytemuck::cast_slice(&part.cells)),
            joined(|part| &part.legal),
            joined(|part| bytemuck::cast_slice(&part.policy)),
            joined(|part| bytemuck::cast_slice(&part.value)),
            joined(|part| bytemuck::cast_slice(&part.draw)),
            joined(|part| bytemuck::cast_slice(&part.margin)),
        ];
        py.import("cairn._arrays")?.call_method1("from_buffers", (self.rules.shape(), buffers))
    }

    fn arrays<'py>(
        &self,
        py: Python<'py>,
        positions: &[Py<Position>],
        model: Option<&cairn::Model>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut parts = Vec::new();
        for batch in self.unwrap_all(positions)?.chunks(BATCH) {
            parts.push(py.detach(|| self.rules.arrays(batch, model)).map_err(raised)?);
            py.check_signals()?;
        }
        self.to_numpy(py, &parts)
    }
}

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (id, *, memory = None))]
    fn new(id: &str, memory: Option<i128>) -> PyResult<Self> {
        let mut config = SolverConfig::default();
        config.cache = usual_cache();
        if let Some(bytes) = memory {
            config.memory_bytes = whole("memory", bytes, ANY)?;
        }
        let rules = erased::game(id, config).map_err(raised)?;
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        made.retain(|(rules, _)| rules.strong_count() > 0);
        made.push((Arc::downgrade(&rules), memory));
        Ok(Self { id: rules.id().into(), rules, memory })
    }

    #[getter]
    fn id(&self) -> &str {
        &self.id
    }

    #[getter]
    fn cells(&self) -> usize {
        self.rules.shape()[0]
    }

    #[getter]
    fn columns(&self) -> usize {
        self.rules.shape()[1]
    }

    fn start(&self) -> PyResult<Position> {
        self.position("startpos")
    }

    fn position(&self, text: &str) -> PyResult<Position> {
        Ok(self.wrap(self.rules.position(text).map_err(raised)?))
    }

    fn encode<'py>(
        &self,
        py: Python<'py>,
        positions: Vec<Py<Position>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.arrays(py, &positions, None)?.getattr("cells")
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let unpickle = py.import("cairn._cairn")?.getattr("unpickle_game")?;
        (unpickle, (self.id(), self.memory)).into_pyobject(py)
    }

    fn __str__(&self) -> &str {
        &self.id
    }

    fn __repr__(&self) -> String {
        format!("Game('{}')", self.id)
    }
}

/// A position, with the moves that led to it. It never changes.
#[pyclass(frozen, module = "cairn")]
pub struct Position {
    #[pyo3(get)]
    pub game: Game,
    pub position: AnyPosition,
    view: OnceLock<View>,
}

impl Position {
    fn view(&self) -> &View {
        let view = || self.game.rules.view(&self.position).expect("the position is its game's");
        self.view.get_or_init(view)
    }
}

#[pymethods]
impl Position {
    #[new]
    fn new(game: &Game, text: &str) -> PyResult<Self> {
        game.position(text)
    }

    #[getter]
    fn moves(&self) -> &[String] {
        &self.view().moves
    }

    #[getter]
    fn columns(&self) -> &[usize] {
        &self.view().columns
    }

    #[getter]
    fn mover(&self) -> &str {
        self.view().mover.name()
    }

    #[getter]
    fn is_over(&self) -> bool {
        self.view().winner.is_some()
    }

    #[getter]
    fn winner(&self) -> Option<&str> {
        self.view().winner
    }

    #[getter]
    fn score(&self) -> Option<(f32, f32)> {
        self.view().score.map(Into::into)
    }

    #[getter]
    fn history(&self) -> &str {
        &self.view().history
    }

    fn play(&self, r#move: &Bound<'_, PyAny>) -> PyResult<Self> {
        let next = self.game.rules.play(&self.position, &r#move.str()?.to_cow()?);
        Ok(self.game.wrap(next.map_err(raised)?))
    }

    fn __getnewargs__(&self) -> (Game, &str) {
        (self.game.clone(), self.history())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.game == other.game && self.view().text == other.view().text
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.__str__().into_pyobject(py)?.hash()
    }

    fn __str__(&self) -> &str {
        &self.view().text
    }

    fn __repr__(&self) -> String {
        format!("Position({}, '{}')", self.game.__repr__(), self.history())
    }

    fn _repr_html_(&self) -> PyResult<String> {
        let board = self.game.rules.board(&self.position, false).map_err(raised)?;
        Ok(format!("<style>{BOARD_CSS}</style>{board}<p><code>{}</code></p>", self.__str__()))
    }
}

/// A trained network.
#[pyclass(frozen, module = "cairn")]
pub struct Model(pub Arc<cairn::Model>);

#[pymethods]
impl Model {
    #[new]
    fn new(data: &[u8]) -> PyResult<Self> {
        Ok(Self(cairn::Model::from_bytes(data).map_err(raised)?.into()))
    }

    #[staticmethod]
    fn builtin(game: &Game) -> PyResult<Self> {
        Ok(Self(game.rules.builtin().map_err(raised)?.into()))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Ok(Self(cairn::Model::load(path).map_err(raised)?.into()))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(raised)
    }

    #[getter]
    fn game(&self) -> &str {
        self.0.game()
    }

    #[getter]
    fn iteration(&self) -> u64 {
        self.0.iteration()
    }

    #[getter]
    fn checksum(&self) -> String {
        self.0.checksum()
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        positions: Vec<Py<Position>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let game = match positions.first() {
            Some(first) => first.get().game.clone(),
            None => Game::new(self.game(), None)?,
        };
        game.arrays(py, &positions, Some(&self.0))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, &self.0.to_bytes()),)
    }

    fn __repr__(&self) -> String {
        format!("<Model of {} at iteration {}>", self.game(), self.iteration())
    }
}

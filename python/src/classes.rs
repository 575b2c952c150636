//! Games and positions. `_cairn.pyi` describes them.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use cairn::game::{Game as _, Seat};
use cairn::games::AnyGame;
use cairn::{Solver, SolverConfig};
use cairn_games::records;
use cairn_report::{BOARD_CSS, board_html};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::array;
use crate::numbers::{ANY, whole};
use crate::work::raised;

pub fn read_seat(name: &str) -> PyResult<Seat> {
    let seat = Seat::BOTH.into_iter().find(|seat| seat.name() == name);
    seat.ok_or_else(|| PyValueError::new_err(format!("seat is first or second, not {name:?}")))
}

/// A game's rules, with its solver.
#[pyclass(frozen, eq, hash, from_py_object, module = "cairn")]
#[derive(Clone)]
pub struct Game {
    pub solver: Arc<Solver<AnyGame>>,
    pub id: Arc<str>,
    /// The bytes that the solver's tables may take, if the user set that.
    #[pyo3(get)]
    pub memory: Option<u64>,
}

/// The solver of each game that has been made, with its `memory`, for as long as it is in use.
type Made = Vec<(Weak<Solver<AnyGame>>, Option<u64>)>;
static MADE: Mutex<Made> = Mutex::new(Vec::new());

/// What `pickle` calls. Each position carries its game, and all of them should share one solver.
#[pyfunction]
pub fn unpickle_game(id: &str, memory: Option<u64>) -> PyResult<Game> {
    for (solver, own_memory) in MADE.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        if let Some(solver) = solver.upgrade()
            && solver.game().id() == id
            && *own_memory == memory
        {
            return Ok(Game { solver, id: id.into(), memory });
        }
    }
    Game::new(id, memory.map(i128::from))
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
    pub fn rules(&self) -> &AnyGame {
        self.solver.game()
    }

    pub fn wrap(&self, position: cairn::Position<AnyGame>) -> Position {
        Position { game: self.clone(), position }
    }

    /// Refuses a position of another game.
    pub fn own<'a>(
        &self,
        positions: &'a [Py<Position>],
    ) -> PyResult<Vec<&'a cairn::Position<AnyGame>>> {
        let mut own = Vec::new();
        for Position { game, position } in positions.iter().map(Py::get) {
            if game != self {
                let message = format!("a position of {} is none of {}", game.id, self.id);
                return Err(PyValueError::new_err(message));
            }
            own.push(position);
        }
        Ok(own)
    }
}

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (id, *, memory = None))]
    pub fn new(id: &str, memory: Option<i128>) -> PyResult<Self> {
        let rules: AnyGame = id.parse().map_err(raised)?;
        let memory = memory.map(|bytes| whole("memory", bytes, ANY)).transpose()?;
        let mut config = memory.map(SolverConfig::with_memory).unwrap_or_default();
        config.cache = SolverConfig::usual_cache();
        let solver = Arc::new(Solver::with_config(&rules, config));
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        made.retain(|(solver, _)| solver.strong_count() > 0);
        made.push((Arc::downgrade(&solver), memory));
        Ok(Self { id: rules.id().into(), solver, memory })
    }

    #[getter]
    fn id(&self) -> &str {
        &self.id
    }

    #[getter]
    fn cells(&self) -> usize {
        self.rules().layout().cells.len()
    }

    #[getter]
    fn ranges(&self) -> Vec<(i16, i16)> {
        self.rules().layout().cells.into_iter().map(|range| range.into_inner()).collect()
    }

    #[getter]
    fn columns(&self) -> usize {
        self.rules().layout().moves
    }

    fn start(&self) -> Position {
        self.wrap(cairn::Position::start(self.rules()))
    }

    fn position(&self, text: &str) -> PyResult<Position> {
        if text.trim().is_empty() {
            return Ok(self.start());
        }
        Ok(self.wrap(records::read_typed_position(self.rules(), text).map_err(raised)?))
    }

    #[pyo3(signature = (positions, *, seat = None))]
    fn encode<'py>(
        &self,
        py: Python<'py>,
        positions: Vec<Py<Position>>,
        seat: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (seat, width) = (seat.map(read_seat).transpose()?, self.cells());
        let mut cells = vec![0; positions.len() * width];
        for (position, row) in self.own(&positions)?.into_iter().zip(cells.chunks_mut(width)) {
            self.rules().encode(position.state(), row);
            if seat.is_some_and(|seat| seat != position.mover()) {
                self.rules().turn_cells(row);
            }
        }
        array(py, &cells, "int16", Some(width))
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
    pub position: cairn::Position<AnyGame>,
}

#[pymethods]
impl Position {
    #[new]
    fn new(game: &Game, text: &str) -> PyResult<Self> {
        game.position(text)
    }

    #[getter]
    fn moves(&self) -> Vec<String> {
        let name = |mv| self.game.rules().format_move(self.position.state(), mv);
        self.position.open_moves().into_iter().map(name).collect()
    }

    #[getter]
    fn columns(&self) -> Vec<usize> {
        self.position.open_moves().iter().map(|mv| mv.index()).collect()
    }

    #[getter]
    fn mover(&self) -> &str {
        self.position.mover().name()
    }

    #[getter]
    fn is_over(&self) -> bool {
        self.position.ending().is_some()
    }

    #[getter]
    fn winner(&self) -> Option<&str> {
        Some(self.position.ending()?.winner_name())
    }

    #[getter]
    fn score(&self) -> Option<(f32, f32)> {
        self.position.score().map(Into::into)
    }

    #[getter]
    fn history(&self) -> String {
        self.position.history()
    }

    #[getter]
    fn diagram(&self) -> String {
        self.game.rules().diagram(self.position.state())
    }

    fn play(&self, r#move: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mv = records::read_move(&self.position, r#move.str()?.to_cow()?.trim());
        let mut next = self.position.clone();
        next.push(mv.map_err(raised)?);
        Ok(self.game.wrap(next))
    }

    fn __getnewargs__(&self) -> (Game, String) {
        (self.game.clone(), self.history())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.game == other.game && self.__str__() == other.__str__()
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.__str__().into_pyobject(py)?.hash()
    }

    fn __str__(&self) -> String {
        self.position.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Position({}, '{}')", self.game.__repr__(), self.history())
    }

    fn _repr_html_(&self) -> String {
        let board = board_html(self.game.rules(), self.position.state(), &[]);
        format!("<style>{BOARD_CSS}</style>{board}<p><code>{}</code></p>", self.position)
    }
}

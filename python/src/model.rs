//! Models. `_cairn.pyi` describes them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use cairn::game::Game as _;
use cairn::games::{AnyGame, AnyState};
use cairn::{Limits, Player};
use cairn_core::require;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyBytes;

use crate::arrays::Rows;
use crate::classes::{Game, Position};
use crate::network::numbers;
use crate::work::{json, raised};

/// Positions between two looks for Ctrl-C.
const BATCH: usize = 16_384;

/// A trained network.
#[pyclass(frozen, module = "cairn")]
pub struct Model {
    pub model: cairn::Model,
    /// The id of the game whose cells it expects. A network of heaps can play others than its own.
    usual_game: String,
    /// Its weights as they were last packed, since packing costs as much as thousands of positions.
    packed: Mutex<Option<Arc<Packed>>>,
}

pub struct Packed {
    id: String,
    game: AnyGame,
    pub player: Player<AnyGame>,
}

impl Model {
    fn of(model: cairn::Model, game: Option<&str>) -> Self {
        let usual_game = game.unwrap_or(model.game()).to_owned();
        Self { model, usual_game, packed: Mutex::default() }
    }

    pub fn packed(&self, id: &str) -> cairn::Result<Arc<Packed>> {
        let kept = || self.packed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(packed) = kept().clone().filter(|packed| packed.id == id) {
            return Ok(packed);
        }
        let game: AnyGame = id.parse()?;
        let player = Player::model(&game, &self.model, Limits::NONE)?;
        let packed = Arc::new(Packed { id: id.to_owned(), game, player });
        *kept() = Some(Arc::clone(&packed));
        Ok(packed)
    }

    fn read_positions(
        &self,
        positions: &[Py<Position>],
        game: Option<&Game>,
    ) -> PyResult<(Arc<Packed>, Vec<AnyState>)> {
        let Some(game) = game.or(positions.first().map(|first| &first.get().game)) else {
            return Ok((self.packed(&self.usual_game).map_err(raised)?, Vec::new()));
        };
        let mut states = Vec::with_capacity(positions.len());
        for position in game.own(positions)? {
            if position.ending().is_some() {
                return Err(PyValueError::new_err(format!("the game is over in {position}")));
            }
            states.push(*position.state());
        }
        Ok((self.packed(&game.id).map_err(raised)?, states))
    }

    /// `asked` is the game of the `Network` whose function is running, if one is.
    fn read_cells(
        &self,
        (cells, width): (Vec<i16>, usize),
        game: Option<&Game>,
        asked: Option<Game>,
    ) -> cairn::Result<(Arc<Packed>, Vec<AnyState>)> {
        let packed = match (game, asked) {
            (Some(game), _) => self.packed(&game.id)?,
            (None, Some(asked)) => {
                self.packed(&asked.id).or_else(|_| self.packed(&self.usual_game))?
            }
            (None, None) => self.packed(&self.usual_game)?,
        };
        let Packed { id, game, .. } = &*packed;
        let wanted = game.layout().cells.len();
        require!(width == wanted, "a position of {id} has {wanted} cells, not {width}");
        let states = game.decode(&cells)?;
        for (state, row) in states.iter().zip(cells.chunks(width)) {
            require!(game.ending(state).is_none(), "the game is over with the cells {row:?}");
        }
        Ok((packed, states))
    }
}

#[pymethods]
impl Model {
    #[new]
    #[pyo3(signature = (data, game = None))]
    fn new(data: &[u8], game: Option<&str>) -> PyResult<Self> {
        Ok(Self::of(cairn::Model::from_bytes(data).map_err(raised)?, game))
    }

    #[staticmethod]
    fn builtin(game: &Game) -> PyResult<Self> {
        Ok(Self::of(cairn::builtin_model(game.rules()).map_err(raised)?, Some(&game.id)))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Ok(Self::of(cairn::Model::load(path).map_err(raised)?, None))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.model.save(path).map_err(raised)
    }

    #[getter]
    fn game(&self) -> &str {
        self.model.game()
    }

    #[getter]
    fn iteration(&self) -> u64 {
        self.model.iteration()
    }

    #[getter]
    fn checksum(&self) -> String {
        self.model.checksum()
    }

    #[getter]
    fn exact_labels(&self) -> bool {
        self.model.saw_exact_labels()
    }

    #[pyo3(signature = (positions, *, game = None))]
    fn predict<'py>(
        &self,
        positions: &Bound<'py, PyAny>,
        game: Option<&Game>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = positions.py();
        static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
        let module =
            MODULE.get_or_try_init(py, || py.import("cairn._network").map(Bound::unbind))?.bind(py);
        let (packed, states) = match positions.extract::<Vec<Py<Position>>>() {
            Ok(positions) => self.read_positions(&positions, game)?,
            Err(_) => {
                let (bytes, width, asked): (Bound<'py, PyBytes>, _, _) =
                    module.call_method1("read_cells", (positions,))?.extract()?;
                self.read_cells((numbers(&bytes), width), game, asked).map_err(raised)?
            }
        };
        let kernel = packed.player.kernel().expect("the player has a model");
        let mut rows = Rows::new(&packed.game, Default::default());
        for batch in states.chunks(BATCH) {
            py.detach(|| rows.push_predictions(kernel, batch));
            py.check_signals()?;
        }
        module.call_method1("predicted", (rows.prediction(py)?,))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>, &str) {
        (PyBytes::new(py, &self.model.to_bytes()), &self.usual_game)
    }

    fn __repr__(&self) -> String {
        let mark = if self.exact_labels() { cairn::Model::MARK } else { "" };
        format!("<Model of {} at iteration {}{mark}>", self.game(), self.iteration())
    }
}

#[pyfunction]
pub fn export(model: &Model, out: PathBuf, game: Option<&Game>) -> PyResult<String> {
    let id = game.map_or(model.usual_game.as_str(), |game| &game.id);
    let game: AnyGame = id.parse().map_err(raised)?;
    json(&cairn::export_onnx(&game, &model.model, out).map_err(raised)?)
}

//! Python's arguments as the library's values.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use cairn::games::AnyGame;
use cairn::{AccuracyTest, Limits, Progress};
use cairn_cluster::{Address, Cluster, Edition};
use cairn_eval::{Strength, expand_checkpoints, load_players};
use cairn_io::{duration, files};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::classes::{Game, Position};
use crate::model::Model;
use crate::network;
use crate::numbers::{ANY, whole};
use crate::work::{Caller, raised};

pub fn parse_time(name: &str, text: Option<&str>) -> PyResult<Option<Duration>> {
    let time = text.map(duration::parse).transpose();
    time.map_err(|cause| PyValueError::new_err(format!("{name}: {cause}")))
}

pub fn limits(time: Option<&str>, nodes: Option<i128>) -> PyResult<Limits> {
    let mut limits = Limits::NONE;
    limits.time = parse_time("time", time)?;
    limits.nodes = nodes.map(|nodes| whole("nodes", nodes, ANY)).transpose()?;
    Ok(limits)
}

pub fn cluster(url: &str) -> cairn::Result<Cluster> {
    let address = Address::new(url, |name| std::env::var(name).ok())?;
    Cluster::new(address, Edition::of("cairn"), Progress::default())
}

/// The time or the depth for each move of a `uci:` player.
#[derive(Default, FromPyObject)]
pub struct Engine(Option<String>, Option<i128>);

impl Engine {
    pub fn limits(&self) -> PyResult<Option<Limits>> {
        match (parse_time("engine_time", self.0.as_deref())?, self.1) {
            (None, None) => Ok(None),
            (Some(time), None) => Ok(Some(Limits::time(time))),
            (None, Some(depth)) => Ok(Some(Limits::depth(whole("engine_depth", depth, ANY)?))),
            _ => Err(PyValueError::new_err("give engine_time or engine_depth, not both")),
        }
    }
}

/// The player of a spec, for a caller that asks it for one move at a time.
#[pyclass(frozen, module = "cairn._cairn")]
pub struct Loaded {
    game: Game,
    spec: String,
    player: cairn::Player<AnyGame>,
}

#[pymethods]
impl Loaded {
    #[new]
    fn new(game: &Game, spec: String) -> PyResult<Self> {
        let player = cairn::load_player(&game.solver, &spec).map_err(raised)?;
        Ok(Self { game: game.clone(), spec, player })
    }

    fn __getnewargs__(&self) -> (Game, &str) {
        (self.game.clone(), &self.spec)
    }
}

#[derive(FromPyObject)]
pub enum Player {
    Spec(String),
    /// With what follows the `@` of a spec.
    Model(Py<Model>, String),
    /// Its name, and a function that returns a list of strings.
    Function(String, Py<PyAny>),
    /// Its game, its name, what [`network::player`] takes, and what follows the `@`.
    Network(Game, String, Py<PyAny>, String),
    Loaded(Py<Loaded>),
}

impl Player {
    /// Itself, or each of the saved models that it stands for.
    fn expanded(self) -> Vec<Self> {
        match self {
            Self::Spec(spec) => expand_checkpoints(&spec).into_iter().map(Self::Spec).collect(),
            other => vec![other],
        }
    }

    pub fn load(
        self,
        game: &Game,
        engine: Option<Limits>,
        caller: &Caller,
    ) -> cairn::Result<cairn::Player<AnyGame>> {
        Ok(Self::load_all(vec![self], game, engine, caller)?.remove(0))
    }

    fn load_all(
        players: Vec<Self>,
        game: &Game,
        engine: Option<Limits>,
        caller: &Caller,
    ) -> cairn::Result<Vec<cairn::Player<AnyGame>>> {
        let spec = |player: &Self| match player {
            Self::Spec(spec) => Some(spec.clone()),
            _ => None,
        };
        let specs: Vec<String> = players.iter().filter_map(spec).collect();
        let mut named = load_players(&game.solver, &specs, engine)?.into_iter();
        let mut loaded = Vec::new();
        for player in players {
            match player {
                Self::Spec(_) => loaded.extend(named.next()),
                Self::Model(model, strength) => {
                    loaded.push(at(&model.get().packed(&game.id)?.player, game, &strength)?);
                }
                Self::Network(own, name, ask, strength) => {
                    let player = at(&network::player(&own, ask, caller), game, &strength)?;
                    let name = player.name().replacen("network", &name, 1);
                    loaded.push(player.named(name));
                }
                Self::Loaded(player) => loaded.push(player.get().player.clone()),
                Self::Function(name, function) => {
                    loaded.push(calling(function, game, caller).named(name));
                }
            }
        }
        Ok(loaded)
    }
}

/// A model's or a network's player, with what follows the `@` of a spec.
fn at(
    player: &cairn::Player<AnyGame>,
    game: &Game,
    strength: &str,
) -> cairn::Result<cairn::Player<AnyGame>> {
    let strength: Strength = strength.parse()?;
    strength.config.check_game(game.rules())?;
    let tables = strength.tables;
    let player = player.with_strength(strength).expect("it has a model or a network");
    player.check_game(game.rules())?;
    player.with_tables(&game.solver, tables)
}

fn calling(function: Py<PyAny>, game: &Game, caller: &Caller) -> cairn::Player<AnyGame> {
    let (owner, caller, function) = (game.clone(), caller.clone(), Arc::new(function));
    cairn::Player::function(game.rules(), move |positions| {
        let positions: Vec<Position> =
            positions.iter().map(|position| owner.wrap(position.clone())).collect();
        let function = Arc::clone(&function);
        caller.call(move |py| function.call1(py, (positions,))?.extract(py))
    })
}

/// Each player with its name, unless it keeps its own.
#[derive(FromPyObject)]
pub struct Players(Vec<(Option<String>, Player)>);

impl Players {
    pub fn load(
        self,
        game: &Game,
        engine: Option<Limits>,
        caller: &Caller,
    ) -> cairn::Result<Vec<cairn::Player<AnyGame>>> {
        let (mut names, mut all) = (Vec::new(), Vec::new());
        for (name, player) in self.0 {
            all.extend(if name.is_some() { vec![player] } else { player.expanded() });
            names.resize(all.len(), name);
        }
        let named = |(player, name): (cairn::Player<AnyGame>, Option<String>)| match name {
            Some(name) => player.named(name),
            None => player,
        };
        Ok(Player::load_all(all, game, engine, caller)?.into_iter().zip(names).map(named).collect())
    }
}

/// The numbers of simulations to measure each model with, in place of its own.
#[derive(FromPyObject)]
pub struct Simulations(Vec<i128>);

impl Simulations {
    pub fn budgets(self) -> PyResult<Vec<u32>> {
        self.0.into_iter().map(|count| whole("simulations", count, 0..=u32::MAX.into())).collect()
    }
}

#[derive(FromPyObject)]
pub enum Given {
    File(PathBuf),
    Positions(Vec<Py<Position>>),
}

/// The positions given, or else how many to draw, with at most how many stones, by what seed.
#[derive(FromPyObject)]
pub struct Sample(Option<Given>, Option<i128>, Option<i128>, i128);

impl Sample {
    pub fn file(&self) -> Option<&PathBuf> {
        match &self.0 {
            Some(Given::File(path)) => Some(path),
            _ => None,
        }
    }

    pub fn test(&self, game: &Game) -> PyResult<AccuracyTest<AnyGame>> {
        let Self(given, count, stones, seed) = self;
        let mut test = AccuracyTest::new(&game.solver).seed(whole("seed", *seed, ANY)?);
        match given {
            None => {}
            Some(_) if count.or(*stones).is_some() => {
                return Err(PyValueError::new_err(
                    "count and stones have no effect beside positions",
                ));
            }
            Some(Given::Positions(positions)) => {
                test = test.positions(game.own(positions)?.into_iter().cloned().collect());
            }
            Some(Given::File(path)) => {
                let text = files::read_text(path).map_err(raised)?;
                test = test.file(&text).map_err(|error| raised(error.within(path.display())))?;
            }
        }
        if let Some(count) = *count {
            test = test.count(whole("count", count, 1..=1_000_000)?);
        }
        if let Some(stones) = *stones {
            test = test.stones(whole("stones", stones, 1..=1_000_000)?);
        }
        Ok(test)
    }
}

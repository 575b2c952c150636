//! Everything that picks moves.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use cairn_core::{Game, Limits, Position, Purpose, Result, Stream, on_pool, require};
use cairn_net::{Kernel, Model};
use cairn_search::{
    Agent, AlphaBetaAgent, Batch, Choice, ExternalAgent, ExternalNetwork, MAX_BATCH, MctsAgent,
    Method, MinimaxAgent, Outputs, PlayConfig, RandomAgent, Rollouts, TimedAgent, Unbatched,
};
use cairn_solve::{PerfectAgent, Solver};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::analysis::{Analysis, MoveAnalysis};
use crate::function::Function;
use crate::strength::{Strength, Tables};
use crate::tables::{Endings, WithTables};
use crate::uci::Engine;

/// A way to pick moves in one game. Threads can share it, and a clone is cheap.
#[derive(Clone)]
pub struct Player<G: Game> {
    name: String,
    game: G,
    kind: Kind<G>,
    /// For each move.
    limits: Limits,
    endings: Option<Endings<G>>,
}

#[derive(Clone)]
enum Kind<G: Game> {
    Random,
    Minimax,
    AlphaBeta,
    Rollouts,
    Perfect(Solver<G>),
    Model(Arc<(Model, Kernel)>, PlayConfig),
    Network(ExternalNetwork, PlayConfig),
    Engine(Arc<Engine>),
    Function(Function<G>),
}

impl<G: Game> Player<G> {
    /// Picks any legal move.
    pub fn random(game: &G) -> Self {
        Self::new("random", game, Kind::Random, Limits::NONE)
    }

    /// Alpha-beta on the game's [`advantage`](Game::advantage), to a depth or for a time.
    pub fn minimax(game: &G, limits: Limits) -> Self {
        Self::new("minimax:", game, Kind::Minimax, limits)
    }

    /// A stronger baseline than [`minimax`](Self::minimax), which also counts the stones in the
    /// rows, looks further into captures and extra turns, and on a clock keeps its table.
    pub fn alpha_beta(game: &G, limits: Limits) -> Self {
        Self::new("alphabeta:", game, Kind::AlphaBeta, limits)
    }

    /// Tree search with random games for a network, for some simulations or a time.
    pub fn rollouts(game: &G, limits: Limits) -> Self {
        Self::new("mcts:", game, Kind::Rollouts, limits)
    }

    /// Takes the best margin, and fails rather than guess where the solver cannot tell.
    pub fn perfect(solver: &Solver<G>) -> Self {
        Self::new("perfect", solver.game(), Kind::Perfect(solver.clone()), Limits::NONE)
    }

    /// A model with some simulations of tree search, or for a time with the strongest search that
    /// Cairn has. It fails if the model was trained on another game.
    pub fn model(game: &G, model: &Model, limits: Limits) -> Result<Self> {
        Self::model_at(game, model, limits.into())
    }

    /// A network of your own, with the tree search of a model. `evaluate` is given the
    /// [cells](Game::encode) of up to 4,096 unfinished positions, one after another.
    /// [`exploit`](crate::exploit) trusts it to answer a position alike each time.
    pub fn network(
        game: &G,
        limits: Limits,
        evaluate: impl Fn(&[i16]) -> Result<Outputs> + Send + Sync + 'static,
    ) -> Self {
        let kind = Kind::Network(ExternalNetwork::new(game, evaluate), PlayConfig::MODEL);
        Self::new("network@", game, kind, limits)
    }

    /// A program that speaks UCI, with a depth or a time for each move. `command` is its path and
    /// its arguments. It fails if the program cannot be started.
    pub fn engine(game: &G, command: &[String], limits: Limits) -> Result<Self> {
        let kind = Kind::Engine(Arc::new(Engine::new(command, &limits)?));
        Ok(Self::new(&format!("uci:{}", command.join(" ")), game, kind, limits))
    }

    /// An agent of your own: `choose` is given unfinished positions, and returns a move for each in
    /// the game's notation. [`exploit`](crate::exploit) trusts it to answer a position alike each
    /// time.
    pub fn function(
        game: &G,
        choose: impl Fn(&[Position<G>]) -> Result<Vec<String>> + Send + Sync + 'static,
    ) -> Self {
        Self::new("function", game, Kind::Function(Function::new(choose)), Limits::NONE)
    }

    fn new(kind_name: &str, game: &G, kind: Kind<G>, limits: Limits) -> Self {
        let mut name = kind_name.to_owned();
        if name.ends_with([':', '@']) {
            if let Some(steps) = limits.simulations.or(limits.depth) {
                name += &steps.to_string();
            } else if let Some(time) = limits.time {
                name += &format!("{time:?}");
            }
        }
        Self { name: String::new(), game: game.clone(), kind, limits, endings: None }.named(name)
    }

    /// The same player under another name. A model that saw exact labels says so after any name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        let mut name = name.into();
        if self.saw_exact_labels() && !name.contains(Model::MARK) {
            name += Model::MARK;
        }
        Self { name, ..self }
    }

    /// What results call it. By default it is like a spec: `minimax:6`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its move and its opinion, within its own limits and these. It fails in a finished game.
    pub fn search(&self, position: &Position<G>, limits: &Limits) -> Result<Analysis> {
        self.search_seeded(position, 1, limits, false)
    }

    /// As [`search`](Self::search), with its opinion of every legal move too.
    pub fn search_moves(&self, position: &Position<G>, limits: &Limits) -> Result<Analysis> {
        self.search_seeded(position, 1, limits, true)
    }

    fn analyse(
        &self,
        agent: &mut dyn Agent<G>,
        position: &Position<G>,
        mut random: Stream,
        limits: &Limits,
        with_moves: bool,
    ) -> Result<Analysis> {
        position.check_game(&self.game)?;
        require!(position.ending().is_none(), "the game is over in {position}");
        agent.new_game();
        if !with_moves {
            return Ok(Analysis::new(position, &agent.choose(position, &mut random, limits)?));
        }
        let (choice, candidates) =
            agent.candidates(position, &mut random, &self.limits.and(limits))?;
        let moves =
            candidates.iter().map(|candidate| MoveAnalysis::new(position, candidate)).collect();
        Ok(Analysis { moves: Some(moves), ..Analysis::new(position, &choice) })
    }
}

#[doc(hidden)]
impl<G: Game> Player<G> {
    pub fn search_seeded(
        &self,
        position: &Position<G>,
        seed: u64,
        limits: &Limits,
        with_moves: bool,
    ) -> Result<Analysis> {
        let random = Stream::new(seed, Purpose::Players, &[0]);
        on_pool(|| self.analyse(self.agent().as_mut(), position, random, limits, with_moves))
    }

    /// A model, with the solver's tables if its strength asks for them.
    pub fn model_with(solver: &Solver<G>, model: &Model, strength: Strength) -> Result<Self> {
        let tables = strength.tables;
        Self::model_at(solver.game(), model, strength)?.with_tables(solver, tables)
    }

    pub fn with_tables(self, solver: &Solver<G>, tables: Tables) -> Result<Self> {
        Ok(Self { endings: Endings::new(solver, tables)?, ..self })
    }

    fn model_at(
        game: &G,
        model: &Model,
        Strength { limits, config, .. }: Strength,
    ) -> Result<Self> {
        config.check_game(game)?;
        let kind = Kind::Model(Arc::new((model.clone(), Kernel::new(model, game)?)), config);
        Ok(Self::new("model@", game, kind, limits))
    }

    /// Searches on the thread pool. A position's number decides its dice.
    pub fn search_all(
        &self,
        positions: &[(u64, Position<G>)],
        seed: u64,
        with_moves: bool,
    ) -> Vec<Result<Analysis>> {
        let analyses = positions.par_iter().map_init(
            || self.agent(),
            |agent, (number, position)| {
                let random = Stream::new(seed, Purpose::Players, &[*number]);
                self.analyse(agent.as_mut(), position, random, &Limits::NONE, with_moves)
            },
        );
        analyses.collect()
    }

    /// Refuses a player that was made for another game.
    pub fn check_game(&self, game: &G) -> Result<()> {
        let [own, wanted] = [&self.game, game].map(G::id);
        require!(own == wanted, "{} is a player of {own}, not of {wanted}", self.name);
        Ok(())
    }

    /// Working memory for one thread.
    pub fn agent(&self) -> Box<dyn Agent<G> + '_> {
        match &self.endings {
            Some(endings) => Box::new(WithTables(self.own_agent(), endings)),
            None => self.own_agent(),
        }
    }

    fn own_agent(&self) -> Box<dyn Agent<G> + '_> {
        let game = &self.game;
        let limits = self.limits.clone();
        match &self.kind {
            Kind::Random => Box::new(RandomAgent),
            Kind::Minimax => Box::new(MinimaxAgent::new(limits)),
            Kind::AlphaBeta => Box::new(AlphaBetaAgent::new(limits)),
            Kind::Rollouts => {
                Box::new(MctsAgent::new(game, Rollouts::default(), PlayConfig::ROLLOUTS, limits))
            }
            Kind::Perfect(solver) => Box::new(PerfectAgent(solver.oracle())),
            Kind::Model(model, config) if Method::of_model(&limits) == Method::Graph => {
                Box::new(TimedAgent::new(game, || model.1.evaluator(), *config, limits))
            }
            Kind::Model(model, config) => {
                let evaluator = Unbatched::new(game, model.1.evaluator());
                Box::new(MctsAgent::new(game, evaluator, *config, limits))
            }
            Kind::Network(network, config) => {
                Box::new(ExternalAgent::new(game, network, *config, limits))
            }
            Kind::Engine(engine) => Box::new(engine.session()),
            Kind::Function(function) => Box::new(function.clone()),
        }
    }

    /// How another machine would make this player. Workers run no commands, so an engine has none.
    pub fn config(&self) -> Option<PlayerConfig> {
        let limits = self.limits.clone();
        Some(match &self.kind {
            Kind::Random => PlayerConfig::Random,
            Kind::Minimax => PlayerConfig::Minimax(limits),
            Kind::AlphaBeta => PlayerConfig::AlphaBeta(limits),
            Kind::Rollouts => PlayerConfig::Rollouts(limits),
            Kind::Perfect(_) => PlayerConfig::Perfect,
            Kind::Model(model, config) => {
                let tables =
                    self.endings.as_ref().map_or(Tables::Off, |it| Tables::UpTo(it.stones));
                let strength = Strength { limits, config: *config, tables };
                PlayerConfig::Model(Box::new(model.0.clone()), strength)
            }
            Kind::Network(..) | Kind::Engine(_) | Kind::Function(_) => return None,
        })
    }

    /// The settings of its search, if it has a model or a network.
    fn play_config(&self) -> Option<PlayConfig> {
        match self.kind {
            Kind::Model(_, config) | Kind::Network(_, config) => Some(config),
            _ => None,
        }
    }

    /// The same model or network at another strength, if this player has one.
    pub fn with_strength(&self, Strength { limits, config, .. }: Strength) -> Option<Self> {
        let (name, kind) = match &self.kind {
            Kind::Model(model, _) => ("model@", Kind::Model(Arc::clone(model), config)),
            Kind::Network(network, _) => ("network@", Kind::Network(network.clone(), config)),
            _ => return None,
        };
        Some(Self { endings: self.endings.clone(), ..Self::new(name, &self.game, kind, limits) })
    }

    /// The same model or network with other simulations, if this player has one.
    pub fn with_simulations(&self, simulations: u32) -> Option<Self> {
        let own = self.play_config()?;
        let config = if self.limits.simulations.is_some() { own } else { PlayConfig::MODEL };
        self.with_strength(Strength { config, ..Limits::simulations(simulations).into() })
    }

    /// Its model's packed weights, if it has a model.
    pub fn kernel(&self) -> Option<&Kernel> {
        let Kind::Model(model, _) = &self.kind else { return None };
        Some(&model.1)
    }

    pub fn external_network(&self) -> Option<&ExternalNetwork> {
        let Kind::Network(network, _) = &self.kind else { return None };
        Some(network)
    }

    /// Its simulations, if it is a model or a network that searches by their number, and is no level.
    pub fn simulations(&self) -> Option<u32> {
        self.limits.simulations.filter(|_| self.play_config().is_some() && !self.is_level())
    }

    /// Its network's policy in each unfinished position, if it has one.
    pub fn priors(&self, states: &[G::State]) -> Result<Option<Vec<Vec<f32>>>> {
        if self.play_config().is_none() {
            return Ok(None);
        }
        let policies = |states: &[G::State]| -> Result<Vec<Vec<f32>>> {
            let mut batch = Batch::new(&self.game);
            states.iter().for_each(|state| batch.push(&self.game, state));
            if let Some(kernel) = self.kernel() {
                batch.evaluate(&mut kernel.evaluator());
            } else if let Some(network) = self.external_network() {
                network.evaluate(&mut batch)?;
            }
            Ok((0..states.len()).map(|index| batch.inference(index).policy(1.0)).collect())
        };
        let chunks: Vec<_> = states.par_chunks(MAX_BATCH).map(policies).collect::<Result<_>>()?;
        Ok(Some(chunks.concat()))
    }

    pub fn saw_exact_labels(&self) -> bool {
        matches!(&self.kind, Kind::Model(model, _) if model.0.saw_exact_labels())
    }

    /// What decides its moves, beyond its name.
    pub fn terms(&self) -> PlayerTerms {
        let Limits { simulations, depth, time, .. } = self.limits;
        let efforts = [
            ("simulations", simulations.map(f64::from)),
            ("depth", depth.map(f64::from)),
            ("tables", self.endings.as_ref().map(|endings| endings.stones.into())),
            ("seconds", time.map(|time| time.as_secs_f64())),
        ];
        let mut search = BTreeMap::new();
        for (name, effort) in efforts {
            if let Some(effort) = effort {
                search.insert(name.to_owned(), effort);
            }
        }
        let Some(config) = self.play_config() else {
            return PlayerTerms { checksum: None, search };
        };
        for (name, value) in config.values() {
            if time.is_some() || name != "threads" {
                // Through the text, which has 1.2 where a direct conversion has 1.2000000477.
                let value = value.to_string().parse().expect("a number reads back");
                search.insert(name.to_owned(), value);
            }
        }
        let Kind::Model(model, _) = &self.kind else {
            return PlayerTerms { checksum: None, search };
        };
        PlayerTerms { checksum: Some(model.0.checksum()), search }
    }

    /// Whether it should be asked about many positions at once, since each call of it is costly.
    pub fn wants_batches(&self) -> bool {
        let is_counted = self.limits.simulations.is_some() && self.limits.nodes.is_none();
        match self.kind {
            Kind::Function(_) => true,
            Kind::Network(..) => is_counted && self.is_deterministic() && self.endings.is_none(),
            _ => false,
        }
    }

    /// Its choices in all these unfinished positions, if it [wants batches](Self::wants_batches).
    pub fn choices_at_once(
        &self,
        positions: impl Iterator<Item = Position<G>>,
        stops: &Limits,
    ) -> Result<Option<Vec<Choice>>> {
        match (&self.kind, self.limits.simulations) {
            (Kind::Function(function), _) => {
                Ok(Some(function.moves(positions)?.into_iter().map(Choice::plain).collect()))
            }
            (Kind::Network(network, config), Some(simulations)) if self.wants_batches() => {
                network.choose_all(positions.collect(), *config, simulations, stops).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Whether it is a model that has been given variety.
    pub fn is_level(&self) -> bool {
        self.play_config().is_some_and(|config| config.is_random())
    }

    /// Whether it throws dice.
    pub fn is_random(&self) -> bool {
        matches!(self.kind, Kind::Random | Kind::Rollouts) || self.is_level()
    }

    /// Whether it is `random`, which picks every legal move alike.
    pub fn is_uniform(&self) -> bool {
        matches!(self.kind, Kind::Random)
    }

    /// The time that it has for each move, if it plays against a clock.
    pub fn move_time(&self) -> Option<Duration> {
        self.limits.time
    }

    pub fn is_perfect(&self) -> bool {
        matches!(self.kind, Kind::Perfect(_))
    }

    pub fn is_engine(&self) -> bool {
        matches!(self.kind, Kind::Engine(_))
    }

    /// Whether it runs code that a worker does not have.
    pub fn is_local(&self) -> bool {
        matches!(self.kind, Kind::Network(..) | Kind::Engine(_) | Kind::Function(_))
    }

    pub fn is_network_alone(&self) -> bool {
        self.play_config().is_some() && self.limits.simulations == Some(0) && self.endings.is_none()
    }

    /// Whether a position and its history always get the same move.
    pub fn is_deterministic(&self) -> bool {
        !self.is_random() && !self.is_engine() && self.limits.time.is_none()
    }
}

/// What decides a player's moves.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlayerTerms {
    /// That of its model, as the model's file has it.
    pub checksum: Option<String>,
    /// Its limits and the settings of its search, by name.
    pub search: BTreeMap<String, f64>,
}

/// A player as plain data, which can be sent to another machine. None names a file or a command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PlayerConfig {
    Random,
    Minimax(Limits),
    AlphaBeta(Limits),
    Rollouts(Limits),
    Perfect,
    Model(Box<Model>, Strength),
}

impl PlayerConfig {
    pub fn player<G: Game>(self, solver: &Solver<G>) -> Result<Player<G>> {
        let game = solver.game();
        Ok(match self {
            Self::Random => Player::random(game),
            Self::Minimax(limits) => Player::minimax(game, limits),
            Self::AlphaBeta(limits) => Player::alpha_beta(game, limits),
            Self::Rollouts(limits) => Player::rollouts(game, limits),
            Self::Perfect => Player::perfect(solver),
            Self::Model(model, strength) => Player::model_with(solver, &model, strength)?,
        })
    }
}

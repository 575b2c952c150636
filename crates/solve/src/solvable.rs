//! The oracle that suits each game.
//!
//! This is a trait of its own, and no method of `Game`, so that the learner cannot name an oracle.

use std::any::Any;
use std::sync::Arc;

use cairn_core::{Budget, Game, Move, Position, Stream};
use cairn_games::{AnyGame, AnyState, Chisolo, Kalah, Mancala, Nim, Octal};

use crate::config::SolverConfig;
use crate::general::SearchOracle;
use crate::heaps::{NimOracle, OctalOracle};
use crate::kalah::kalah_oracle;
use crate::oracle::{Bounds, Oracle, Question};
use crate::tables::TableOracle;

trait Solvable: Game {
    fn oracle(&self, config: &SolverConfig) -> Arc<dyn Oracle<Self>> {
        general_search(self, config)
    }
}

fn general_search<G: Game>(game: &G, config: &SolverConfig) -> Arc<dyn Oracle<G>> {
    Arc::new(SearchOracle::new(game.clone(), config.memory_bytes))
}

/// The game's own oracle if it is one of Cairn's, and else the general search.
pub fn best_oracle<G: Game>(game: &G, config: &SolverConfig) -> Arc<dyn Oracle<G>> {
    // Rust cannot ask whether `G` is `Solvable`, only whether it is a given type.
    fn own<G: Game, Known: Solvable>(
        game: &G,
        config: &SolverConfig,
    ) -> Option<Arc<dyn Oracle<G>>> {
        let oracle = (game as &dyn Any).downcast_ref::<Known>()?.oracle(config);
        (&oracle as &dyn Any).downcast_ref().cloned()
    }
    let known =
        [own::<G, AnyGame>, own::<G, Nim>, own::<G, Octal>, own::<G, Kalah>, own::<G, Mancala>];
    known.iter().find_map(|own| own(game, config)).unwrap_or_else(|| general_search(game, config))
}

impl Solvable for Nim {
    fn oracle(&self, config: &SolverConfig) -> Arc<dyn Oracle<Self>> {
        Arc::new(NimOracle::new(self.clone(), config.memory_bytes))
    }
}

impl Solvable for Octal {
    fn oracle(&self, config: &SolverConfig) -> Arc<dyn Oracle<Self>> {
        Arc::new(OctalOracle::new(self.clone(), config.memory_bytes))
    }
}

impl Solvable for Kalah {
    fn oracle(&self, config: &SolverConfig) -> Arc<dyn Oracle<Self>> {
        kalah_oracle(self, config)
    }
}

impl Solvable for Mancala {
    fn oracle(&self, config: &SolverConfig) -> Arc<dyn Oracle<Self>> {
        match TableOracle::new(*self, config) {
            Some(oracle) => Arc::new(oracle),
            None => general_search(self, config),
        }
    }
}

impl Solvable for Chisolo {}

impl Solvable for AnyGame {
    fn oracle(&self, config: &SolverConfig) -> Arc<dyn Oracle<Self>> {
        match self {
            Self::Nim(game) => Arc::new(AnyOracle::new(game, config)),
            Self::Octal(game) => Arc::new(AnyOracle::new(game, config)),
            Self::Kalah(game) => Arc::new(AnyOracle::new(game, config)),
            Self::Mancala(game) => Arc::new(AnyOracle::new(game, config)),
            Self::Chisolo(game) => Arc::new(AnyOracle::new(game, config)),
        }
    }
}

/// The oracle of the game within an `AnyGame`. Its search keeps that game's small states.
struct AnyOracle<G: Game> {
    game: G,
    oracle: Arc<dyn Oracle<G>>,
}

impl<G: Solvable> AnyOracle<G>
where
    AnyState: AsRef<G::State>,
{
    fn new(game: &G, config: &SolverConfig) -> Self {
        Self { game: game.clone(), oracle: game.oracle(config) }
    }

    fn within(&self, position: &Position<AnyGame>) -> Position<G> {
        position.convert(self.game.clone(), |state| *state.as_ref())
    }
}

#[deny(clippy::missing_trait_methods, reason = "a default would hide the oracle's own method")]
impl<G: Solvable> Oracle<AnyGame> for AnyOracle<G>
where
    AnyState: AsRef<G::State> + From<G::State>,
{
    fn bounds(
        &self,
        position: &Position<AnyGame>,
        question: Question,
        budget: &mut Budget,
    ) -> Bounds {
        self.oracle.bounds(&self.within(position), question, budget)
    }

    fn reach(&self) -> u32 {
        self.oracle.reach()
    }

    fn table_stones(&self) -> Option<u32> {
        self.oracle.table_stones()
    }

    fn player_stones(&self) -> Option<u32> {
        self.oracle.player_stones()
    }

    fn prepare(&self, state: &AnyState, budget: &Budget) -> bool {
        self.oracle.prepare(state.as_ref(), budget)
    }

    fn table_group(&self, state: &AnyState) -> u32 {
        self.oracle.table_group(state.as_ref())
    }

    fn knows_margins(&self) -> bool {
        self.oracle.knows_margins()
    }

    fn is_dependable(&self) -> bool {
        self.oracle.is_dependable()
    }

    fn usual_nodes(&self) -> Option<u64> {
        self.oracle.usual_nodes()
    }

    fn best_move(
        &self,
        position: &mut Position<AnyGame>,
        budget: &mut Budget,
    ) -> Option<(Move, i32)> {
        self.oracle.best_move(&mut self.within(position), budget)
    }

    fn surest_move(
        &self,
        position: &mut Position<AnyGame>,
        budget: &mut Budget,
    ) -> Option<(Move, Bounds)> {
        self.oracle.surest_move(&mut self.within(position), budget)
    }

    fn all_positions(&self, limit: usize) -> Option<Vec<AnyState>> {
        Some(self.oracle.all_positions(limit)?.into_iter().map(AnyState::from).collect())
    }

    fn any_position(&self, random: &mut Stream) -> Option<AnyState> {
        self.oracle.any_position(random).map(AnyState::from)
    }

    fn grundy(&self, state: &AnyState) -> Option<u32> {
        self.oracle.grundy(state.as_ref())
    }

    fn explain(&self, state: &AnyState) -> Option<String> {
        self.oracle.explain(state.as_ref())
    }
}

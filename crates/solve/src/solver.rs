//! The best oracle for a game, behind one type.

use std::sync::Arc;
use std::time::Duration;

use cairn_core::{Game, Limits, Position, Result, on_pool};

use crate::config::SolverConfig;
use crate::oracle::{Oracle, OracleExt, Question};
use crate::solution::{ExactValue, MoveValue, Solution};
use crate::solvable::best_oracle;

const USUAL_TIME: Duration = Duration::from_secs(3600);

/// Finds exact values under perfect play. It proves what it can, and never guesses.
///
/// The heap games and most sowing games have solvers of their own, and any other game gets a general
/// search. Clones share their tables, so one question speeds up the next.
#[derive(Clone)]
pub struct Solver<G: Game> {
    game: G,
    oracle: Arc<dyn Oracle<G>>,
    is_users_oracle: bool,
    config: SolverConfig,
}

impl<G: Game> Solver<G> {
    /// A solver with the default [`SolverConfig`].
    pub fn new(game: &G) -> Self {
        Self::with_config(game, SolverConfig::default())
    }

    /// A solver with other memory, a cache or a progress display.
    pub fn with_config(game: &G, config: SolverConfig) -> Self {
        Self {
            game: game.clone(),
            oracle: best_oracle(game, &config),
            is_users_oracle: false,
            config,
        }
    }

    /// Answers by `oracle`, for a game of your own whose theory is known.
    pub fn with_oracle(self, oracle: Arc<dyn Oracle<G>>) -> Self {
        Self { oracle, is_users_oracle: true, ..self }
    }

    /// A solver of the same game with tables of its own, and this much memory for them.
    pub fn with_memory(&self, memory_bytes: u64) -> Self {
        if self.is_users_oracle {
            let config = SolverConfig { memory_bytes, ..self.config.clone() };
            return Self { config, ..self.clone() };
        }
        Self::with_config(&self.game, SolverConfig { memory_bytes, ..self.config.clone() })
    }

    /// The game that it solves.
    pub fn game(&self) -> &G {
        &self.game
    }

    #[doc(hidden)]
    pub fn oracle(&self) -> &dyn Oracle<G> {
        self.oracle.as_ref()
    }

    #[doc(hidden)]
    pub fn config(&self) -> &SolverConfig {
        &self.config
    }

    /// The value of a position, and a best line. With no limit on time it gives up after an hour,
    /// or after the nodes beyond which more would seldom help in this game.
    pub fn solve(&self, position: &Position<G>, limits: &Limits) -> Result<Solution> {
        on_pool(|| self.solution(position, limits, false))
    }

    /// As [`solve`](Self::solve), with the value of every legal move too.
    pub fn solve_moves(&self, position: &Position<G>, limits: &Limits) -> Result<Solution> {
        on_pool(|| self.solution(position, limits, true))
    }

    fn solution(&self, root: &Position<G>, limits: &Limits, with_moves: bool) -> Result<Solution> {
        root.check_game(&self.game)?;
        let mut budget = limits.or_usual(USUAL_TIME, self.oracle.usual_nodes()).start();
        let mut position = root.clone();
        let bounds = self.oracle.solve(root, Question::Margin, &mut budget);

        let is_open = with_moves && root.ending().is_none();
        let legal = if is_open { root.legal_moves() } else { Vec::new() };
        let share = budget.limit() / legal.len().max(1) as u64;
        let mut moves = Vec::new();
        let mut extra_nodes = 0;
        for mv in legal {
            // A margin that eludes the search leaves nothing of the budget, yet moves may have
            // results.
            let mut own = budget.share(share);
            let budget = if bounds.margin().is_some() { &mut budget } else { &mut own };
            let after = self.oracle.after(&mut position, mv, Question::Margin, budget);
            extra_nodes += own.spent();
            let name = self.game.format_move(root.state(), mv);
            moves.push(MoveValue { name, value: ExactValue::new(&self.game, after) });
        }

        self.oracle.play_best_line(&mut position, &mut budget);
        Ok(Solution {
            game: self.game.id(),
            position: root.to_string(),
            value: ExactValue::new(&self.game, bounds),
            grundy: self.oracle.grundy(root.state()),
            line: root.name_line(&position.played()[root.plies()..]),
            moves: with_moves.then_some(moves),
            nodes: budget.spent() + extra_nodes,
        })
    }
}

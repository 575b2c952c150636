//! A player that has been given the endgame tables.

use cairn_core::{Error, Game, Limits, Outcome, Position, Result, Stream, require};
use cairn_search::{Agent, Candidate, Choice};
use cairn_solve::{Bounds, GLANCE_NODES, OracleExt, Solver, proved_choice};

use crate::strength::Tables;

/// The endings that a player looks up.
#[derive(Clone)]
pub struct Endings<G: Game> {
    solver: Solver<G>,
    /// The most stones in play.
    pub stones: u32,
}

impl<G: Game> Endings<G> {
    pub fn new(solver: &Solver<G>, tables: Tables) -> Result<Option<Self>> {
        let stones = match tables {
            Tables::Off => return Ok(None),
            Tables::On => None,
            Tables::UpTo(stones) => Some(stones),
        };
        let Some(usual) = solver.oracle().player_stones() else {
            let id = solver.game().id();
            return Err(Error::input(format!("{id} has no endgame tables for a player to use")));
        };
        Ok(Some(Self { solver: solver.clone(), stones: stones.unwrap_or(usual) }))
    }

    /// The move of the tables, if they win or if `own` would give something away.
    fn correct(&self, position: &Position<G>, own: Choice, limits: &Limits) -> Result<Choice> {
        let (game, oracle) = (self.solver.game(), self.solver.oracle());
        if game.stones_in_play(position.state()) > self.stones {
            return Ok(own);
        }
        // No clock applies, so that the move does not depend on which tables the cache has.
        let (mut position, mut budget) = (position.clone(), limits.stops().start());
        let Some((mv, bounds)) = oracle.surest_move(&mut position, &mut budget) else {
            // Tables without tuzdyks are several times larger, and games seldom need them.
            let is_usual = oracle.player_stones() >= Some(self.stones);
            require!(
                is_usual || limits.is_stopped() || oracle.prepare(position.state(), &budget),
                Unsolved: "the tables for {position} do not fit; raise --memory or lower `tables`"
            );
            return Ok(own);
        };
        // Only the tables' own move is sure to get on with a win. Elsewhere the player's may set
        // the opponent more problems.
        if bounds.lower <= 0 {
            let nodes = if oracle.knows_margins() { u64::MAX } else { GLANCE_NODES };
            let mut results = |mv| -> [Outcome; 2] {
                let Bounds { lower, upper } =
                    oracle.result_after(&mut position, mv, nodes, &budget);
                [lower, upper].map(Outcome::of_margin)
            };
            if own.mv == mv || results(own.mv) >= results(mv) {
                return Ok(own);
            }
        }
        Ok(match bounds.outcome() {
            Some(_) => Choice { steps: own.steps, ..proved_choice(game, mv, bounds) },
            None => Choice { mv, line: vec![mv], ..own },
        })
    }
}

pub struct WithTables<'a, G: Game>(pub Box<dyn Agent<G> + 'a>, pub &'a Endings<G>);

impl<G: Game> Agent<G> for WithTables<'_, G> {
    fn choose(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<Choice> {
        self.1.correct(position, self.0.choose(position, random, limits)?, limits)
    }

    fn new_game(&mut self) {
        self.0.new_game();
    }

    fn candidates(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<(Choice, Vec<Candidate>)> {
        let (own, candidates) = self.0.candidates(position, random, limits)?;
        Ok((self.1.correct(position, own, limits)?, candidates))
    }

    fn options(&self) -> Vec<(&'static str, f32)> {
        self.0.options()
    }

    fn set_option(&mut self, name: &str, value: &str) -> Result<()> {
        self.0.set_option(name, value)
    }
}

//! The moves that a proof tries. A model chooses them, and exact search takes over wherever it can
//! settle a position at little cost.

use cairn_core::{Game, Limits, Move, Position, Purpose, Result, Stream};
use cairn_net::Kernel;
use cairn_search::{Agent, Candidate, Choice, MctsAgent, PlayConfig, Unbatched, push_children};
use cairn_walk::{Advice, Adviser, Goal};
use rayon::prelude::*;

use crate::oracle::{Oracle, OracleExt};

/// The nodes that exact search gets at the root, and everywhere if there is no model to go on with.
const FIRST_NODES: u64 = 4_000_000;
/// They halve with each ply, down to this.
const LEAST_NODES: u64 = 2000;
/// The simulations for the first move, which halve every other ply down to the least.
const FIRST_SIMULATIONS: u32 = 65_536;
const LEAST_SIMULATIONS: u32 = 32;
/// The model searches again with four times the simulations, up to this, while it is not sure.
const MOST_SIMULATIONS: u32 = 8192;
/// The value from which the model counts as sure.
const SURE: f32 = 0.9;
/// What a banked stone adds to a safe move's margin.
const HASTE: f32 = 0.3;

pub struct Guide<'a, G: Game> {
    pub oracle: &'a dyn Oracle<G>,
    pub kernel: Option<&'a Kernel>,
    pub goal: Goal,
    pub root_plies: usize,
}

impl<G: Game> Adviser<G> for Guide<'_, G> {
    fn advise(&mut self, positions: &[Position<G>], stops: &Limits) -> Result<Vec<Option<Advice>>> {
        positions.par_iter().with_max_len(1).map(|position| self.advice(position, stops)).collect()
    }

    fn batch(&self) -> usize {
        256
    }

    fn books_every_move(&self) -> bool {
        true
    }
}

impl<G: Game> Guide<'_, G> {
    fn advice(&self, position: &Position<G>, stops: &Limits) -> Result<Option<Advice>> {
        let depth = (position.plies() - self.root_plies) as u32;
        let is_ours = position.mover() == self.goal.seat;
        if is_ours && !stops.is_stopped() {
            let nodes = match self.kernel {
                Some(_) => FIRST_NODES.unbounded_shr(depth).max(LEAST_NODES),
                None => FIRST_NODES,
            };
            let budget = &mut Limits::nodes(nodes).and(stops).start();
            if let Some(holds) = self.oracle.reaches(position, self.goal, budget) {
                return Ok(Some(Advice::Settled(holds)));
            }
        }
        if stops.is_stopped() {
            return Ok(None);
        }
        let Some(kernel) = self.kernel else {
            let mut children = Vec::new();
            push_children(position, None, &mut Vec::new(), &mut children);
            let moves = children.into_iter().map(|(_, mv)| mv).collect();
            return Ok(Some(Advice::Try { moves, is_sure: false }));
        };
        let first = if is_ours { FIRST_SIMULATIONS.unbounded_shr(depth / 2) } else { 0 };
        self.search(kernel, position, first.max(LEAST_SIMULATIONS)).map(Some)
    }

    fn search(&self, kernel: &Kernel, position: &Position<G>, least: u32) -> Result<Advice> {
        let game = position.game();
        // A wide margin makes a small proof.
        let config = PlayConfig { margin_weight: 2.0, ..PlayConfig::MODEL };
        let evaluator = Unbatched::new(game, kernel.evaluator());
        let mut agent = MctsAgent::new(game, evaluator, config, Limits::NONE);
        let random = &mut Stream::new(0, Purpose::Players, &[]);
        let mut simulations = least;
        loop {
            let limits = Limits::simulations(simulations);
            let (best, moves) = agent.candidates(position, random, &limits)?;
            if best.value.abs() >= SURE || simulations >= MOST_SIMULATIONS || moves.len() == 1 {
                let is_sure = self.goal.seat.sees(position.mover(), best.value) >= SURE;
                let moves = ranking(position, &best, moves, simulations);
                return Ok(Advice::Try { moves, is_sure });
            }
            simulations *= 4;
        }
    }
}

/// Among moves that look as safe as the best, those that bank stones end the game soonest.
fn ranking<G: Game>(
    position: &Position<G>,
    best: &Choice,
    mut moves: Vec<Candidate>,
    simulations: u32,
) -> Vec<Move> {
    let game = position.game();
    let merit = |Candidate { choice, prior, visits }: &Candidate| -> (bool, f32) {
        let is_as_safe = best.value >= SURE
            && choice.value >= best.value - (1.0 - best.value) - 0.01
            && *visits >= Some(simulations / 16);
        if choice.mv != best.mv && !is_as_safe {
            return (false, visits.unwrap_or(0) as f32 + prior.unwrap_or(0.0));
        }
        let next = game.play(position.state(), choice.mv);
        let banked = game.score(&next).map_or(0, |score| score[position.mover().index()]);
        (true, choice.margin.unwrap_or(0.0) + HASTE * f32::from(banked))
    };
    moves.sort_by(|a, b| {
        let [a, b] = [merit(a), merit(b)];
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    moves.into_iter().map(|candidate| candidate.choice.mv).collect()
}

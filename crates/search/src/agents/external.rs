//! Tree search with an [`ExternalNetwork`], which should be asked about many positions at once.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use cairn_core::{Error, Game, Limits, Move, Position, Result, Stop, Stream, argmax, require};

use super::agent::{Agent, Candidate, Choice};
use super::leaves::LeafEvaluator;
use super::mcts::{MctsAgent, searched};
use crate::evaluator::{Batch, Estimate, Inference};
use crate::external::ExternalNetwork;
use crate::mcts::Mcts;
use crate::play_config::PlayConfig;

/// A search visits too few of more children than this to repay evaluating them all.
const MOST_CHILDREN: usize = 32;
/// The moves of the positions whose inferences a lone search keeps.
const MOST_KEPT: usize = 1 << 20;

impl ExternalNetwork {
    /// What an [`MctsAgent`] that throws no dice would choose in each unfinished position. The
    /// searches advance together, with a leaf from each in every batch.
    pub fn choose_all<G: Game>(
        &self,
        positions: Vec<Position<G>>,
        config: PlayConfig,
        simulations: u32,
        stops: &Limits,
    ) -> Result<Vec<Choice>> {
        let Some(game) = positions.first().map(|first| first.game().clone()) else {
            return Ok(Vec::new());
        };
        let mut choices = vec![Choice::plain(Move::new(0)); positions.len()];
        let mut waiting = positions.into_iter().enumerate();
        let (mut batch, mut searches) = (Batch::new(&game), Vec::new());
        loop {
            let room = self.searches_at_once(simulations) - searches.len();
            for (number, position) in waiting.by_ref().take(room) {
                let mut mcts = Mcts::for_play(&game, config);
                mcts.set_simulations(simulations);
                searches.push((number, position, mcts));
            }
            if searches.is_empty() {
                return Ok(choices);
            }
            require!(!stops.is_stopped(), Stopped: "the search was stopped");
            batch.clear();
            for (_, position, _) in &searches {
                batch.push(&game, position.state());
            }
            self.evaluate(&mut batch)?;
            let mut index = 0;
            searches.retain_mut(|(number, position, mcts)| {
                let leaf = batch.inference(index);
                index += 1;
                if simulations == 0 {
                    let favourite = leaf.moves[argmax(leaf.logits.iter())];
                    choices[*number] = Choice::estimated(&game, favourite, leaf.estimate);
                    return false;
                }
                mcts.expand(position, leaf);
                if mcts.next_leaf(position) {
                    return true;
                }
                let best = mcts.move_to_play();
                choices[*number] = searched(&game, mcts, best.mv, best.estimate);
                false
            });
        }
    }
}

/// One search at a time.
pub struct ExternalAgent<G: Game> {
    agent: MctsAgent<G, Prefetcher<G>>,
    failure: Rc<OnceCell<Error>>,
}

impl<G: Game> ExternalAgent<G> {
    pub fn new(game: &G, network: &ExternalNetwork, config: PlayConfig, limits: Limits) -> Self {
        let (failure, stop) = (Rc::default(), Stop::new());
        let prefetcher = Prefetcher {
            network: network.clone(),
            most_children: if limits.simulations == Some(0) { 0 } else { MOST_CHILDREN },
            batch: Batch::new(game),
            known: HashMap::new(),
            moves: Vec::new(),
            logits: Vec::new(),
            failure: Rc::clone(&failure),
            stop: stop.clone(),
        };
        Self { agent: MctsAgent::new(game, prefetcher, config, limits.until(&stop)), failure }
    }

    fn unless_failed<T>(&self, found: Result<T>) -> Result<T> {
        match self.failure.get() {
            Some(error) => Err(error.clone()),
            None => found,
        }
    }
}

impl<G: Game> Agent<G> for ExternalAgent<G> {
    fn choose(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<Choice> {
        let found = self.agent.choose(position, random, limits);
        self.unless_failed(found)
    }

    fn candidates(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<(Choice, Vec<Candidate>)> {
        let found = self.agent.candidates(position, random, limits);
        self.unless_failed(found)
    }

    fn options(&self) -> Vec<(&'static str, f32)> {
        self.agent.options()
    }

    fn set_option(&mut self, name: &str, value: &str) -> Result<()> {
        self.agent.set_option(name, value)
    }
}

/// Evaluates a leaf together with its children, which saves calls and leaves the search as it is.
struct Prefetcher<G: Game> {
    network: ExternalNetwork,
    most_children: usize,
    batch: Batch,
    /// Each position's part of `moves` and `logits`, and its estimate.
    known: HashMap<G::State, (Range<usize>, Estimate)>,
    moves: Vec<Move>,
    logits: Vec<f32>,
    /// The network's first error, which also stops the search.
    failure: Rc<OnceCell<Error>>,
    stop: Stop,
}

impl<G: Game> Prefetcher<G> {
    fn fetch(&mut self, position: &Position<G>) -> Result<()> {
        require!(self.failure.get().is_none(), "the network has failed");
        if self.moves.len() > MOST_KEPT {
            self.known.clear();
            self.moves.clear();
            self.logits.clear();
        }
        let (game, moves) = (position.game(), position.legal_moves());
        let mut states = vec![*position.state()];
        if moves.len() <= self.most_children {
            let children = moves.iter().map(|&mv| game.play(position.state(), mv));
            states.extend(children.filter(|child| game.ending(child).is_none()));
            states.retain(|state| !self.known.contains_key(state));
        }
        self.batch.clear();
        for state in &states {
            self.batch.push(game, state);
        }
        self.network.evaluate(&mut self.batch)?;
        for (index, state) in states.into_iter().enumerate() {
            let Inference { moves, logits, estimate } = self.batch.inference(index);
            let start = self.moves.len();
            self.moves.extend_from_slice(moves);
            self.logits.extend_from_slice(logits);
            self.known.insert(state, (start..self.moves.len(), estimate));
        }
        Ok(())
    }
}

impl<G: Game> LeafEvaluator<G> for Prefetcher<G> {
    const HAS_POLICY: bool = true;

    fn evaluate_leaf(&mut self, position: &mut Position<G>, _: &mut Stream) -> Inference<'_> {
        if !self.known.contains_key(position.state())
            && let Err(error) = self.fetch(position)
        {
            self.failure.get_or_init(|| error);
            self.stop.raise();
            // Any answer lets the search reach its next look at the stop.
            self.known.clear();
            self.moves = position.legal_moves();
            self.logits = vec![0.0; self.moves.len()];
            self.known.insert(*position.state(), (0..self.moves.len(), Estimate::default()));
        }
        let (span, estimate) = self.known[position.state()].clone();
        Inference { moves: &self.moves[span.clone()], logits: &self.logits[span], estimate }
    }
}

//! One thread's search for a win. The guide chooses what to try, and exact search takes over
//! wherever it can settle a position at little cost.

use cairn_core::{Exhausted, Game, Limits, Meter, Move, Position, Purpose, Stream};
use cairn_net::KernelEvaluator;
use cairn_search::{Agent, Candidate, MctsAgent, PlayConfig, Unbatched, push_children};

use super::certificate::MAX_PLIES;
use super::strategy::{Finding, Strategy};
use crate::guide::Guide;
use crate::oracle::{Oracle, Question};

/// The nodes that exact search gets in a position before the guide is asked for a move.
const GUIDED_NODES: u64 = 2000;
/// The nodes that exact search gets in a position, where there is no guide to go on with.
const UNGUIDED_NODES: u64 = 20_000_000;
const SIMULATIONS: u32 = 32;
/// The guide searches again with four times the simulations, up to this, while it is not sure.
const MOST_SIMULATIONS: u32 = 8192;
/// The value from which the guide counts as sure.
const SURE: f32 = 0.9;
/// What a banked stone adds to a safe move's margin.
const HASTE: f32 = 0.3;

pub struct Searcher<'a, G: Game> {
    oracle: &'a dyn Oracle<G>,
    strategy: &'a Strategy<G>,
    guide: Option<MctsAgent<G, Unbatched<KernelEvaluator<'a>>>>,
    meter: Meter,
}

impl<'a, G: Game> Searcher<'a, G> {
    pub fn new(
        game: &G,
        oracle: &'a dyn Oracle<G>,
        strategy: &'a Strategy<G>,
        guide: Option<&'a Guide>,
        meter: Meter,
    ) -> Self {
        // A wide margin makes a small proof.
        let config = PlayConfig { margin_weight: 2.0, ..PlayConfig::MODEL };
        let agent = |guide: &'a Guide| {
            MctsAgent::new(
                game,
                Unbatched::new(game, guide.kernel().evaluator()),
                config,
                Limits::NONE,
            )
        };
        Self { oracle, strategy, guide: guide.map(agent), meter }
    }

    /// Whether the winner wins, if that is known or exact search can soon tell.
    pub fn glance(&self, position: &Position<G>) -> Option<bool> {
        if let Some(is_won) = self.strategy.is_won(position) {
            return Some(is_won);
        }
        (position.mover() == self.strategy.winner).then_some(())?;
        if let Some(finding) = self.strategy.get(position) {
            return Some(finding != Finding::Lost);
        }
        let nodes = if self.guide.is_some() { GUIDED_NODES } else { UNGUIDED_NODES };
        let question = Question::AtLeast(1);
        let bounds = self.oracle.bounds(position, question, &mut self.meter.share(nodes));
        question.is_settled_by(bounds).then_some(bounds.lower >= 1)
    }

    /// The legal moves, the most promising first, and whether the guide is sure that the mover wins.
    pub fn ranking(&mut self, position: &Position<G>, mut simulations: u32) -> (Vec<Move>, bool) {
        let game = position.game();
        let mut random = Stream::new(0, Purpose::Players, &[]);
        while let Some(Ok((best, mut moves))) = self
            .guide
            .as_mut()
            .map(|guide| guide.candidates(position, &mut random, &Limits::simulations(simulations)))
        {
            let is_sure = best.value >= SURE;
            if best.value.abs() < SURE
                && (1..MOST_SIMULATIONS).contains(&simulations)
                && moves.len() > 1
            {
                simulations *= 4;
                continue;
            }
            // Among moves that look as safe as the best, those that bank stones end the game soonest.
            let merit = |Candidate { choice, prior, visits }: &Candidate| -> (bool, f32) {
                let is_safe = choice.mv == best.mv
                    || (best.value >= SURE
                        && choice.value >= best.value - (1.0 - best.value) - 0.01
                        && *visits >= Some(simulations / 16));
                let next = game.play(position.state(), choice.mv);
                let banked = game.score(&next).map_or(0, |score| score[position.mover().index()]);
                let haste = choice.margin.unwrap_or(0.0) + HASTE * f32::from(banked);
                (
                    is_safe,
                    if is_safe { haste } else { visits.unwrap_or(0) as f32 + prior.unwrap_or(0.0) },
                )
            };
            moves.sort_by(|a, b| {
                merit(b).partial_cmp(&merit(a)).unwrap_or(std::cmp::Ordering::Equal)
            });
            return (moves.into_iter().map(|candidate| candidate.choice.mv).collect(), is_sure);
        }
        let mut children = Vec::new();
        push_children(position, None, &mut Vec::new(), &mut children);
        (children.into_iter().map(|(_, mv, _)| mv).collect(), false)
    }

    /// Whether the winner wins. `is_sure` is what the guide thought at the winner's last move.
    pub fn wins(&mut self, position: &mut Position<G>, is_sure: bool) -> Result<bool, Exhausted> {
        if let Some(is_won) = self.glance(position) {
            return Ok(is_won);
        }
        if self.meter.is_late() || position.plies() >= MAX_PLIES / 2 {
            return Err(Exhausted);
        }
        let is_winners = position.mover() == self.strategy.winner;
        // If every defence will fail, their order does not matter.
        let (moves, is_sure) = match (is_winners, is_sure) {
            (false, true) => (position.legal_moves(), true),
            (false, false) => (self.ranking(position, SIMULATIONS).0, false),
            (true, _) => self.ranking(position, SIMULATIONS),
        };
        for mv in moves {
            position.push(mv);
            let is_won = self.wins(position, is_sure);
            position.pop();
            match (is_winners, is_won?) {
                (true, true) => {
                    self.strategy.add(position, Finding::Won { by: mv, is_saved: false });
                    return Ok(true);
                }
                (false, false) => return Ok(false),
                _ => {}
            }
        }
        if is_winners {
            self.strategy.add(position, Finding::Lost);
        }
        Ok(!is_winners)
    }
}

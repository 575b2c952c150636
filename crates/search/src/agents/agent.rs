//! The [`Agent`] trait, and its simplest case.

use std::iter;
use std::time::Duration;

use cairn_core::{Error, Game, GameExt, Limits, Move, Position, Result, Stream, excerpt};

use crate::evaluator::Estimate;

/// A move, with what its player thinks of the position. All of it is for the mover.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub mv: Move,
    /// From -1, a certain loss, to 1. A player with no opinion says 0.
    pub value: f32,
    pub margin: Option<f32>,
    /// The chance of a draw, from players whose value is a probability.
    pub draw: Option<f32>,
    /// Plies or simulations done.
    pub steps: u32,
    /// Whether a budget ended the search before the player's own depth.
    pub cut_short: bool,
    /// The moves expected, `mv` first.
    pub line: Vec<Move>,
    /// How long an outside engine took to answer.
    pub engine_time: Option<Duration>,
}

impl Choice {
    /// A move with no opinion.
    pub fn plain(mv: Move) -> Self {
        Self {
            mv,
            value: 0.0,
            margin: None,
            draw: None,
            steps: 0,
            cut_short: false,
            line: vec![mv],
            engine_time: None,
        }
    }

    /// Itself, or a random move a `share` of the time.
    pub(crate) fn or_blunder<G: Game>(
        self,
        share: f32,
        position: &Position<G>,
        random: &mut Stream,
    ) -> Self {
        if share == 0.0 || random.unit() >= share {
            return self;
        }
        let mv = random.pick(&position.legal_moves());
        Self { mv, line: vec![mv], ..self }
    }

    /// A move with the chances that it leads to.
    pub fn estimated<G: Game>(game: &G, mv: Move, estimate: Estimate) -> Self {
        let margin = game.keeps_score().then_some(estimate.margin);
        Self { value: estimate.value, margin, draw: Some(estimate.draw), ..Self::plain(mv) }
    }
}

/// What a player thinks of one legal move.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub choice: Choice,
    /// The network's policy, and the simulations that began with it.
    pub prior: Option<f32>,
    pub visits: Option<u32>,
}

/// A player at work. Unless it has a clock, nothing that it keeps between moves affects them.
pub trait Agent<G: Game> {
    /// Picks a move in an unfinished position, within `limits` and the player's own.
    fn choose(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<Choice>;

    /// Says that the next position belongs to another game.
    fn new_game(&mut self) {}

    /// Its move, and its opinion of every legal move in order.
    fn candidates(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<(Choice, Vec<Candidate>)> {
        let best = self.choose(position, random, limits)?;
        let moves = position.legal_moves();
        let candidate = |&mv: &Move| -> Result<Candidate> {
            let choice =
                choose_after(self, position, mv, random, &limits.after_one_of(moves.len()))?;
            Ok(Candidate { choice, prior: None, visits: None })
        };
        Ok((best, moves.iter().map(candidate).collect::<Result<_>>()?))
    }

    /// The settings of its search that can be changed, with their values.
    fn options(&self) -> Vec<(&'static str, f32)> {
        Vec::new()
    }

    fn set_option(&mut self, name: &str, _value: &str) -> Result<()> {
        Err(Error::input(format!("this player has no option `{}`", excerpt(name))))
    }
}

/// `mv`, with the agent's opinion of the position after it.
pub fn choose_after<G: Game>(
    agent: &mut (impl Agent<G> + ?Sized),
    position: &Position<G>,
    mv: Move,
    random: &mut Stream,
    limits: &Limits,
) -> Result<Choice> {
    let mover = position.mover();
    let mut next = position.clone();
    next.push(mv);
    if let Some(ending) = next.ending() {
        return Ok(Choice::estimated(position.game(), mv, Estimate::exact(&ending, mover)));
    }
    let reply = agent.choose(&next, random, limits)?;
    Ok(Choice {
        mv,
        value: mover.sees(next.mover(), reply.value),
        margin: reply.margin.map(|margin| mover.sees(next.mover(), margin)),
        steps: reply.steps + 1,
        line: iter::once(mv).chain(reply.line).collect(),
        ..reply
    })
}

pub struct RandomAgent;

impl<G: Game> Agent<G> for RandomAgent {
    fn choose(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        _: &Limits,
    ) -> Result<Choice> {
        Ok(Choice::plain(random.pick(&position.legal_moves())))
    }
}

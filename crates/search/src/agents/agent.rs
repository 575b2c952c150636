//! The [`Agent`] trait, and its simplest case.

use cairn_core::{Game, Limits, Move, Position, Result, Stream};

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
        }
    }
}

/// A player at work on one thread. Nothing that it keeps between moves affects them.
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

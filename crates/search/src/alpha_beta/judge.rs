//! What alpha-beta is told of a position: its worth, and what each move costs to look into.

use cairn_core::{Ending, Game, GameExt, Move, Seat};

use super::search::PLY;
use crate::evaluator::{Batch, Estimate, Evaluator};
use crate::play_config::PlayConfig;

/// Later moves have no cost of their own.
const PRICED_MOVES: usize = 16;

#[derive(Clone, Copy)]
pub struct Opinion {
    /// For the mover.
    pub score: i16,
    /// Four bits for each legal move.
    pub costs: u64,
}

impl Opinion {
    fn new(score: i16, costs: impl Iterator<Item = i32>) -> Self {
        let costs = (0..PRICED_MOVES)
            .zip(costs)
            .map(|(place, cost)| (cost.clamp(1, 15) as u64) << (4 * place));
        Self { score, costs: costs.sum() }
    }

    /// The depth that the legal move at `place` takes, at least 1.
    #[inline]
    pub fn cost(self, place: usize) -> i32 {
        if place < PRICED_MOVES { ((self.costs >> (4 * place) & 15) as i32).max(1) } else { PLY }
    }
}

pub trait Judge<G: Game> {
    /// Of an unfinished position.
    fn opinion(&mut self, state: &G::State) -> Opinion;

    /// The score alone, if that is cheaper than a look at the table.
    fn quick_score(&self, state: &G::State) -> Option<i16>;

    fn ending_score(&self, ending: &Ending, seat: Seat) -> i16;
}

/// Counts stones: those banked, and a quarter of those that would be if the game ended here.
pub struct Material<'a, G> {
    game: &'a G,
    moves: Vec<Move>,
}

impl<'a, G: Game> Material<'a, G> {
    /// The score of one stone, and of a win.
    pub const STONE: i32 = 4;
    pub const WIN: i32 = 20_000;

    pub fn new(game: &'a G) -> Self {
        Self { game, moves: Vec::new() }
    }

    fn score(&self, state: &G::State) -> i16 {
        let gathered = match self.game.score(state) {
            Some(_) => {
                self.game.adjudicate(state).margin(self.game.mover(state)) - self.game.lead(state)
            }
            None => 0,
        };
        (Self::STONE.saturating_mul(self.game.advantage(state)).saturating_add(gathered))
            .clamp(-Self::WIN / 2, Self::WIN / 2) as i16
    }
}

impl<G: Game> Judge<G> for Material<'_, G> {
    /// Extra turns and captures are looked into further than quiet moves.
    fn opinion(&mut self, state: &G::State) -> Opinion {
        let game = self.game;
        let mover = game.mover(state);
        self.moves.clear();
        game.legal_moves(state, &mut self.moves);
        let cost = |&mv: &Move| -> i32 {
            let next = game.play(state, mv);
            let gain = mover
                .sees(game.mover(&next), game.advantage(&next))
                .saturating_sub(game.advantage(state));
            match gain {
                _ if game.mover(&next) == mover || self.moves.len() == 1 => 1,
                4.. => PLY - 2,
                2.. => PLY - 1,
                _ => PLY,
            }
        };
        Opinion::new(self.score(state), self.moves.iter().map(cost))
    }

    fn quick_score(&self, state: &G::State) -> Option<i16> {
        Some(self.score(state))
    }

    fn ending_score(&self, ending: &Ending, seat: Seat) -> i16 {
        (Self::WIN * ending.outcome(seat).sign()
            + (Self::STONE * ending.margin(seat)).clamp(-Self::WIN / 2, Self::WIN / 2))
            as i16
    }
}

/// Scores as tree search does. A move costs more the less likely the policy finds it, which is
/// realisation probability search (Tsuruoka, Yokoyama and Chikayama, 2002).
pub struct NetworkJudge<'a, G, E> {
    game: &'a G,
    evaluator: E,
    batch: Batch,
    config: PlayConfig,
    stone_value: f32,
}

impl<'a, G: Game, E: Evaluator> NetworkJudge<'a, G, E> {
    /// The score of a certain win by no margin.
    const WIN: f32 = 2048.0;

    pub fn new(game: &'a G, evaluator: E, config: PlayConfig) -> Self {
        let stone_value = config.stone_value(game.stones_in_play(&game.start()));
        Self { game, evaluator, batch: Batch::new(game), config, stone_value }
    }

    fn evaluate(&mut self, state: &G::State) {
        self.batch.clear();
        self.batch.push(self.game, state);
        self.batch.evaluate(&mut self.evaluator);
    }

    pub fn estimate(&mut self, state: &G::State) -> Estimate {
        self.evaluate(state);
        self.batch.inference(0).estimate
    }

    fn score(&self, estimate: Estimate) -> i16 {
        (Self::WIN * (estimate.value + self.stone_value * estimate.margin))
            .clamp(-30_000.0, 30_000.0) as i16
    }
}

impl<G: Game, E: Evaluator> Judge<G> for NetworkJudge<'_, G, E> {
    fn opinion(&mut self, state: &G::State) -> Opinion {
        self.evaluate(state);
        let inference = self.batch.inference(0);
        let greatest = inference.logits.iter().copied().fold(f32::MIN, f32::max);
        let gaps =
            || inference.logits.iter().map(|logit| (greatest - logit) / self.config.softening);
        let spread = gaps().map(|gap| (-gap).exp()).sum::<f32>().ln();
        let cost = |gap: f32| {
            (4.0 * self.config.greed + self.config.cpuct * (gap + spread)).round() as i32
        };
        Opinion::new(self.score(inference.estimate), gaps().map(cost))
    }

    fn quick_score(&self, _: &G::State) -> Option<i16> {
        None
    }

    fn ending_score(&self, ending: &Ending, seat: Seat) -> i16 {
        self.score(Estimate::exact(ending, seat))
    }
}

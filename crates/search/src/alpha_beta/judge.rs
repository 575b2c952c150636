//! What alpha-beta is told of a position: its worth, and what each move costs to look into.

use cairn_core::{Ending, Game, GameExt, Move, Seat};

/// The depth that an ordinary move costs.
pub const PLY: i32 = 4;
/// Later moves have no cost of their own.
const PRICED_MOVES: usize = 16;

/// The depth that each legal move takes, in four bits.
#[derive(Clone, Copy)]
pub struct Costs(pub u64);

impl Costs {
    fn new(costs: impl Iterator<Item = i32>) -> Self {
        let costs = (0..PRICED_MOVES)
            .zip(costs)
            .map(|(place, cost)| (cost.clamp(1, 15) as u64) << (4 * place));
        Self(costs.sum())
    }

    /// The depth that the legal move at `place` takes, at least 1.
    #[inline]
    pub fn of(self, place: usize) -> i32 {
        if place < PRICED_MOVES { ((self.0 >> (4 * place) & 15) as i32).max(1) } else { PLY }
    }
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

    /// For the mover.
    pub fn score(&self, state: &G::State) -> i16 {
        let gathered = match self.game.score(state) {
            Some(_) => {
                self.game.adjudicate(state).margin(self.game.mover(state)) - self.game.lead(state)
            }
            None => 0,
        };
        (Self::STONE.saturating_mul(self.game.advantage(state)).saturating_add(gathered))
            .clamp(-Self::WIN / 2, Self::WIN / 2) as i16
    }

    /// Extra turns and captures are looked into further than quiet moves.
    pub fn costs(&mut self, state: &G::State) -> Costs {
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
        Costs::new(self.moves.iter().map(cost))
    }

    pub fn ending_score(&self, ending: &Ending, seat: Seat) -> i16 {
        (Self::WIN * ending.outcome(seat).sign()
            + (Self::STONE * ending.margin(seat)).clamp(-Self::WIN / 2, Self::WIN / 2))
            as i16
    }
}

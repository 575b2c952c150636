//! What a seat sets out to reach.

use cairn_core::{Game, GameExt, Outcome, Position, Seat};

/// A final margin that a seat must reach: 1 for a win, and 0 for at least a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    pub seat: Seat,
    pub margin: i32,
}

impl Goal {
    /// A win, or at least a draw.
    pub fn of(seat: Seat, outcome: Outcome) -> Self {
        Self { seat, margin: outcome.sign() }
    }

    /// Whether it is reached, once the game is over or the stones in play cannot change that.
    #[inline]
    pub fn is_reached<G: Game>(self, position: &Position<G>) -> Option<bool> {
        if let Some(ending) = position.ending() {
            return Some(ending.margin(self.seat) >= self.margin);
        }
        let (game, state) = (position.game(), position.state());
        let least = game.least_margin(state, self.seat)?;
        let most = least + 2 * game.stones_in_play(state) as i32;
        if least >= self.margin {
            Some(true)
        } else if most < self.margin {
            Some(false)
        } else {
            None
        }
    }
}

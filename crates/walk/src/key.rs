//! What a position is known by, however it was reached.

use std::fmt;
use std::hash::Hash;

use cairn_core::{DEFAULT_PLY_CAP, Game, Position, fingerprint};
use serde::{Deserialize, Serialize};

use crate::goal::Goal;

/// A [`fingerprint`], as bytes so that a table need not align it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key([u8; 16]);

impl Key {
    pub fn of(value: &impl Hash) -> Self {
        Self(fingerprint(value).to_le_bytes())
    }

    /// The question whether `goal` is reached from `position`, with all of its history that counts.
    #[inline]
    pub fn of_position<G: Game>(position: &Position<G>, goal: Goal) -> Self {
        // The order of the positions that could come round again makes no difference.
        let history = position.recurrable().map(fingerprint).fold(0, u128::wrapping_add);
        let plies = if counts_plies(position.game()) { position.plies() } else { 0 };
        Self(fingerprint(&(position.state(), goal, plies)).wrapping_add(history).to_le_bytes())
    }

    /// Another key for each `tag`.
    pub(crate) fn tagged(mut self, tag: u8) -> Self {
        self.0[0] ^= tag;
        self
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_le_bytes(self.0))
    }
}

/// Whether the game's ply cap is near enough for a board to be another position at another ply.
pub(crate) fn counts_plies<G: Game>(game: &G) -> bool {
    game.ply_cap() < DEFAULT_PLY_CAP
}

/// Whether the same board, reached another way, could have another result.
pub fn depends_on_history<G: Game>(position: &Position<G>) -> bool {
    !position.is_fresh() || counts_plies(position.game())
}

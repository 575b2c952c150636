//! Which form each game's records take.

use std::any::Any;

use cairn_core::{Game, downcast};

use super::dialect::Dialect;
use super::ogn::Ogn;
use super::playok::PlayOk;
use crate::mancala::Mancala;

/// Without a dialect, games are recorded one a line.
pub fn dialect<G: Game>(game: &G) -> Option<&'static dyn Dialect<G>> {
    let dialect: &dyn Dialect<Mancala> = match (game as &dyn Any).downcast_ref::<Mancala>()?.name()
    {
        "oware" => &Ogn { variant: "Oware Abapa" },
        "awari" => &Ogn { variant: "Awari" },
        "wari" => &Ogn { variant: "Wari" },
        "togyzkumalak" | "toguz-ad" => &PlayOk,
        _ => return None,
    };
    downcast(dialect)
}

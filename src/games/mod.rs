//! The games that come with Cairn.

mod awari;
mod board;
mod board_text;
mod catalogue;
mod chisolo;
mod dialect;
mod id;
mod kalah;
mod layer_cache;
mod mancala;
mod nim;
mod pages;
#[cfg(test)]
mod tests;

pub use self::board::Board;
pub(crate) use self::catalogue::{CATALOGUE, Listing};
pub use self::chisolo::{Chisolo, FourRows};
pub(crate) use self::dialect::Dialect;
use self::id::Id;
pub use self::kalah::Kalah;
pub use self::mancala::Mancala;
pub use self::nim::{Heaps, Nim};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::oracle::{Oracle, Resources};
use crate::prover::SearchOracle;

/// A relay that would lift more pits than this in one move is endless.
const MAX_LIFTS: usize = 1000;

/// A game with what commands need beside its rules.
pub(crate) struct Kit<G: Game> {
    pub game: G,
    pub oracle: Box<dyn Oracle<G>>,
    /// Settings that suit the game better than the general defaults, as TOML.
    pub defaults: String,
    /// Without one, games are recorded one a line.
    pub dialect: Option<Box<dyn Dialect<G>>>,
}

impl<G: Game> Kit<G> {
    /// What any game has: the exact search, and the general defaults.
    pub fn searching(game: G, resources: &Resources) -> Self {
        let oracle = Box::new(SearchOracle::new(game.clone(), resources.memory_bytes));
        Self { game, oracle, defaults: String::new(), dialect: None }
    }
}

/// Code that is generic over the game, waiting for an id to become a type.
pub(crate) trait Visitor {
    type Output;

    fn visit<G: Game>(self, kit: Kit<G>) -> Result<Self::Output>;
}

/// The name that an id gives, as the catalogue spells it.
fn listed_name(id: &Id) -> Option<&'static str> {
    CATALOGUE.iter().map(|listing| listing.name).find(|name| id.is(name))
}

pub(crate) fn is_known(id: &str) -> bool {
    listed_name(&Id::split(id)).is_some()
}

/// Turns an id into a game, and hands it to `visitor`.
pub(crate) fn visit<V: Visitor>(id: &str, resources: &Resources, visitor: V) -> Result<V::Output> {
    let parts = Id::split(id);
    match listed_name(&parts) {
        Some("nim") => visitor.visit(id.parse::<Nim>()?.kit()),
        Some("kalah") => visitor.visit(id.parse::<Kalah>()?.kit(resources)),
        Some("chisolo") => visitor.visit(id.parse::<Chisolo>()?.kit(resources)),
        Some(_) => visitor.visit(id.parse::<Mancala>()?.kit(resources)),
        None => {
            let names: Vec<&str> = CATALOGUE.iter().map(|listing| listing.name).collect();
            let error = Error::unknown("game", &parts.name, &names);
            Err(Error::input(format!("{error}. Ids look like kalah:6x4; `cairn games` lists them")))
        }
    }
}

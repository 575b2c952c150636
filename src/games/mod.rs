//! The games that come with Cairn.

mod board;
mod id;
mod kalah;
mod nim;
#[cfg(test)]
mod tests;

pub use self::board::Board;
use self::id::Id;
pub use self::kalah::Kalah;
pub use self::nim::{Heaps, Nim};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::oracle::{Oracle, Resources};

/// A game with what commands need beside its rules.
pub(crate) struct Kit<G: Game> {
    pub game: G,
    pub oracle: Box<dyn Oracle<G>>,
    /// Settings that suit the game better than the general defaults, as TOML.
    pub defaults: String,
}

/// Code that is generic over the game, waiting for an id to become a type.
pub(crate) trait Visitor {
    type Output;

    fn visit<G: Game>(self, kit: &Kit<G>) -> Result<Self::Output>;
}

/// One line of `cairn games`.
#[derive(serde::Serialize)]
pub(crate) struct Listing {
    pub name: &'static str,
    pub example: &'static str,
    pub description: &'static str,
    pub options: &'static [&'static str],
    pub limits: &'static str,
}

pub(crate) const CATALOGUE: &[Listing] = &[
    Listing {
        name: "nim",
        example: "nim:1,3,5,7",
        description: "Take any number of stones from one heap; the last stone wins, or in misere loses",
        options: &["misere"],
        limits: "128 heaps of up to 15, 64 of up to 255, or 32 larger ones; 30,000 stones in all",
    },
    Listing {
        name: "kalah",
        example: "kalah:6x4",
        description: "Pits a side x stones a pit, 6x6 by default; empty-capture banks a stone that faces an empty pit",
        options: &["empty-capture"],
        limits: "16 pits a side; 255 stones in all",
    },
];

/// Turns an id into a game, and hands it to `visitor`.
pub(crate) fn visit<V: Visitor>(id: &str, resources: &Resources, visitor: V) -> Result<V::Output> {
    match Id::split(id).name.as_str() {
        "nim" => visitor.visit(&id.parse::<Nim>()?.kit()),
        "kalah" => visitor.visit(&id.parse::<Kalah>()?.kit(resources)),
        name => {
            let names: Vec<&str> = CATALOGUE.iter().map(|listing| listing.name).collect();
            let error = Error::unknown("game", name, &names);
            Err(Error::input(format!("{error}. Ids look like kalah:6x4; `cairn games` lists them")))
        }
    }
}

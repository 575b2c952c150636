//! The one place where an id becomes a type.

use cairn_core::{Error, ErrorKind, Game, Result, excerpt};

use crate::catalogue::CATALOGUE;
use crate::chisolo::Chisolo;
use crate::id::Id;
use crate::kalah::Kalah;
use crate::mancala::Mancala;
use crate::nim::Nim;
use crate::octal::Octal;

/// What the games are called elsewhere, which spelling alone would take for others.
const OTHER_NAMES: &[(&str, &[&str])] = &[
    (
        "oware",
        &[
            "abapa",
            "oware-abapa",
            "awale",
            "awalé",
            "awele",
            "awélé",
            "aualé",
            "auale",
            "ayo",
            "ayoayo",
            "adji",
            "ouri",
            "ouril",
            "warri",
            "owari",
            "овари",
        ],
    ),
    (
        "togyzkumalak",
        &[
            "toguz-korgool",
            "toguz-korgol",
            "togyz-qumalaq",
            "toguz-kumalak",
            "toguz-kumalaq",
            "togyz",
            "toguz",
            "dokuz-kumalak",
            "тогызкумалак",
            "тоғызқұмалақ",
            "тогуз-коргоол",
            "тогуз-кумалак",
        ],
    ),
    ("kalah", &["mancala", "kalaha", "kalahari", "bantumi", "калах", "манкала"]),
    ("congkak", &["congklak", "sungka", "dakon", "chongka", "tchonka"]),
    ("pallanguzhi", &["pallankuli", "pallanguli", "பல்லாங்குழி"]),
    ("dawson", &["dawsons-chess", "dawson-chess"]),
    ("octal:0.07", &["dawsons-kayles", "dawson-kayles", "linear-cram"]),
    ("octal:0.007", &["treblecross", "james-bond"]),
    ("octal:0.6", &["officers"]),
    ("octal:0.15", &["guiles"]),
    ("octal:0.7777", &["double-kayles"]),
    ("grundy", &["grundys-game"]),
    ("nim", &["marienbad", "subtraction", "ним"]),
];

/// Code that is generic over the game, waiting for an id to become a type.
pub trait Visitor {
    type Output;

    fn visit<G: Game>(self, game: G) -> Result<Self::Output>;
}

/// The name that an id gives, as the catalogue spells it.
fn listed_name(id: &Id) -> Option<&'static str> {
    CATALOGUE.iter().map(|listing| listing.name).find(|name| id.is(name))
}

pub fn is_known(id: &str) -> bool {
    listed_name(&Id::split(id)).is_some()
}

/// Turns an id into a game, and hands it to `visitor`.
pub fn visit<V: Visitor>(id: &str, visitor: V) -> Result<V::Output> {
    let parts = Id::split(id);
    match listed_name(&parts) {
        Some("nim") => visitor.visit(id.parse::<Nim>()?),
        Some("kalah") => visitor.visit(id.parse::<Kalah>()?),
        Some("octal" | "kayles" | "dawson" | "grundy") => visitor.visit(id.parse::<Octal>()?),
        Some("chisolo") => visitor.visit(id.parse::<Chisolo>()?),
        Some(_) => visitor.visit(id.parse::<Mancala>()?),
        None => Err(unknown(&parts)),
    }
}

fn unknown(id: &Id) -> Error {
    let other = OTHER_NAMES.iter().find(|(_, names)| names.iter().any(|name| id.is(name)));
    let name = excerpt(&id.name);
    let message = match other {
        Some((code, _)) if code.starts_with("octal") => {
            format!("unknown game `{name}`; Cairn calls it `{code}`, with heaps as in {code}:9,12")
        }
        Some((own, _)) => format!("unknown game `{name}`; the nearest is `{own}`"),
        None => {
            let names: Vec<&str> = CATALOGUE.iter().map(|listing| listing.name).collect();
            format!("{}. Ids look like kalah:6x4", Error::unknown("game", &id.name, &names))
        }
    };
    Error::new(ErrorKind::UnknownGame, message)
}

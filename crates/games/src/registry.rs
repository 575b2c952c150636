//! From an id to its game.

use std::str::FromStr;

use cairn_core::{Error, ErrorKind, Result, excerpt};

use crate::any_game::AnyGame;
use crate::catalogue::CATALOGUE;
use crate::id::Id;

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

/// The name that an id gives, as the catalogue spells it.
fn listed_name(id: &Id) -> Option<&'static str> {
    CATALOGUE.iter().map(|listing| listing.name).find(|name| id.is(name))
}

pub fn is_known(id: &str) -> bool {
    listed_name(&Id::split(id)).is_some()
}

impl FromStr for AnyGame {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        let parts = Id::split(id);
        Ok(match listed_name(&parts) {
            Some("nim") => Self::Nim(id.parse()?),
            Some("kalah") => Self::Kalah(id.parse()?),
            Some("octal" | "kayles" | "dawson" | "grundy") => Self::Octal(id.parse()?),
            Some("chisolo") => Self::Chisolo(id.parse()?),
            Some(_) => Self::Mancala(id.parse()?),
            None => return Err(unknown(&parts)),
        })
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

//! What the tables must know of a game, beyond playing its moves.

use cairn_games::Mancala;

use super::retrograde::Cycles;

/// What a sowing does with the pit that it is lifted from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Skipped,
    Sown,
    /// A stone stays, unless it is the only one.
    KeepsOne,
}

/// What a store with more than half of the stones does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Majority {
    PlaysOn,
    /// It ends the game, and each player adds their row.
    Gathers,
    /// It ends the game as the stores stand.
    Stands,
}

#[derive(Clone, Copy)]
pub struct Family {
    pub game: Mancala,
    /// Games of one name have the same tables.
    pub name: &'static str,
    pub cycles: Cycles,
    pub origin: Origin,
    pub majority: Majority,
    pub captures_own_row: bool,
    pub has_tuzdyks: bool,
}

impl Family {
    /// `None` for the games that sow in relays, whose moves cannot be taken back so simply.
    pub fn of(game: Mancala) -> Option<Self> {
        let oware = Self {
            game,
            name: game.name(),
            cycles: Cycles::Repeat,
            origin: Origin::Skipped,
            majority: Majority::Gathers,
            captures_own_row: false,
            has_tuzdyks: false,
        };
        Some(match game.name() {
            "oware" | "wari" => oware,
            "awari" => Self { cycles: Cycles::Level, majority: Majority::PlaysOn, ..oware },
            "halusa" => Self {
                origin: Origin::Sown,
                majority: Majority::PlaysOn,
                captures_own_row: true,
                ..oware
            },
            "togyzkumalak" | "toguz-ad" => Self {
                name: "togyzkumalak",
                cycles: Cycles::Unknown,
                origin: Origin::KeepsOne,
                majority: Majority::Stands,
                has_tuzdyks: true,
                ..oware
            },
            _ => return None,
        })
    }
}

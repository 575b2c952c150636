//! `cairn games`.

use super::console::{self, say};
use super::options::Global;
use crate::error::Result;
use crate::games::CATALOGUE;

pub fn run(global: &Global) -> Result<()> {
    CATALOGUE.iter().try_for_each(|game| {
        if global.json {
            return console::json(game);
        }
        say!("{}\n  {}", game.example, game.description)?;
        for option in game.options {
            say!("  Option: {}:{option}", game.example)?;
        }
        say!("  Limits: {}", game.limits)
    })
}

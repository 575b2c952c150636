//! `cairn games`.

use super::console::{self, say};
use super::options::Global;
use crate::error::Result;
use crate::games::Listing;

pub fn show(game: &Listing<'_>, global: &Global) -> Result<()> {
    if global.json {
        return console::json(game);
    }
    say!("{}\n  {}", game.example, game.description)?;
    for option in game.options {
        say!("  Option: {}:{option}", game.example)?;
    }
    if game.limits.is_empty() { Ok(()) } else { say!("  Limits: {}", game.limits) }
}

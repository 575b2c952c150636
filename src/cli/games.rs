//! `cairn games`.

use cairn_core::Result;
use cairn_games::Listing;

use super::console::{self, say};
use super::options::Global;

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

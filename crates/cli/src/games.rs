//! `cairn games`.

use cairn_core::Result;
use cairn_games::Listing;

use crate::console::{self, say};
use crate::options::Global;

pub fn show(catalogue: &[Listing<'_>], global: &Global) -> Result<()> {
    for game in catalogue {
        if global.json {
            console::json(game)?;
            continue;
        }
        say!("{}\n  {}", game.example, game.description)?;
        for option in game.options {
            say!("  Option: {}:{option}", game.example)?;
        }
        if !game.limits.is_empty() {
            say!("  Limits: {}", game.limits)?;
        }
    }
    Ok(())
}

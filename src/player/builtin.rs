//! The trained models that are built into the program. `models/README.md` has a card for each.

use crate::error::{Error, Result};
use crate::game::Game;
use crate::net::Model;

const FILES: [&[u8]; 5] = [
    include_bytes!("../../models/nim-7-heaps.safetensors"),
    include_bytes!("../../models/kalah-6x4.safetensors"),
    include_bytes!("../../models/kalah-6x6.safetensors"),
    include_bytes!("../../models/oware.safetensors"),
    include_bytes!("../../models/togyzkumalak.safetensors"),
];

/// The shipped model that can play `game`.
pub fn builtin_model<G: Game>(game: &G) -> Result<Model> {
    let mut others = Vec::new();
    for bytes in FILES {
        let model = Model::from_bytes(bytes)?;
        if model.check_fits(game).is_ok() {
            return Ok(model);
        }
        others.push(match model.heap_factors() {
            Some(factors) => format!("nim with heaps of up to {}", factors.shape[0]),
            None => model.game,
        });
    }
    let (id, others) = (game.id(), others.join(", "));
    Err(Error::input(format!(
        "there is no builtin model for {id}, only for {others}; `cairn train {id}` makes one"
    )))
}

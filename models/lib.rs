//! The trained models that are built into the program. `README.md` has a card for each.

use cairn_core::{Error, ErrorKind, Game, Result};
use cairn_net::Model;

/// Each game's name, and its model's file.
const FILES: [(&str, &[u8]); 5] = [
    ("nim", include_bytes!("nim-7-heaps.safetensors")),
    ("kalah", include_bytes!("kalah-6x4.safetensors")),
    ("kalah", include_bytes!("kalah-6x6.safetensors")),
    ("oware", include_bytes!("oware.safetensors")),
    ("togyzkumalak", include_bytes!("togyzkumalak.safetensors")),
];

/// Every file, with those of this game's name first, since reading one takes milliseconds.
fn files<G: Game>(game: &G) -> impl Iterator<Item = &'static [u8]> {
    let (id, mut files) = (game.id(), [FILES, cairn_models_small::FILES].concat());
    files.sort_by_key(|(name, _)| !id.starts_with(name));
    files.into_iter().map(|(_, bytes)| bytes)
}

/// A model file, a run folder's newest model, or `builtin`.
pub fn load_model<G: Game>(game: &G, name: &str) -> Result<Model> {
    if is_builtin(name) { builtin_model(game) } else { Model::load(name) }
}

/// As [`load_model`], but for advice, which a shipped model of a like game can give too.
pub fn load_guide<G: Game>(game: &G, name: &str) -> Result<Model> {
    let found = load_model(game, name);
    if found.is_err() && is_builtin(name) {
        for bytes in files(game) {
            let model = Model::from_bytes(bytes)?;
            if model.can_advise(game) {
                return Ok(model);
            }
        }
    }
    found
}

pub fn is_builtin(name: &str) -> bool {
    name.trim().eq_ignore_ascii_case("builtin")
}

/// The shipped model that can play `game`.
pub fn builtin_model<G: Game>(game: &G) -> Result<Model> {
    let mut others = Vec::new();
    for bytes in files(game) {
        let model = Model::from_bytes(bytes)?;
        if model.check_fits(game).is_ok() {
            return Ok(model);
        }
        others.push(match model.heap_factors() {
            Some(factors) => format!("nim with heaps of up to {}", factors.shape[0]),
            None => model.game().to_owned(),
        });
    }
    let message =
        format!("there is no builtin model for {}, only for {}", game.id(), others.join(", "));
    Err(Error::new(ErrorKind::NoModel, message))
}

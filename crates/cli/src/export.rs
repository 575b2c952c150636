//! `cairn export`.

use std::path::PathBuf;

use cairn_core::{Game, Result, require};
use cairn_models::{is_builtin, load_model};
use cairn_net::Model;
use cairn_onnx::{Export, export_onnx};

use crate::console::{self, note, say};
use crate::options::Global;

/// Write a model's network as an ONNX file, from a position's cells to its policy and value
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn export runs/kalah-6x4 --out kalah.onnx
  cairn export builtin --game nim:1,3,5,7 --out nim.onnx")]
pub struct Args {
    /// A model file, a run folder, or `builtin`
    model: String,
    /// The file to write
    #[arg(long, value_name = "FILE.onnx")]
    out: PathBuf,
    /// The game whose cells and moves it is for [default: the one that the model was trained on]
    #[arg(long, value_name = "ID")]
    game: Option<String>,
}

impl Args {
    pub fn game(&self) -> Result<String> {
        if let Some(id) = &self.game {
            return Ok(id.clone());
        }
        require!(!is_builtin(&self.model), "builtin needs its game, as in --game kalah:6x4");
        Ok(Model::load(&self.model)?.game().to_owned())
    }

    pub fn run<G: Game>(&self, game: &G, global: &Global) -> Result<()> {
        let export = export_onnx(game, &load_model(game, &self.model)?, &self.out)?;
        let Export { game, cells, columns, legal_only, .. } = &export;
        if !legal_only {
            note!("The graph lacks some rules of {game}, so mask `logits` by the legal moves.");
        }
        if global.json {
            return console::json(&export);
        }
        let path = self.out.display();
        let mark = if export.exact_labels { Model::MARK } else { "" };
        say!("{path}{mark} takes {cells} cells of {game}, and gives a value and {columns} chances.")
    }
}

//! A model as an ONNX graph, from a position's cells to its policy and value.

mod forward;
mod graph;
mod heap_moves;
mod legal;

use std::path::Path;

use cairn_core::{Game, Result};
use cairn_games::AnyGame;
use cairn_io::files::OutputKind;
use cairn_net::Model;
use onnx_rs::ast::OpType;
use serde::Serialize;

use self::forward::{Heads, forward};
use self::graph::{Graph, SIGNATURE};
use self::heap_moves::Cuts;

/// What [`export_onnx`] wrote. `export --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Export {
    /// The game's id.
    pub game: String,
    /// Whether the model learned from solved positions.
    pub exact_labels: bool,
    /// The columns of the input.
    pub cells: usize,
    /// The columns of the policy.
    pub columns: usize,
    /// Whether the policy is 0 for every illegal move. If not, mask `logits` by the rules.
    pub legal_only: bool,
}

/// Writes a model's network for `game` as an ONNX file, which may replace only another export.
///
/// Its input is `cells`, and its outputs are `policy`, `value`, `margin`, `draw` and `logits`.
pub fn export_onnx<G: Game>(game: &G, model: &Model, path: impl AsRef<Path>) -> Result<Export> {
    model.check_fits(game)?;
    let kind = OutputKind::binary("an exported network", |bytes| bytes.starts_with(SIGNATURE));
    let file = kind.open(path.as_ref())?;

    let (id, layout, graph) = (game.id(), game.layout(), Graph::default());
    let cells = graph.input("cells");
    let cuts = layout.heap_moves.as_ref().map(|numbering| Cuts::new(cells, &layout, numbering));
    let Heads { mut logits, value, margin, draw } = forward(model, &layout, cells, cuts);
    // The rules of a user's own game are code that no graph can hold.
    let known = id.parse::<AnyGame>().ok().filter(|known| known.layout() == layout);
    if let Some(known) = &known {
        logits = logits + legal::legal(known, cells, cuts).apply(OpType::Log);
    }
    let (width, columns) = (layout.cells.len(), layout.moves);
    let outputs = [
        (logits.apply(OpType::Softmax), "policy", Some(columns)),
        (value, "value", None),
        (margin, "margin", None),
        (draw, "draw", None),
        (logits, "logits", Some(columns)),
    ];
    let ports = outputs.map(|(tensor, name, columns)| {
        tensor.named(name);
        (name, columns)
    });
    let (checksum, exact_labels) = (model.checksum(), model.saw_exact_labels().to_string());
    let metadata =
        [("game", id.as_str()), ("checksum", &checksum), ("exact_labels", &exact_labels)];
    file.write(&graph.encode(("cells", Some(width)), &ports, &metadata))?;
    let legal_only = !matches!(known, None | Some(AnyGame::Chisolo(_)));
    Ok(Export {
        game: id,
        exact_labels: model.saw_exact_labels(),
        cells: width,
        columns,
        legal_only,
    })
}

//! The legal moves of Cairn's games, worked out from the cells inside the graph.

use cairn_core::{Game, GameExt, Move};
use cairn_games::{AnyGame, Octal, Size, SplitHeaps};
use onnx_rs::ast::OpType;

use crate::graph::Tensor;
use crate::heap_moves::Cuts;

/// For each position and column, whether the move is legal. In Chisolo it also allows a move whose
/// relay would be endless.
pub fn legal<'g>(game: &AnyGame, cells: Tensor<'g>, cuts: Option<Cuts<'g>>) -> Tensor<'g> {
    let cuts = || cuts.expect("a game of heaps numbers its moves");
    match game {
        AnyGame::Nim(_) => {
            let mut is_allowed = vec![0.0; game.layout().moves];
            for mv in game.moves(&game.start()) {
                is_allowed[mv.index()] = 1.0;
            }
            cuts().size.exceeds(cuts().column_alone) * cells.graph.list(is_allowed)
        }
        AnyGame::Octal(game) => octal(game, cuts()),
        AnyGame::Kalah(game) => cells.columns(0..game.size.pits).exceeds(0.0),
        AnyGame::Mancala(mancala) => two_rows(game, mancala.size, cells),
        AnyGame::Chisolo(_) => chisolo(cells),
    }
}

/// From a table of the moves in one heap of each size.
fn octal<'g>(game: &Octal, Cuts { size, column_alone, .. }: Cuts<'g>) -> Tensor<'g> {
    let moves: Vec<Vec<Move>> =
        (0..=game.largest()).map(|size| game.moves(&SplitHeaps::new([size]))).collect();
    // The last column has no move, and stands for all later ones.
    let last = moves.iter().flatten().map(|mv| mv.index() + 1).max().unwrap_or(0);
    let mut table = vec![0.0; moves.len() * (last + 1)];
    for (row, moves) in table.chunks_mut(last + 1).zip(&moves) {
        for mv in moves {
            row[mv.index()] = 1.0;
        }
    }
    let table = size.graph.constant(&[moves.len(), last + 1], table);
    table.entries(size, column_alone.with(OpType::Min, last as f32))
}

fn two_rows<'g>(game: &AnyGame, Size { pits, .. }: Size, cells: Tensor<'g>) -> Tensor<'g> {
    let (own, other) = (cells.columns(0..pits), cells.columns(pits..2 * pits));
    let occupied = own.exceeds(0.0);
    let is_proper = match game.id().split(':').next() {
        Some("oware" | "halusa") => {
            other.any() + (own + cells.graph.counts(1..=pits)).exceeds(pits as f32)
        }
        Some("awari") => stones_left(own, other, pits),
        Some("toguz-ad") => is_opening(game, cells).not() + cells.graph.counts(0..pits).not(),
        _ => return occupied,
    };
    // If no move is proper, any will do.
    let proper = occupied * is_proper.exceeds(0.0);
    proper + occupied * proper.any().not()
}

/// In Awari, a number for each move that is 0 if it leaves the opponent no stones.
fn stones_left<'g>(own: Tensor<'g>, other: Tensor<'g>, pits: usize) -> Tensor<'g> {
    let (graph, lap) = (own.graph, (2 * pits - 1) as f32);
    // From each pit of the mover, along the second axis, to each of the opponent, along the third.
    let nearest = graph.counts((1..=pits).rev()).unsqueeze(1);
    let distance = nearest + graph.counts(0..pits);
    let stones = own.unsqueeze(2);
    let after = other.unsqueeze(1) + ((stones - distance) / lap).apply(OpType::Floor) + 1.0;
    let last = stones - ((stones - 1.0) / lap).apply(OpType::Floor) * lap;
    let is_reached = distance.exceeds(last).not() * (nearest + pits as f32).exceeds(last);
    (after * (is_reached * (after.equals(2.0) + after.equals(3.0))).not()).sum(2)
}

/// Whether the pits are those of the first or the second position of Toguz-ad.
fn is_opening<'g>(game: &AnyGame, cells: Tensor<'g>) -> Tensor<'g> {
    let ranges = game.layout().cells;
    let [first, second] = [game.start(), game.play(&game.start(), Move::new(0))].map(|state| {
        let mut own = vec![0; ranges.len()];
        game.encode(&state, &mut own);
        let gaps = cells - cells.graph.list(own.into_iter().map(f32::from));
        gaps.columns(0..ranges.len() - 1).apply(OpType::Abs).any().not()
    });
    first + second
}

fn chisolo(cells: Tensor<'_>) -> Tensor<'_> {
    const PITS: usize = 14;
    let (own, other) = (cells.columns(0..PITS), cells.columns(PITS..2 * PITS));
    let [is_undecided, is_anticlockwise, is_taking] =
        [1, 3, 8].map(|flag| cells.column(2 * PITS + flag));
    let [after, before] =
        [1, PITS - 1].map(|step| own.columns((0..PITS).map(|pit| (pit + step) % PITS)));
    let next = after + (before - after) * is_anticlockwise;
    let is_larger = own.exceeds(1.0);
    let can_sow = is_larger + own.equals(1.0) * is_larger.any().not() * next.not();
    let turns = is_undecided * is_taking.not();
    (can_sow * (is_undecided + is_taking).not()).beside(&[
        other.exceeds(0.0) * is_taking,
        turns,
        turns,
    ])
}

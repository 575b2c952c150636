//! What the move of each column does to a position's heaps, as [`HeapMoves::read`] has it.

use cairn_core::{HeapMoves, Layout, Move};
use onnx_rs::ast::OpType;

use crate::graph::Tensor;

/// Each has a number for every position and column. Those of an impossible move are within range.
#[derive(Clone, Copy)]
pub struct Cuts<'g> {
    /// The heap's place among the cells.
    pub heap: Tensor<'g>,
    pub smaller: Tensor<'g>,
    pub larger: Tensor<'g>,
    /// The column that the move would have if its heap were the first.
    pub column_alone: Tensor<'g>,
    pub size: Tensor<'g>,
}

impl<'g> Cuts<'g> {
    pub fn new(cells: Tensor<'g>, layout: &Layout, numbering: &HeapMoves) -> Self {
        let (graph, count, columns) = (cells.graph, layout.cells.len(), 0..layout.moves);
        let Some(stones) = numbering.splitting_stones() else {
            let (heaps, takes): (Vec<_>, Vec<_>) =
                columns.map(|column| numbering.shrinkage(Move::new(column))).unzip();
            let (size, take) = (cells.columns(heaps.iter().copied()), graph.counts(takes));
            let (smaller, larger) = (size * 0.0, (size - take).apply(OpType::Relu));
            let heap = smaller + graph.counts(heaps);
            return Self { heap, smaller, larger, column_alone: take - 1.0, size };
        };
        let takes = layout.moves / stones;
        let huge = usize::from(u16::MAX);
        let least = numbering.read([huge], Move::new(0)).map_or(0, |first| huge - first.larger);
        let places = graph.counts(0..stones);
        let up_to = (0..count).flat_map(|from| (0..count).map(move |to| f32::from(from <= to)));
        let ends = cells.with(OpType::MatMul, graph.constant(&[count, count], up_to.collect()));
        let earlier_heaps = (places + 1.0).unsqueeze(1).exceeds(ends.unsqueeze(1)).sum(2);
        let heap = earlier_heaps.with(OpType::Min, (count - 1) as f32);
        let size = cells.picked(heap);
        let smaller = (places - (ends - cells).picked(heap)).with(OpType::Min, size);

        let [heap, size, smaller] = [heap, size, smaller]
            .map(|by_place| by_place.columns(columns.clone().map(|column| column / takes)));
        let extra = graph.counts(columns.map(|column| column % takes));
        let larger = (size - smaller - extra - least as f32).apply(OpType::Relu);
        Self { heap, smaller, larger, column_alone: smaller * takes as f32 + extra, size }
    }
}

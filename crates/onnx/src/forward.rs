//! The forward pass in floats, as `docs/formats.md` describes it.

use cairn_core::Layout;
use cairn_net::kinds::{heaps, mlp};
use cairn_net::{LayerNames, MAX_SHARPNESS, Matrix, Model, VALUE_OUTPUTS};
use onnx_rs::ast::OpType;

use crate::graph::Tensor;
use crate::heap_moves::Cuts;

/// `logits` has a column for each move, and the others one number for each position.
pub struct Heads<'g> {
    pub logits: Tensor<'g>,
    pub value: Tensor<'g>,
    pub margin: Tensor<'g>,
    pub draw: Tensor<'g>,
}

pub fn forward<'g>(
    model: &Model,
    layout: &Layout,
    cells: Tensor<'g>,
    cuts: Option<Cuts<'g>>,
) -> Heads<'g> {
    let (architecture, weights) = (&model.architecture, model.named_weights());
    let weight = |name: &str| cells.graph.matrix(weights[name]).named(name);
    let affine = |units: Tensor<'g>, matrix: &str, bias: &str| {
        units.with(OpType::MatMul, weight(matrix)) + weight(bias)
    };
    let (mut units, logits) = match (model.heap_factors(), cuts) {
        (Some(factors), Some(cuts)) => {
            let (product, after) = products(&factors, cells, layout.cells.len(), cuts);
            (product, Some((after * weight(heaps::POLICY)).sum(2)))
        }
        _ => {
            let sums = affine(features(model, cells), mlp::INPUT_WEIGHT, mlp::INPUT_BIAS);
            (sums.apply(OpType::Relu), None)
        }
    };
    for (index, layer) in architecture.hidden_layers().iter().enumerate() {
        let mut sums = affine(units, &layer.weight, &layer.bias);
        if index == 0 && weights.contains_key(mlp::PAIRS) {
            sums = sums + weight(mlp::PAIRS).rows(pair_rows(model, cells)).sum(1);
        }
        let [from, to] = weights[&layer.weight].shape;
        units = if from == to { sums + units } else { sums }.apply(OpType::Relu);
    }
    let output = LayerNames::output();
    let out = affine(units, &output.weight, &output.bias);

    let mut result = out.columns(0..3);
    if let Some(cell) = architecture.lead_cell {
        let ahead = cells.column(cell) / architecture.margin_scale + out.column(3) + out.column(2);
        let win = out.column(0).with(OpType::Min, MAX_SHARPNESS).apply(OpType::Exp) * ahead;
        result = win.beside(&[out.column(1), win * -1.0]);
    }
    let chances = result.apply(OpType::Softmax);
    let mut margin = out.column(3) * architecture.margin_scale;
    if let Some(cell) = layout.lead_cell {
        margin = margin + cells.column(cell);
    }
    Heads {
        logits: logits.unwrap_or_else(|| out.columns(VALUE_OUTPUTS..VALUE_OUTPUTS + layout.moves)),
        value: (chances.column(0) - chances.column(2)).sum(1),
        margin: margin.sum(1),
        draw: chances.column(1).sum(1),
    }
}

/// Each feature depends on one cell, so a table has it for each count of that cell.
fn features<'g>(model: &Model, cells: Tensor<'g>) -> Tensor<'g> {
    let (features, ranges) = (mlp::features(&model.architecture), &model.architecture.cells);
    let counts = ranges.iter().map(|&(least, greatest)| (least..=greatest).len()).max();
    let mut table = Matrix::zeros([counts.unwrap_or(0), features.count()]);
    let mut owners = vec![0; features.count()];
    for (cell, &(least, greatest)) in ranges.iter().enumerate() {
        for (row, count) in (least..=greatest).enumerate() {
            features.each_feature(cell, count, |feature, value| {
                table.values[row * features.count() + feature] = value;
                owners[feature] = cell;
            });
        }
    }
    cells.graph.matrix(&table).named("features").elements(levels(model, cells).columns(owners))
}

/// How far each cell is above its least number.
fn levels<'g>(model: &Model, cells: Tensor<'g>) -> Tensor<'g> {
    cells - cells.graph.list(model.architecture.cells.iter().map(|&(least, _)| least.into()))
}

fn pair_rows<'g>(model: &Model, cells: Tensor<'g>) -> Tensor<'g> {
    let architecture = &model.architecture;
    let mut paired = Vec::new();
    for (cell, &(least, greatest)) in architecture.cells.iter().enumerate() {
        if Some(cell) != architecture.lead_cell && greatest.abs_diff(least) > 1 {
            paired.push(cell);
        }
    }
    let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
    for (index, &first) in paired.iter().enumerate() {
        seconds.extend(&paired[index + 1..]);
        firsts.resize(seconds.len(), first);
    }
    let size = f32::from(architecture.net.pairs);
    let levels = levels(model, cells).with(OpType::Min, size - 1.0);
    let pairs = cells.graph.counts(0..firsts.len());
    (pairs * size + levels.columns(firsts)) * size + levels.columns(seconds)
}

/// The product of the factors of a position's `count` heaps, and that after each column's move.
fn products<'g>(
    by_size: &Matrix,
    cells: Tensor<'g>,
    count: usize,
    cuts: Cuts<'g>,
) -> (Tensor<'g>, Tensor<'g>) {
    let [largest, width] = by_size.shape;
    let values = [vec![1.0; width], by_size.values.clone()].concat();
    let factors = cells.graph.constant(&[largest + 1, width], values).named("heap.factors");
    // Place `i` gets the product of the first `i` heaps. A factor may be 0, so nothing is divided.
    let running = |sizes: Tensor<'g>| -> Tensor<'g> {
        let mut products = factors.rows((sizes.column(0) * 0.0).beside(&[sizes]));
        let mut step = 1;
        while step < count {
            products = products * products.columns((0..=count).map(|i| i.saturating_sub(step)));
            step *= 2;
        }
        products
    };
    let (forwards, backwards) = (running(cells), running(cells.columns((0..count).rev())));
    let others = forwards.columns(0..count) * backwards.columns((0..count).rev());
    let after = others.picked(cuts.heap) * factors.rows(cuts.smaller) * factors.rows(cuts.larger);
    (forwards.column(count).sum(1), after)
}

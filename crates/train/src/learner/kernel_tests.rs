//! The integer kernel against burn's forward pass.

use cairn_core::Game;
use cairn_games::AnyGame;
use cairn_net::{Kernel, Matrix, Model, NetConfig, NetKind};
use cairn_run::TrainConfig;
use cairn_search::{Estimate, Inferences, Inputs};
use cairn_testkit::{cases, kalah, mancala, nim};
use proptest::prelude::*;

use super::device::Device;
use super::kinds;
use super::loss::Loss;
use super::tensors::{matrix, tensor};
use super::tests::{any_mlp, inputs, jittered, kayles, predict};

/// The manual's bound on a logit or a margin, as a share of the position's largest output, or of 1.
const BOUND: f32 = 0.04;

/// With each position's largest output, or 1.
fn in_burn<G: Game>(game: &G, model: &Model, inputs: &Inputs) -> (Inferences, Vec<f32>) {
    let device = Device::Cpu.open().unwrap();
    let weights = model.weights.iter().map(|weight| tensor(weight.clone(), &device));
    let graph = kinds::graph(&model.architecture, &game.layout());
    let outputs = graph.forward(&model.architecture.name(weights), inputs);
    let loss = Loss::new(&model.architecture, TrainConfig::default());
    let [result, margin] = loss.heads(&outputs.values, inputs).map(matrix);
    let [logits, values] = [outputs.logits, outputs.values].map(matrix);
    let (mut inferences, mut sizes) = (Inferences::default(), Vec::new());
    for row in 0..inputs.len() {
        for (place, &mv) in inputs.moves(row).iter().enumerate() {
            inferences.logits.push(logits.row(row)[(outputs.policy_column)(place, mv)]);
        }
        let greatest = result.row(row).iter().copied().fold(f32::MIN, f32::max);
        let odds = [0, 1, 2].map(|column| (result.row(row)[column] - greatest).exp());
        let margin = margin.values[row] * model.architecture.margin_scale;
        inferences.estimates.push(Estimate::of_odds(odds, margin));
        sizes.push(values.row(row).iter().fold(1.0, |size, value| value.abs().max(size)));
    }
    (inferences, sizes)
}

/// Holds the kernel to the bound, and the baseline's instructions to the same bits. Returns the
/// greatest error in a chance.
fn hold_to_burn<G: Game>(game: &G, model: &Model, inputs: &Inputs) -> f32 {
    let kernel = || Kernel::new(model, game).unwrap();
    let [fast, plain] = [kernel(), kernel().at_baseline()].map(|kernel| predict(&kernel, inputs));
    assert_eq!((&fast.logits, &fast.estimates), (&plain.logits, &plain.estimates));

    let ((exact, sizes), mut worst) = (in_burn(game, model, inputs), 0.0_f32);
    let (net, stones) = (&model.architecture.net, model.architecture.margin_scale.max(1.0));
    for (row, size) in sizes.into_iter().enumerate() {
        let [ours, burns] = [&fast, &exact].map(|found| found.estimates[row]);
        let logits = inputs.span(row).map(|place| (fast.logits[place], exact.logits[place]));
        for (a, b) in logits.chain([(ours.margin / stones, burns.margin / stones)]) {
            assert!((a - b).abs() <= BOUND * size, "{a} against {b} in {net:?}");
        }
        for (a, b) in ours.chances().into_iter().zip(burns.chances()) {
            worst = worst.max((a - b).abs());
        }
    }
    worst
}

/// Every cell at its least or its greatest. No position lies further out.
fn corners<G: Game>(game: &G) -> Inputs {
    let ranges = game.layout().cells;
    let mut inputs = Inputs::new(ranges.len());
    for (period, phase) in [(1, 0), (1, 1), (2, 0), (2, 1), (5, 3)] {
        let mut cells: Vec<i16> = ranges.iter().map(|range| *range.start()).collect();
        for cell in (0..cells.len()).filter(|cell| cell % period == phase) {
            cells[cell] = *ranges[cell].end();
        }
        inputs.push_cells(&cells);
    }
    inputs
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn the_kernel_is_within_its_bound_of_burn(net in any_mlp(), count in 1..30usize) {
        let heaps = NetConfig { kind: NetKind::Heaps, ..net.clone() };
        let games: [(AnyGame, _); 5] = [
            (AnyGame::Kalah(kalah("kalah:6x4")), &net),
            (AnyGame::Mancala(mancala("togyzkumalak")), &net),
            (AnyGame::Nim(nim("nim:0,3,20,7")), &net),
            (AnyGame::Nim(nim("nim:0,3,20,7")), &heaps),
            (AnyGame::Octal(kayles()), &heaps),
        ];
        for (game, net) in games {
            let error = hold_to_burn(&game, &jittered(&game, net), &inputs(&game, count));
            assert!(error < BOUND, "a chance is off by {error}");
        }
    }

    /// Weights of one size and sign make every bound tight, and a sum that wrapped would be far off.
    #[test]
    fn no_sum_overflows(net in any_mlp(), size in -3..1i32, negative in 0..8usize) {
        let game = mancala("togyzkumalak");
        for is_flat in [true, false] {
            let mut model = jittered(&game, &net);
            for (index, Matrix { values, .. }) in model.weights.iter_mut().enumerate() {
                let scale = 10_f32.powi(size) * if index == negative { -1.0 } else { 1.0 };
                for value in values {
                    *value = scale * if is_flat { 1.0 } else { value.abs() };
                }
            }
            hold_to_burn(&game, &model, &corners(&game));
        }
    }

    #[test]
    fn a_net_that_has_grown_computes_what_it_did(
        mut net in any_mlp(),
        more in 0..70usize,
        layers in [0..2usize, 0..2usize],
    ) {
        let game = kalah("kalah:6x4");
        let (small, inputs) = (jittered(&game, &net), inputs(&game, 10));
        // Pairs that feed the layer which narrows allow no wide layer before it.
        if !(net.has_neck() && net.pairs > 0 && net.depth == 0) {
            net.depth += layers[0];
        }
        if net.pairs == 0 {
            net.pairs = layers[1] as u16;
        }
        net.neck_depth += layers[1];
        net.width += more;
        net.neck += more;
        net.move_margins = true;
        let mut large = Model::untrained(&game, &net, 3).unwrap();
        large.inherit(&small, &game).unwrap();
        hold_to_burn(&game, &large, &inputs);
        let [before, after] = [small, large].map(|model| in_burn(&game, &model, &inputs).0);
        for (a, b) in before.logits.iter().zip(&after.logits) {
            assert!((a - b).abs() < 1e-4);
        }
        for (a, b) in before.estimates.iter().zip(&after.estimates) {
            assert!((a.value - b.value).abs() < 1e-4);
        }
    }
}

#[test]
fn trained_models_are_within_the_bound() {
    for name in ["kalah-6x4", "kalah-6x6", "oware", "togyzkumalak", "nim-7-heaps"] {
        let path = format!("{}/../../models/{name}.safetensors", env!("CARGO_MANIFEST_DIR"));
        let model = Model::load(path).unwrap();
        let game: AnyGame = model.game().parse().unwrap();
        let error = hold_to_burn(&game, &model, &inputs(&game, 500));
        assert!(error < BOUND, "{name}: a chance is off by {error}");
    }
}

#[test]
fn the_widest_layers_and_a_dead_network_fit_too() {
    let game = kalah("kalah:6x4");
    let net = NetConfig { width: 4096, neck: 64, pairs: 3, ..NetConfig::default() };
    let mut model = jittered(&game, &net);
    for value in [0.01, 0.0, -1.0] {
        model.weights.iter_mut().for_each(|matrix| matrix.values.fill(value));
        hold_to_burn(&game, &model, &corners(&game));
    }
}

#[test]
fn batch_neighbours_change_no_bit() {
    let game = kalah("kalah:6x4");
    let net = NetConfig { pairs: 4, ..NetConfig::default() };
    let kernel = Kernel::new(&jittered(&game, &net), &game).unwrap();
    let batch = inputs(&game, 13);
    let together = predict(&kernel, &batch);
    for row in 0..batch.len() {
        let mut one = Inputs::new(batch.width());
        one.push_from(&batch, row);
        let alone = predict(&kernel, &one);
        assert_eq!(
            (&alone.logits[..], alone.estimates[0]),
            (&together.logits[batch.span(row)], together.estimates[row])
        );
    }
}

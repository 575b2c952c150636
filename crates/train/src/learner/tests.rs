use cairn_core::{Game, GameExt, Openings, Purpose, Stream};
use cairn_games::{Nim, Octal};
use cairn_net::{InputCode, Kernel, Lead, Matrix, Model, NetConfig, NetKind, Weights};
use cairn_run::{Config, TrainConfig};
use cairn_search::{Estimate, Evaluator, Inferences, Inputs};
use cairn_testkit::{cases, kalah, nim};
use proptest::prelude::*;
use proptest::sample::select;

use super::descent::{Learner, LearnerState};
use super::device::Device;
use super::gradients::{Gradients, Objective};
use super::kinds;
use super::loss::Loss;
use super::tensors::{matrix, tensor};
use crate::samples::{MoveTarget, Samples};

/// A model with no zero bias or tiny output to hide a fault behind.
pub fn jittered<G: Game>(game: &G, net: &NetConfig) -> Model {
    let mut model = Model::untrained(game, net, 1).unwrap();
    let mut random = Stream::new(2, Purpose::Weights, &[]);
    for value in model.weights.iter_mut().flat_map(|matrix| &mut matrix.values) {
        *value += (random.unit() - 0.5) / 5.0;
    }
    model
}

pub fn inputs<G: Game>(game: &G, count: usize) -> Inputs {
    let mut inputs = Inputs::new(game.layout().cells.len());
    let early = Openings::new(game, 3, 1).take(count / 2);
    for line in early.chain(Openings::new(game, 30, 1)).take(count) {
        inputs.push(game, line.state());
    }
    inputs
}

pub fn predict(kernel: &Kernel, inputs: &Inputs) -> Inferences {
    let mut inferences = Inferences::default();
    kernel.evaluator().evaluate(inputs, &mut inferences);
    inferences
}

/// Random targets for random positions.
fn samples<G: Game>(game: &G, count: usize, seed: u64) -> Samples {
    let mut samples = Samples::new(game.layout().cells.len());
    let mut random = Stream::new(seed, Purpose::Batches, &[]);
    for line in Openings::new(game, 9, seed).take(count) {
        let target = |_| MoveTarget {
            share: random.unit() / 3.0,
            margin: Some(9.0 * random.unit()).filter(|&margin| margin > 2.0),
        };
        let moves: Vec<MoveTarget> = line.legal_moves().iter().map(target).collect();
        let estimate =
            Estimate { value: random.unit() - 0.5, draw: 0.2, margin: 9.0 * random.unit() };
        samples.push(game, line.state(), &moves, estimate);
    }
    samples
}

pub fn kayles() -> Octal {
    "kayles:30,31,40".parse().unwrap()
}

/// The gradients over two shards of `count` samples, each put together from two bands.
fn gradients<G: Game>(
    game: &G,
    model: &Model,
    count: usize,
    device: Device,
    skip_zeros: bool,
) -> Weights<Vec<f32>> {
    let device = device.open().unwrap();
    let graph = kinds::graph(&model.architecture, &game.layout());
    let loss = Loss::new(&model.architecture, TrainConfig::default());
    let bands = model.weights.iter().map(|weight| vec![tensor(weight.clone(), &device)]);
    let bands = model.architecture.name(bands);
    let objective = Objective::new(&*graph, &loss, bands, skip_zeros, 2 * count);
    let shards = [1, 2].map(|seed| objective.gradients(&samples(game, count, seed)));
    let mut all = Weights::new();
    for (name, &Matrix { shape: [height, width], .. }) in model.named_weights() {
        let mut values = Vec::new();
        for rows in [0..height / 2, height / 2..height] {
            if !rows.is_empty() {
                let band = tensor(Matrix::zeros([rows.len(), width]), &device);
                values.extend(matrix(Gradients::sum(&shards, &name, rows, &band)).values);
            }
        }
        assert_eq!(values.len(), height * width);
        all.insert(name, values);
    }
    all
}

fn shortcuts_give_burns_gradients<G: Game>(game: &G, net: &NetConfig, count: usize) {
    let model = jittered(game, net);
    let [fast, slow] = [true, false].map(|skip| gradients(game, &model, count, Device::Cpu, skip));
    for (name, fast) in fast {
        for (a, b) in fast.iter().zip(&slow[&name]) {
            assert!((a - b).abs() <= 1e-4 * b.abs().max(0.1), "{name}: {a} against {b}");
        }
    }
}

/// Holds burn's gradients on `device` against the processor's shortcut, for the network that
/// Kalah begins with and for the one that it grows to.
fn kalahs_gradients_agree(device: Device, count: usize) {
    let game = kalah("kalah:6x4");
    let net = NetConfig { pairs: 8, move_margins: true, half: true, ..NetConfig::default() };
    let net = NetConfig { lead: Lead::Result, ..net };
    let first = jittered(&game, &net);
    let net = NetConfig { width: 2048, neck: 192, neck_depth: 3, ..net };
    let mut grown = Model::untrained(&game, &net, 3).unwrap();
    grown.inherit(&first, &game).unwrap();
    for model in [first, grown] {
        let dense = gradients(&game, &model, count, device, false);
        for (name, sparse) in gradients(&game, &model, count, Device::Cpu, true) {
            // Among so many units rounding turns a few on or off, so matrices are compared whole.
            let error: f32 = sparse.iter().zip(&dense[&name]).map(|(a, b)| (a - b).powi(2)).sum();
            let size: f32 = sparse.iter().map(|a| a * a).sum();
            assert!(error < 1e-4 * size, "{name}: a squared error of {error} in {size}");
        }
    }
}

#[test]
fn kalahs_default_network_has_the_same_gradients_with_and_without_the_shortcut() {
    // Enough that the rows of the pairs take more than one `select`.
    kalahs_gradients_agree(Device::Cpu, 300);
}

#[test]
#[cfg(feature = "wgpu")]
#[ignore = "needs a GPU, or Mesa's software Vulkan"]
fn kalahs_default_network_has_the_same_gradients_on_wgpu() {
    kalahs_gradients_agree(Device::Wgpu(0), 2048);
}

pub fn any_mlp() -> impl Strategy<Value = NetConfig> {
    let sizes = (1..140usize, 0..3usize, 1..140usize, 0..2usize);
    let code = select(&[InputCode::OneHot, InputCode::Thermometer, InputCode::PlaceValue]);
    let features = (code, 1..20u16, prop::collection::vec(2..12u16, 1..3));
    let lead = select(&[Lead::Input, Lead::Result, Lead::Both]);
    let parts = (sizes, features, lead, 0..4u16, any::<bool>());
    parts.prop_map(|(sizes, (input, levels, radices), lead, pairs, move_margins)| {
        let (width, depth, neck, neck_depth) = sizes;
        let net = NetConfig { width, depth, neck, neck_depth, ..NetConfig::default() };
        NetConfig { lead, input, levels, radices, pairs, move_margins, ..net }
    })
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn skipping_zeros_gives_burns_gradients(net in any_mlp(), count in 1..20usize) {
        shortcuts_give_burns_gradients(&kalah("kalah:6x4"), &net, count);
        let heaps = NetConfig { kind: NetKind::Heaps, ..net };
        shortcuts_give_burns_gradients(&nim("nim:0,13,20,17"), &heaps, count);
        shortcuts_give_burns_gradients(&kayles(), &heaps, count);
    }
}

#[test]
fn a_net_no_wider_than_its_neck_has_square_layers_alone() {
    let shapes = |width, depth| -> Vec<[usize; 2]> {
        let net = NetConfig { width, depth, ..NetConfig::default() };
        let model = Model::untrained(&kalah("kalah:6x4"), &net, 1).unwrap();
        model.weights.iter().step_by(2).skip(1).map(|weight| weight.shape).collect()
    };
    assert_eq!(shapes(128, 2), [[128, 128], [128, 128], [128, 10]]);
    assert_eq!(shapes(256, 1), [[256, 256], [256, 128], [128, 128], [128, 10]]);
}

#[test]
fn a_lead_that_only_the_result_sees_changes_neither_the_policy_nor_the_margin_to_come() {
    let game = kalah("kalah:6x4");
    let model = jittered(&game, &NetConfig { lead: Lead::Result, ..NetConfig::default() });
    let kernel = Kernel::new(&model, &game).unwrap();
    let [behind, ahead] = ["10-14", "14-10"].map(|stores| {
        let text = format!("0-4-2-2-0-4-2-2-2-2-2-2-{stores}-S");
        let mut inputs = Inputs::new(13);
        inputs.push(&game, &game.parse_position(&text).unwrap());
        predict(&kernel, &inputs)
    });
    assert_eq!(
        (behind.logits, behind.estimates[0].margin),
        (ahead.logits, ahead.estimates[0].margin)
    );
    assert!(behind.estimates[0].value < ahead.estimates[0].value);
}

#[test]
fn the_learner_gives_back_the_state_that_it_was_given() {
    let game = kalah("kalah:6x4");
    let model = jittered(&game, &NetConfig::default());
    let state = LearnerState::from(model.weights.clone());
    let learner = Learner::new(
        &model.architecture,
        &game.layout(),
        &Config::general(String::new()),
        state.clone(),
        Device::Cpu,
    );
    assert!(learner.unwrap().state() == state);
}

#[test]
fn a_heaps_model_plays_more_heaps_but_no_larger_ones_or_other_rules() {
    let (small, large) = (nim("nim:3,5"), nim("nim:5,5,5,5,5"));
    let model = jittered(&small, &NetConfig { kind: NetKind::Heaps, ..NetConfig::default() });
    let value = |game: &Nim, text| {
        let mut inputs = Inputs::new(game.layout().cells.len());
        inputs.push(game, &game.parse_position(text).unwrap());
        predict(&Kernel::new(&model, game).unwrap(), &inputs).estimates[0]
    };
    assert_eq!(value(&small, "2,4"), value(&large, "0,4,0,0,2"));
    assert!(model.check_fits(&nim("nim:6")).unwrap_err().to_string().contains("up to 5"));
    assert!(model.check_fits(&nim("nim:3,5:misere")).is_err());
}

#[test]
fn a_model_reads_back_and_any_damage_is_refused() {
    let plain = NetConfig { width: 2, depth: 1, ..NetConfig::default() };
    reads_back_and_refuses_damage(&NetConfig {
        pairs: 2,
        move_margins: true,
        half: true,
        ..plain.clone()
    });
    reads_back_and_refuses_damage(&plain);
}

#[test]
fn a_model_of_version_1_keeps_its_files_checksum_until_it_changes() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/v1/heaps.safetensors");
    let bytes = std::fs::read(path).unwrap();
    let mut model = Model::from_bytes(&bytes).unwrap();
    let names_it = |model: &Model| String::from_utf8_lossy(&bytes).contains(&model.checksum());
    assert!(names_it(&model));
    assert_eq!(Model::from_bytes(&model.to_bytes()).unwrap().weights, model.weights);
    model.weights[0].values[0] += 1.0;
    assert!(!names_it(&model));
}

fn reads_back_and_refuses_damage(net: &NetConfig) {
    let mut model = jittered(&kalah("kalah:1x1"), net);
    model.set_weights(model.weights.clone());
    let bytes = model.to_bytes();
    assert_eq!(Model::from_bytes(&bytes).unwrap(), model);
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(Model::from_bytes(&damaged).is_err_and(|error| error.is_bad_input()), "bit {bit}");
    }
    assert!((0..bytes.len()).all(|length| Model::from_bytes(&bytes[..length]).is_err()));
}

#[test]
fn the_learner_fits_its_targets() {
    let game = kalah("kalah:6x4");
    let mut model =
        Model::untrained(&game, &NetConfig { width: 64, neck: 32, ..NetConfig::default() }, 1)
            .unwrap();
    let state = game.play(&game.start(), game.moves(&game.start())[2]);
    let mut samples = Samples::new(13);
    samples.push(
        &game,
        &state,
        &[0.0, 0.25, 0.0, 0.0, 0.75].map(|share| MoveTarget { share, margin: None }),
        Estimate { value: 0.5, draw: 0.2, margin: 7.0 },
    );
    let config = TrainConfig { batch: 1, ..TrainConfig::default() };
    let mut learner = Learner::new(
        &model.architecture,
        &game.layout(),
        &Config { train: config, ..Config::general(String::new()) },
        model.weights.clone().into(),
        Device::Cpu,
    )
    .unwrap();
    for _ in 0..400 {
        learner.step(|_, _| samples.clone());
    }
    model.weights = learner.averaged_weights();
    let Inferences { logits, estimates } =
        predict(&Kernel::new(&model, &game).unwrap(), samples.inputs());
    assert!(((logits[4] - logits[1]).exp() - 3.0).abs() < 0.2, "{logits:?}");
    // South has banked one of the seven stones already.
    let Estimate { value, draw, margin } = estimates[0];
    assert!(
        (value - 0.5).abs() < 0.03 && (draw - 0.2).abs() < 0.03 && (margin - 6.0).abs() < 0.2,
        "{estimates:?}"
    );
}

#[test]
fn an_inherited_model_outweighs_the_first_steps_in_the_average() {
    let game = kalah("kalah:3x2");
    let model = jittered(&game, &NetConfig { width: 16, ..NetConfig::default() });
    let moved = |head_start: u64, averaging: f32| -> f32 {
        let mut config = Config::general(String::new());
        config.growth.head_start = head_start;
        config.train.averaging = averaging;
        let state = model.weights.clone().into();
        let mut learner =
            Learner::new(&model.architecture, &game.layout(), &config, state, Device::Cpu).unwrap();
        learner.step(|_, count| samples(&game, count, 1));
        let average = &learner.averaged_weights()[0].values;
        average.iter().zip(&model.weights[0].values).map(|(new, old)| (new - old).abs()).sum()
    };
    assert!(moved(0, 0.02) > 0.9 * moved(0, 0.0));
    assert!(moved(2_000_000, 0.02) < 0.1 * moved(2_000_000, 0.0));
}

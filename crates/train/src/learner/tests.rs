use cairn_core::{Game, GameExt, Openings, Purpose, Stream};
use cairn_games::{Nim, Octal};
use cairn_net::{InputCode, Kernel, Lead, Model, NetConfig, NetKind};
use cairn_run::{Config, TrainConfig};
use cairn_search::{Estimate, Evaluator, Inferences, Inputs};
use cairn_testkit::{cases, kalah, nim};
use proptest::prelude::*;

use super::descent::{Learner, LearnerState};
use super::device::Device;
use super::gradients::{Gradients, Objective};
use super::graph::Graph;
use super::tensors::{matrix, tensor};
use crate::samples::{MoveTarget, Samples};

/// A model with no zero bias or tiny output to hide a fault behind.
fn jittered<G: Game>(game: &G, net: &NetConfig) -> Model {
    let mut model = Model::untrained(game, net, 1).unwrap();
    let mut random = Stream::new(2, Purpose::Weights, &[]);
    model
        .weights
        .iter_mut()
        .flat_map(|matrix| &mut matrix.values)
        .for_each(|value| *value += (random.unit() - 0.5) / 5.0);
    model
}

fn inputs<G: Game>(game: &G, count: usize) -> Inputs {
    let mut inputs = Inputs::new(game.layout().cells.len());
    Openings::new(game, 3, 1)
        .take(count / 2)
        .chain(Openings::new(game, 30, 1))
        .take(count)
        .for_each(|line| inputs.push(game, line.state()));
    inputs
}

fn predict(kernel: &Kernel, inputs: &Inputs) -> Inferences {
    let mut inferences = Inferences::default();
    kernel.evaluator().evaluate(inputs, &mut inferences);
    inferences
}

fn kernel_equals_burn<G: Game>(game: &G, net: &NetConfig, count: usize) {
    let (model, inputs) = (jittered(game, net), inputs(game, count));
    let graph = Graph::new(&model.architecture, &game.layout(), TrainConfig::default());
    let weights: Vec<_> = model
        .weights
        .iter()
        .map(|weight| tensor(weight.clone(), &Device::Cpu.open().unwrap()))
        .collect();
    let outputs = graph.forward(&weights, &inputs);
    let [logits, result, margin] = [outputs.logits, outputs.result, outputs.margin].map(matrix);
    let kernel = || Kernel::new(&model, game).unwrap();
    for fast in [kernel(), kernel().at_baseline()].map(|kernel| predict(&kernel, &inputs)) {
        let close = |a: f32, b: f32| {
            assert!((a - b).abs() <= 5e-5 * b.abs().max(1.0), "{a} against {b} in {net:?}")
        };
        for row in 0..inputs.len() {
            for (place, (&mv, &logit)) in
                inputs.moves(row).iter().zip(&fast.logits[inputs.span(row)]).enumerate()
            {
                close(logit, logits.row(row)[graph.policy_column(place, mv)]);
            }
            let odds = [0, 1, 2].map(|column| result.row(row)[column].exp());
            let slow =
                Estimate::of_odds(odds, margin.values[row] * model.architecture.margin_scale);
            let fast = fast.estimates[row];
            [(fast.value, slow.value), (fast.draw, slow.draw), (fast.margin, slow.margin)]
                .into_iter()
                .for_each(|(a, b)| close(a, b));
        }
    }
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

fn kayles() -> Octal {
    "kayles:30,31,40".parse().unwrap()
}

fn shortcuts_give_burns_gradients<G: Game>(game: &G, net: &NetConfig, count: usize) {
    let model = jittered(game, net);
    let graph = Graph::new(&model.architecture, &game.layout(), TrainConfig::default());
    let matrices: Vec<_> = model
        .weights
        .iter()
        .map(|weight| vec![tensor(weight.clone(), &Device::Cpu.open().unwrap())])
        .collect();
    let [fast, slow] = [true, false].map(|skip_zeros| {
        let objective = Objective::new(&graph, &matrices, skip_zeros, 2 * count);
        [1, 2].map(|seed| objective.gradients(&samples(game, count, seed)).0)
    });
    for (index, weight) in model.weights.iter().enumerate() {
        for rows in [0..weight.shape[0], weight.shape[0] / 2..weight.shape[0]] {
            let band = matrices[index][0].clone().narrow(0, rows.start, rows.len());
            let [fast, slow] = [&fast, &slow]
                .map(|shards| matrix(Gradients::sum(shards, index, rows.clone(), &band)));
            assert_eq!(fast.shape, slow.shape);
            for (a, b) in fast.values.iter().zip(&slow.values) {
                assert!(
                    (a - b).abs() <= 1e-4 * b.abs().max(0.1),
                    "matrix {index}: {a} against {b}"
                );
            }
        }
    }
}

prop_compose! {
    fn any_mlp()(width in 1..140usize, depth in 0..3usize, neck in 1..140usize, neck_depth in 0..2usize, lead in 0..3usize, levels in 1..20u16, code in 0..3usize, radices in prop::collection::vec(2..12u16, 1..3), pairs in 0..4u16, move_margins: bool) -> NetConfig {
        let input = [InputCode::OneHot, InputCode::Thermometer, InputCode::PlaceValue][code];
        let lead = [Lead::Input, Lead::Result, Lead::Both][lead];
        NetConfig { kind: NetKind::Mlp, width, depth, neck, neck_depth, lead, input, levels, radices, pairs, move_margins, half: false }
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn the_kernel_equals_burn(net in any_mlp(), count in 1..30usize) {
        kernel_equals_burn(&kalah("kalah:6x4"), &net, count);
        let game = nim("nim:0,3,20,7");
        kernel_equals_burn(&game, &net, count);
        let heaps = NetConfig { kind: NetKind::Heaps, ..net };
        kernel_equals_burn(&game, &heaps, count);
        kernel_equals_burn(&kayles(), &heaps, count);
    }

    #[test]
    fn skipping_zeros_gives_burns_gradients(net in any_mlp(), count in 1..20usize) {
        shortcuts_give_burns_gradients(&kalah("kalah:6x4"), &net, count);
        let heaps = NetConfig { kind: NetKind::Heaps, ..net };
        shortcuts_give_burns_gradients(&nim("nim:0,13,20,17"), &heaps, count);
        shortcuts_give_burns_gradients(&kayles(), &heaps, count);
    }

    #[test]
    fn a_net_that_has_grown_computes_what_it_did(net in any_mlp(), more in 0..70usize, layers in 0..2usize) {
        let game = kalah("kalah:6x4");
        let small = jittered(&game, &net);
        let net = match net.has_neck() {
            true => NetConfig { width: net.width + more, neck: net.neck + more, neck_depth: net.neck_depth + layers, ..net },
            false => NetConfig { width: net.width + more, neck: net.neck + more, depth: net.depth + layers, ..net },
        };
        let net = NetConfig { pairs: if net.pairs == 0 { layers as u16 } else { net.pairs }, move_margins: true, ..net };
let mut large = Model::untrained(&game, &net, 3).unwrap();
        large.inherit(&small, &game).unwrap();
        let [before, after] = [small, large].map(|model| predict(&Kernel::new(&model, &game).unwrap(), &inputs(&game, 10)));
        prop_assert!(before.logits.iter().zip(&after.logits).all(|(a, b)| (a - b).abs() < 1e-4));
        prop_assert!(before.estimates.iter().zip(&after.estimates).all(|(a, b)| (a.value - b.value).abs() < 1e-4));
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
fn batch_neighbours_change_no_bit() {
    let game = kalah("kalah:6x4");
    let kernel = Kernel::new(&jittered(&game, &NetConfig::default()), &game).unwrap();
    for count in 1..=13 {
        let batch = inputs(&game, count);
        let together = predict(&kernel, &batch);
        for row in 0..count {
            let mut one = Inputs::new(batch.width());
            one.push_from(&batch, row);
            let alone = predict(&kernel, &one);
            assert_eq!(
                (&alone.logits[..], alone.estimates[0]),
                (&together.logits[batch.span(row)], together.estimates[row])
            );
        }
    }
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
    (0..400).for_each(|_| _ = learner.step(|_, _| samples.clone()));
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

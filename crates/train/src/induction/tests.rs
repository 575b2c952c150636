use cairn_core::{Game, GameExt, Limits, Purpose, Stream, argmax};
use cairn_games::AnyGame;
use cairn_net::{Kernel, Model, NetConfig, NetKind};
use cairn_run::{Config, MetricsRow};
use cairn_search::Batch;
use rustc_hash::FxHashMap;

use super::{HeapRules, Induction, Product};

fn train(game: &AnyGame, width: usize, iterations: u64) -> (Model, Induction, Vec<String>) {
    let net = NetConfig { kind: NetKind::Heaps, width, ..NetConfig::default() };
    let config = Config { net, ..Config::general(game.id()) };
    let mut model = Model::untrained(game, &config.net, config.seed).unwrap();
    let shape = model.architecture.clone();
    model.set_weights(Product::new(&shape, &model.weights).into_signs().matrices(&shape));
    let mut rules = HeapRules::read(game).unwrap();
    let (mut induction, mut notices) = (Induction::default(), Vec::new());
    for iteration in 1..=iterations {
        let mut metrics = MetricsRow::default();
        metrics.iteration = iteration;
        let (net, limits) = ((&shape, &model.weights[..]), Limits::default());
        let notify = &mut |text| notices.push(text);
        let weights = induction.iterate(&mut rules, net, &config, &limits, &mut metrics, notify);
        model.set_weights(weights.unwrap());
    }
    (model, induction, notices)
}

fn mover_wins<G: Game>(game: &G, state: G::State, known: &mut FxHashMap<G::State, bool>) -> bool {
    if let Some(ending) = game.ending(&state) {
        return ending.winner() == Some(game.mover(&state));
    }
    if !known.contains_key(&state) {
        let mut moves = game.moves(&state).into_iter();
        let wins = moves.any(|mv| !mover_wins(game, game.play(&state, mv), known));
        known.insert(state, wins);
    }
    known[&state]
}

#[test]
fn the_kernel_plays_what_induction_learned_perfectly() {
    for id in [
        "nim:3,5,9",
        "nim:3,5,7:misere",
        "nim:9,12:take=2,5",
        "grundy:7,9",
        "octal:0.156:7,8",
        "kayles:5,7:misere",
        "grundy:7,8:misere",
    ] {
        let game: AnyGame = id.parse().unwrap();
        let (model, induction, notices) = train(&game, 256, 5);
        assert_eq!((induction.settled(), notices), (game.layout().largest(), vec![]), "{id}");

        let kernel = Kernel::new(&model, &game).unwrap();
        let (mut batch, mut evaluator) = (Batch::new(&game), kernel.evaluator());
        let (mut known, mut random) = (FxHashMap::default(), Stream::new(1, Purpose::Players, &[]));
        for _ in 0..100 {
            let mut state = game.start();
            while game.ending(&state).is_none() {
                batch.clear();
                batch.push(&game, &state);
                batch.evaluate(&mut evaluator);
                let (inference, moves) = (batch.inference(0), game.moves(&state));
                let next = game.play(&state, moves[argmax(inference.logits.iter())]);
                let wins = mover_wins(&game, state, &mut known);
                assert_eq!(inference.estimate.value > 0.0, wins, "{id} {state:?}");
                assert_ne!(mover_wins(&game, next, &mut known), wins, "{id} {state:?}");
                state = game.play(&state, random.pick(&moves));
            }
        }
    }
}

#[test]
fn a_network_that_is_too_narrow_says_that_it_has_stalled() {
    let (_, induction, notices) = train(&"nim:3,3,3".parse().unwrap(), 1, 12);
    assert!(induction.settled() < 3);
    assert!(notices.len() == 1 && notices[0].contains("stalled at heaps of"), "{notices:?}");
}

#[test]
fn a_misere_run_that_fits_nothing_begins_again_but_not_for_ever() {
    let (_, induction, notices) = train(&"nim:3,3,3:misere".parse().unwrap(), 1, 30);
    assert_eq!(induction.restarts, 3, "{notices:?}");
    assert!(notices.len() == 4 && notices[3].contains("stalled"), "{notices:?}");
}

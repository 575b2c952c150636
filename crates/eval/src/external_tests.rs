//! A user's own network and function, as players.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::{Error, Game, Limits, Openings, Position};
use cairn_games::AnyGame;
use cairn_models::builtin_model;
use cairn_net::Kernel;
use cairn_search::{Batch, Outputs};

use crate::arena::Match;
use crate::player::Player;

/// The shipped model, and a network that is made of it, which counts its largest batch.
fn twins(game: &AnyGame, simulations: u32) -> ([Player<AnyGame>; 2], Arc<AtomicUsize>) {
    let (model, limits) = (builtin_model(game).unwrap(), Limits::simulations(simulations));
    let (kernel, rules) = (Kernel::new(&model, game).unwrap(), game.clone());
    let largest = Arc::new(AtomicUsize::new(0));
    let seen = Arc::clone(&largest);
    let network = Player::network(game, limits.clone(), move |cells| {
        let (states, columns) = (rules.decode(cells)?, rules.layout().moves);
        seen.fetch_max(states.len(), Relaxed);
        let mut batch = Batch::new(&rules);
        states.iter().for_each(|state| batch.push(&rules, state));
        batch.evaluate(&mut kernel.evaluator());
        let mut logits = vec![0.0; states.len() * columns];
        let [mut value, mut margin, mut draw] = [const { Vec::new() }; 3];
        for (index, row) in logits.chunks_mut(columns).enumerate() {
            let inference = batch.inference(index);
            for (mv, &logit) in inference.moves.iter().zip(inference.logits) {
                row[mv.index()] = logit;
            }
            value.push(inference.estimate.value);
            margin.push(inference.estimate.margin);
            draw.push(inference.estimate.draw);
        }
        Ok(Outputs::from_logits(logits, value).margin(margin).draw(draw))
    });
    ([Player::model(game, &model, limits).unwrap(), network], largest)
}

fn games(players: [&Player<AnyGame>; 2], game: &AnyGame) -> Vec<crate::Pair> {
    let openings = &Openings::new(game, 3, 1).draw(6);
    Match { players, openings, seed: 1, limits: Limits::NONE, on_pair: &|_, _| {} }
        .play(0..6)
        .unwrap()
}

#[test]
fn a_network_that_is_made_of_a_model_plays_as_the_model() {
    for (id, simulations) in [("kalah:6x4", 100), ("oware", 20), ("nim:3,5,7,7", 30), ("oware", 0)]
    {
        let game: AnyGame = id.parse().unwrap();
        let ([model, network], largest) = twins(&game, simulations);
        for position in Openings::new(&game, 3, 2).draw(10) {
            let search =
                |player: &Player<_>| player.search_moves(&position, &Limits::NONE).unwrap();
            assert_eq!(search(&network), search(&model));
        }
        largest.store(0, Relaxed);
        let random = Player::random(&game);
        assert_eq!(games([&random, &network], &game), games([&random, &model], &game));
        assert!(largest.load(Relaxed) >= 6);
    }
}

#[test]
fn a_function_is_asked_about_a_matchs_games_at_once() {
    let game: AnyGame = "kalah:6x4".parse().unwrap();
    let largest = Arc::new(AtomicUsize::new(0));
    let seen = Arc::clone(&largest);
    let function = Player::function(&game, move |positions| {
        seen.fetch_max(positions.len(), Relaxed);
        let first = |position: &Position<AnyGame>| position.name_line(&position.legal_moves()[..1]);
        Ok(positions.iter().map(first).collect())
    });
    assert_eq!(games([&function, &Player::minimax(&game, Limits::depth(2))], &game).len(), 6);
    assert!(largest.load(Relaxed) >= 10);
}

#[test]
fn a_networks_faults_are_errors_that_name_them() {
    type Fault = fn(usize) -> cairn_core::Result<Outputs>;
    let faults: [(Fault, &str); 5] = [
        (|_| Err(Error::input("mine")), "mine"),
        (|n| Ok(Outputs::new(vec![1.0; 3 * n], vec![f32::NAN; n])), "value has NaN"),
        (|n| Ok(Outputs::new(vec![-1.0; 3 * n], vec![0.0; n])), "softmax"),
        (|n| Ok(Outputs::new(vec![1.0; 2 * n], vec![0.0; n])), "not 3 for each"),
        (|n| Ok(Outputs::new(vec![1.0; 3 * n], vec![0.0; n]).margin(Vec::new())), "margin has 0"),
    ];
    let game: AnyGame = "kalah:3x3".parse().unwrap();
    let (start, width) = (Position::start(&game), game.layout().cells.len());
    for (fault, cause) in faults {
        let calls = AtomicUsize::new(0);
        // The fault comes in the middle of a search.
        let player = Player::network(&game, Limits::simulations(100), move |cells| {
            let count = cells.len() / width;
            match calls.fetch_add(1, Relaxed) {
                0..3 => Ok(Outputs::new(vec![1.0; 3 * count], vec![0.0; count])),
                _ => fault(count),
            }
        });
        let alone = player.search(&start, &Limits::NONE).unwrap_err();
        let batched = player.choices_at_once([start.clone()].into_iter(), &Limits::NONE);
        for error in [alone, batched.unwrap_err()] {
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}

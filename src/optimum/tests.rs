use super::*;
use crate::budget::Budget;
use crate::game::{Game, GameExt, History, Outcome, Seat};
use crate::games::Kit;
use crate::oracle::DEFAULT_BUDGET;
use crate::player::{Caps, Player};
use crate::testing::{kalah, nim, player, untrained};

const SOLVING: Solving = Solving { budget: DEFAULT_BUDGET, stop: None, on_progress: |_, _, _| {} };

fn measure<G: Game>(kit: &Kit<G>, spec: &str) -> Scorecard {
    let set = TestSet::complete(kit, &every_position(kit).unwrap(), &SOLVING);
    Scorecard::measure(&kit.game, &set, &player(kit, spec), 1, &Caps::default()).unwrap()
}

#[test]
fn perfect_play_scores_perfectly_in_every_group() {
    let card = measure(&kalah("kalah:3x3"), "perfect");
    assert_eq!((card.stages.len(), card.seats.len(), card.worst.len()), (3, 2, 0));
    assert_eq!(
        card.stages.iter().map(|stage| stage.summary.positions).sum::<usize>(),
        card.overall.positions
    );
    for summary in card.stages.iter().chain(&card.seats).map(|group| &group.summary) {
        assert_eq!(
            (summary.accuracy, summary.stones_lost, summary.value_error),
            (Some(1.0), Some(0.0), Some(0.0))
        );
    }
}

#[test]
fn accuracy_counts_decisive_positions_only() {
    // Only 0,2 and 1,2 offer a choice of result. Depth 1 sees the win in the first alone.
    let card = measure(&nim("nim:1,2"), "minimax:1");
    let summary = card.overall;
    assert_eq!((summary.positions, summary.decisive, summary.accuracy), (5, 2, Some(0.5)));
    assert_eq!((summary.won_positions, summary.won_accuracy), (4, Some(0.75)));
    assert!((summary.chance.unwrap() - (1.0 / 2.0 + 1.0 / 3.0) / 2.0).abs() < 1e-12);
    assert_eq!(
        (card.worst[0].position.as_str(), card.worst[0].best_move.as_str()),
        ("1,2", "h2-1")
    );
}

#[test]
fn the_random_player_scores_the_chance_level() {
    let summary = measure(&nim("nim:1,3,5,7,9"), "random").overall;
    assert!((summary.accuracy.unwrap() - summary.chance.unwrap()).abs() < 0.02);
}

#[test]
fn a_value_that_always_says_win_gets_no_credit_for_nims_many_wins() {
    let kit = nim("nim:1,3,5,7");
    let mut model =
        crate::net::Model::untrained(&kit.game, &crate::net::NetSettings::default(), 1).unwrap();
    model.weights.last_mut().unwrap().values[0] = 50.0;
    let optimist =
        Player::network(&kit.game, crate::net::Kernel::new(&model, &kit.game).unwrap().into(), 0);
    let set = TestSet::complete(&kit, &every_position(&kit).unwrap(), &SOLVING);
    let summary =
        Scorecard::measure(&kit.game, &set, &optimist, 1, &Caps::default()).unwrap().overall;
    assert!((summary.value_error.unwrap() - 1.0).abs() < 1e-6);
    assert!((summary.calibration_error.unwrap() - 0.5).abs() < 1e-6);
}

#[test]
fn a_set_is_cached_for_its_budget_with_its_unsolved_count() {
    let (kit, cache) = (kalah("kalah:6x4"), tempfile::tempdir().unwrap());
    let sampling = Sampling { count: 30, stones: 20, seed: 1 };
    let starved = TestSet::sampled(
        &kit,
        sampling,
        &Solving { budget: Budget::nodes(1), ..SOLVING },
        Some(cache.path()),
    );
    assert!(starved.unsolved > 0 && starved.unsolved + starved.cases.len() == 30);
    let solved = TestSet::sampled(&kit, sampling, &SOLVING, Some(cache.path()));
    let no_solving =
        |budget| Solving { budget, on_progress: |_, _, _| panic!("not cached"), ..SOLVING };
    let cached = |budget| TestSet::sampled(&kit, sampling, &no_solving(budget), Some(cache.path()));
    assert_eq!(cached(Budget::nodes(1)).unsolved, starved.unsolved);
    let cached = cached(DEFAULT_BUDGET);
    let content = |set: &TestSet<_>| {
        set.cases.iter().map(|case| (case.state, case.margins.clone())).collect::<Vec<_>>()
    };
    assert_eq!((solved.cases.len(), content(&solved)), (30, content(&cached)));
}

fn check_exploit<G: Game>(kit: &Kit<G>, seat: Seat) {
    let run = |player: &Player<'_, G>, nodes| {
        exploit(kit, player, seat, Budget::nodes(nodes), |_, _, _| {}).unwrap()
    };
    let perfect = player(kit, "perfect");
    assert_eq!(run(&perfect, u64::MAX).verdict, Verdict::Optimal);
    assert_eq!(run(&perfect, 3).verdict, Verdict::Unknown);

    let novice = Player::network(&kit.game, untrained(&kit.game), 0);
    let finding = run(&novice, u64::MAX);
    assert_eq!(finding.verdict, Verdict::Exploitable);
    let game = finding.refutation.unwrap();
    assert!(Some(game.ending().unwrap().outcome(seat)) < finding.theory);
    let mut replayed = History::from_start(&kit.game);
    for &mv in game.played() {
        if replayed.mover() == seat {
            let mut random = crate::seed::Stream::new(9, crate::seed::Purpose::Players, &[]);
            assert_eq!(
                novice.agent().choose(&replayed, &mut random, &Caps::default()).unwrap().mv,
                mv
            );
        }
        assert!(kit.game.moves(replayed.state()).contains(&mv));
        replayed.play(mv);
    }
}

#[test]
fn exploit_certifies_perfect_and_refutes_a_novice_with_its_own_moves() {
    check_exploit(&kalah("kalah:4x3"), Seat::First);
    check_exploit(&kalah("kalah:5x1"), Seat::Second);
    check_exploit(&nim("nim:1,3,5,7,9"), Seat::First);
    check_exploit(&nim("nim:1,3,5,7:misere"), Seat::Second);
}

#[test]
fn exploit_has_nothing_to_prove_from_a_lost_seat_and_refuses_dice() {
    let kit = nim("nim:1,3,5,7");
    let run = |spec| exploit(&kit, &player(&kit, spec), Seat::First, DEFAULT_BUDGET, |_, _, _| {});
    let finding = run("minimax:1").unwrap();
    assert_eq!((finding.verdict, finding.theory), (Verdict::Optimal, Some(Outcome::Loss)));
    assert!(run("random").is_err() && run("minimax:5ms").is_err());
}

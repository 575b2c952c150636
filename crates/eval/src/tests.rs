use cairn_core::{Game, Limits, Outcome, Position, Seat};
use cairn_net::{Model, NetConfig};
use cairn_solve::Solver;
use cairn_testkit::{kalah, nim};

use crate::accuracy::{Evaluation, TestSet, every_position};
use crate::exploit::{Verdict, exploit};
use crate::player::Player;
use crate::testing::{player, solver, untrained};

fn measure<G: Game>(solver: &Solver<G>, spec: &str) -> Evaluation {
    let set = TestSet::complete(solver, &every_position(solver).unwrap(), &Limits::NONE);
    Evaluation::measure(solver, &set, &player(solver, spec), None, 1, usize::MAX, &Limits::NONE)
        .unwrap()
}

#[test]
fn perfect_play_scores_perfectly_in_every_group() {
    let card = measure(&solver(kalah("kalah:3x3")), "perfect");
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
    let card = measure(&solver(nim("nim:1,2")), "minimax:1");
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
    let summary = measure(&solver(nim("nim:1,3,5,7,9")), "random").overall;
    assert!((summary.accuracy.unwrap() - summary.chance.unwrap()).abs() < 0.02);
}

#[test]
fn a_value_that_always_says_win_gets_no_credit_for_nims_many_wins() {
    let solver = solver(nim("nim:1,3,5,7"));
    let mut model = Model::untrained(solver.game(), &NetConfig::default(), 1).unwrap();
    model.weights.last_mut().unwrap().values[0] = 50.0;
    let optimist = Player::model(solver.game(), &model, Limits::simulations(0)).unwrap();
    let set = TestSet::complete(&solver, &every_position(&solver).unwrap(), &Limits::NONE);
    let summary =
        Evaluation::measure(&solver, &set, &optimist, None, 1, 0, &Limits::NONE).unwrap().overall;
    assert!((summary.value_error.unwrap() - 1.0).abs() < 1e-6);
    assert!((summary.calibration_error.unwrap() - 0.5).abs() < 1e-6);
}

fn check_exploit<G: Game>(solver: &Solver<G>, seat: Seat) {
    let run =
        |player: &Player<G>, nodes| exploit(solver, player, seat, &Limits::nodes(nodes)).unwrap();
    let perfect = player(solver, "perfect");
    assert_eq!(run(&perfect, u64::MAX).verdict, Verdict::Optimal);
    assert_eq!(run(&perfect, 3).verdict, Verdict::Unknown);

    let novice = untrained(solver.game(), 0);
    let finding = run(&novice, u64::MAX);
    assert_eq!(finding.verdict, Verdict::Exploitable);
    assert!(finding.result.is_some() && finding.result < finding.theory);
    let mut replayed = Position::start(solver.game());
    for mv in finding.line.split(' ') {
        if replayed.mover() == seat {
            assert_eq!(novice.search(&replayed, &Limits::NONE).unwrap().best_move, mv);
        }
        replayed = replayed.play(mv).unwrap();
    }
    assert_eq!(replayed.ending().map(|ending| ending.outcome(seat)), finding.result);
}

#[test]
fn exploit_certifies_perfect_and_refutes_a_novice_with_its_own_moves() {
    check_exploit(&solver(kalah("kalah:4x3")), Seat::First);
    check_exploit(&solver(kalah("kalah:5x1")), Seat::Second);
    check_exploit(&solver(nim("nim:1,3,5,7,9")), Seat::First);
    check_exploit(&solver(nim("nim:1,3,5,7:misere")), Seat::Second);
}

#[test]
fn exploit_has_nothing_to_prove_from_a_lost_seat_and_refuses_dice() {
    let solver = solver(nim("nim:1,3,5,7"));
    let run = |spec| exploit(&solver, &player(&solver, spec), Seat::First, &Limits::NONE);
    let finding = run("minimax:1").unwrap();
    assert_eq!((finding.verdict, finding.theory), (Verdict::Optimal, Some(Outcome::Loss)));
    assert!(run("random").is_err() && run("minimax:5ms").is_err());
}

#[test]
fn an_engines_path_keeps_its_backslashes_on_windows() {
    let words = crate::spec::command_words(r#"C:\engines\a.exe "b c""#, true);
    assert_eq!(words, [r"C:\engines\a.exe", "b c"]);
}

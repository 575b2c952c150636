use cairn_core::{Game, Limits, Openings, Position};
use cairn_solve::{OracleExt, Question};
use cairn_stats::Sprt;
use cairn_testkit::{kalah, nim};

use super::balanced::balanced;
use super::matches::{Match, Pair};
use crate::player::Player;
use crate::testing::{player, solver, untrained};

fn contest<'a, G: Game>(players: [&'a Player<G>; 2], openings: &'a [Position<G>]) -> Match<'a, G> {
    Match { players, openings, seed: 1, limits: Limits::NONE, on_pair: &|_, _| {} }
}

#[test]
fn deterministic_players_get_distinct_games_from_both_seats() {
    let solver = solver(kalah("kalah:6x4"));
    let (a, b) = (player(&solver, "minimax:1"), player(&solver, "minimax:3"));
    // More than there are of three plies.
    let openings = Openings::new(solver.game(), 3, 1).draw(250);
    let contest = contest([&a, &b], &openings);
    let played = contest.play(0..250).unwrap();
    let score = contest.result(solver.oracle(), &played);
    assert!(score.distinct_games > 490 && score.losses > score.wins, "{score:?}");
    for (opening, pair) in openings.iter().zip(&played) {
        assert!(pair.iter().all(|game| game.moves.starts_with(opening.played())));
    }
    assert_ne!(openings[0].played(), Openings::new(solver.game(), 3, 2).next().unwrap().played());
}

#[test]
fn a_game_alone_equals_that_game_inside_a_match() {
    let solver = solver(kalah("kalah:6x4"));
    let openings: Vec<_> = Openings::new(solver.game(), 3, 1).take(12).collect();
    let network = untrained(solver.game(), 30);
    for opponent in ["minimax:5", "mcts:30", "random"].map(|spec| player(&solver, spec)) {
        let contest = contest([&network, &opponent], &openings);
        let alone: Vec<Pair> =
            (0..12).flat_map(|number| contest.play(number..number + 1).unwrap()).collect();
        assert_eq!(contest.play(0..12).unwrap(), alone);
    }
}

#[test]
fn repeated_pairs_are_played_but_are_no_new_evidence() {
    let solver = solver(kalah("kalah:1x1"));
    let openings: Vec<_> = Openings::new(solver.game(), 3, 1).take(10).collect();
    let minimax = player(&solver, "minimax:2");
    let contest = contest([&minimax, &minimax], &openings);
    let score = contest.result(solver.oracle(), &contest.play(0..10).unwrap());
    assert_eq!(
        (score.draws, score.distinct_games, score.pairs.to_string()),
        (20, 1, "DD:1".to_owned())
    );
    assert_eq!(
        contest
            .play_sequentially(Sprt { elo: 20.0 }, 1000, 32, |pairs| contest.play(pairs))
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn conversions_count_only_the_starts_that_theory_gives_the_challenger() {
    let solver = solver(nim("nim:3,5,7,9"));
    let openings: Vec<_> = Openings::new(solver.game(), 1, 1).take(20).collect();
    let [perfect, random] = ["perfect", "random"].map(|spec| player(&solver, spec));
    let conversions = |players| {
        let contest = contest(players, &openings);
        let result = contest.result(solver.oracle(), &contest.play(0..20).unwrap());
        result.won_starts.zip(result.converted)
    };
    assert_eq!(conversions([&perfect, &perfect]), Some((20, 20)));
    assert_eq!(conversions([&random, &perfect]), Some((20, 0)));
    assert_eq!(conversions([&perfect, &random]), Some((20, 0)));
    assert_eq!(conversions([&random, &random]), None);
}

#[test]
fn balanced_openings_are_nearly_level() {
    let solver = solver(kalah("kalah:4x3"));
    let openings =
        balanced(&solver, Openings::new(solver.game(), 3, 1), 15, &Limits::NONE).unwrap();
    assert_eq!(openings.len(), 15);
    for opening in openings {
        let margin =
            solver.oracle().solve(&opening, Question::Margin, &mut Limits::NONE.start()).margin();
        assert!(margin.unwrap().abs() <= 2);
    }
}

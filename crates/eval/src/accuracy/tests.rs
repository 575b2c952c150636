use cairn_core::{ErrorKind, Game, Limits, Position, Progress};
use cairn_run::Boards;
use cairn_solve::{Solver, SolverConfig};
use cairn_testkit::{kalah, mancala, nim};
use rustc_hash::FxHashSet;

use super::{AccuracyTest, Sampling, TestSet, every_position, listed_count};
use crate::testing::{player, solver};

fn content<G: Game>(set: &TestSet<G>) -> FxHashSet<(G::State, Box<[i16]>)> {
    set.cases.iter().map(|case| (case.state, case.margins.clone())).collect()
}

#[test]
fn a_set_is_cached_for_its_budget_with_its_unsolved_count() {
    let cache = tempfile::tempdir().unwrap();
    let sampled = |progress, limits| {
        let mut config = SolverConfig::with_memory(1 << 26);
        config.cache = Some(cache.path().into());
        config.progress = progress;
        let solver = Solver::with_config(&kalah("kalah:6x4"), config);
        let sampling = Sampling { count: 30, stones: 20, seed: 1, from_games: false };
        TestSet::sampled(&solver, sampling, &limits)
    };
    let starved = sampled(Progress::default(), Limits::nodes(1));
    assert!(starved.unsolved > 0);
    let solved = sampled(Progress::default(), Limits::NONE);
    let cached = |limits| sampled(Progress::new(|_| panic!("not cached")), limits);
    assert_eq!(cached(Limits::nodes(1)).unsolved, starved.unsolved);
    let cached = cached(Limits::NONE);
    assert_eq!((solved.cases.len(), content(&solved)), (30, content(&cached)));
    assert_eq!((cached.stones, cached.max_stones), (solved.stones, Some(20)));
}

#[test]
fn no_figure_comes_from_the_positions_that_happen_to_be_solved() {
    let solver = solver(mancala("congkak"));
    let test = AccuracyTest::new(&solver).count(60).stones(40).limits(Limits::nodes(5000));
    let error = test.run(&player(&solver, "minimax:1")).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsolved && error.to_string().contains("easy"), "{error}");
}

#[test]
fn a_stage_is_measured_whole_or_not_at_all() {
    let test = || AccuracyTest::new(&solver(kalah("kalah:6x6"))).count(60);
    let random = player(&solver(kalah("kalah:6x6")), "random");
    let evaluation = test().limits(Limits::nodes(30_000)).run(&random).unwrap();
    let most = evaluation.max_stones.unwrap();
    assert!(evaluation.unsolved > 0 && most < 32, "{evaluation:?}");

    let solver = solver(kalah("kalah:6x6"));
    let sampling = Sampling { count: 60, stones: 32, seed: 1, from_games: false };
    let mut drawn = sampling.draw(&solver, &Limits::NONE.start());
    drawn.retain(|state| solver.game().stones_in_play(state) <= most);
    assert_eq!(evaluation.overall.positions, drawn.len());

    let asked = test().stones(32).limits(Limits::nodes(30_000)).run(&random);
    assert_eq!(asked.unwrap_err().kind(), ErrorKind::Unsolved);
}

#[test]
fn a_count_takes_a_sample_of_the_usual_positions() {
    fn check<G: Game>(solver: &Solver<G>, count: usize) {
        let test = || AccuracyTest::new(solver);
        let whole = content(&test().solved().unwrap());
        let part = test().count(count).solved().unwrap();
        assert!(content(&part).len() == count && content(&part).is_subset(&whole));
        assert!(!part.is_complete);
    }
    check(&solver(kalah("kalah:6x4")), 2500);
    check(&solver(kalah("kalah:3x2")), 100);
    check(&solver(nim("nim:3,5,7")), 100);

    let solver = solver(kalah("kalah:6x4"));
    let late = AccuracyTest::new(&solver).stones(30).solved().unwrap();
    assert!(content(&late).is_subset(&content(&TestSet::shipped(solver.game()).unwrap())));
    assert_eq!((late.stones.1, late.max_stones), (30, Some(30)));
}

#[test]
fn positions_for_training_have_no_board_of_a_test_position() {
    fn check<G: Game>(solver: &Solver<G>, stones: u32, tested: &TestSet<G>) {
        let (game, boards) = (solver.game(), Boards::of(solver.game()));
        let keys = |set: &TestSet<G>| -> FxHashSet<Vec<u64>> {
            set.cases.iter().map(|case| boards.key(game, &case.state)).collect()
        };
        let training = AccuracyTest::new(solver).count(400).stones(stones).seed(2);
        let training = training.solved().unwrap();
        assert!(training.cases.len() == 400 && keys(&training).is_disjoint(&keys(tested)));
        // Unless they were kept apart, the same seed would draw some.
        let sampling = Sampling { count: 400, stones, seed: 2, from_games: false };
        assert!(
            !keys(&TestSet::sampled(solver, sampling, &Limits::NONE)).is_disjoint(&keys(tested))
        );
    }
    let shipped = solver(kalah("kalah:6x4"));
    check(&shipped, 14, &TestSet::shipped(shipped.game()).unwrap());
    let drawn = solver(nim("nim:7,7,7,7,7,7,7"));
    check(&drawn, 49, &AccuracyTest::new(&drawn).solved().unwrap());

    let small = AccuracyTest::new(&solver(nim("nim:3,5"))).count(5).seed(2).solved();
    assert!(small.is_err_and(|error| error.to_string().contains("is a test position")));
}

#[test]
fn heaps_are_counted_as_they_would_be_listed() {
    for id in ["nim:3,5,7", "nim:4,6:take=1,3:misere", "nim:99,99,99,99"] {
        let solver = solver(nim(id));
        let with_the_empty_board = every_position(&solver).map(|all| all.len() + 1);
        assert_eq!(listed_count(&solver), with_the_empty_board, "{id}");
    }
}

#[test]
fn a_repeated_position_counts_once() {
    let solver = solver(nim("nim:3,5,7"));
    let parse = |text| Position::parse(solver.game(), text).unwrap();
    let once = ["1,2,4", "3,5,7", "0,2,5"].map(parse);
    let many = once.iter().cycle().take(300).cloned().collect();
    let summary = |positions| {
        let test = AccuracyTest::new(&solver).positions(positions);
        let summary = test.run(&player(&solver, "minimax:1")).unwrap().overall;
        (summary.positions, summary.accuracy_low, summary.accuracy_high)
    };
    assert_eq!(summary(many), summary(once.into()));
}

#[test]
fn a_file_reads_back_however_it_was_saved_but_only_for_its_own_rules() {
    let game = kalah("kalah:4x3");
    let set = AccuracyTest::new(&solver(game)).count(20).decisive().unwrap();
    let text = String::from_utf8(set.to_csv(&game)).unwrap();
    let (title, table) = text.split_once('\n').unwrap();
    let rows = table.split_once('\n').unwrap().1;
    for saved in [text.replace(',', ";"), format!("\"{title}\",\n{table}"), text.clone() + rows] {
        let read = TestSet::from_csv(&game, &saved).unwrap().unwrap();
        assert_eq!((read.cases.len(), content(&read)), (20, content(&set)));
    }
    assert!(TestSet::from_csv(&kalah("kalah:4x3:empty-capture"), &text).unwrap().is_none());
    let refusals = [
        (text.replace("version 1", "version 12"), "format version 12"),
        (format!("{text}3-3-3-3-3-3-3-3-0-0-S,4 0\n"), "line 23: `4 0` is not a margin for each"),
    ];
    for (saved, cause) in refusals {
        let error = TestSet::from_csv(&game, &saved).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

use std::fs;
use std::path::Path;

use cairn_core::{Game, Limits, Openings, Position, thread_pool};
use cairn_net::{Model, NetConfig};
use cairn_testkit::{Loop, kalah, mancala, nim};

use super::{ProofSearch, ProofVerdict, verify};
use crate::config::SolverConfig;
use crate::oracle::{OracleExt, Question};
use crate::solver::Solver;

/// With no tables to speak of, so that proofs go deep.
fn solver<G: Game>(game: &G) -> Solver<G> {
    Solver::with_config(game, SolverConfig::with_memory(1 << 20))
}

fn untrained<G: Game>(game: &G) -> Model {
    Model::untrained(game, &NetConfig { width: 8, ..NetConfig::default() }, 1).unwrap()
}

fn agrees_with_the_solver<G: Game>(game: G) {
    let folder = tempfile::tempdir().unwrap();
    for (number, position) in Openings::new(&game, 2, 1).take(6).enumerate() {
        let path = folder.path().join(number.to_string());
        let search = ProofSearch::new(&solver(&game));
        let search =
            if number % 2 == 0 { search.guide(&untrained(&game)).unwrap() } else { search };
        let verdict = search.run(&position, &path, &Limits::NONE).unwrap().verdict;
        let wins = solver(&game)
            .oracle()
            .solve(&position, Question::AtLeast(1), &mut Limits::NONE.start())
            .lower
            >= 1;
        assert_eq!(
            verdict,
            if wins { ProofVerdict::Proved } else { ProofVerdict::Refuted },
            "{position:?}"
        );
        assert_eq!(path.exists(), wins);
        assert!(!wins || verify(&solver(&game), &path, &Limits::NONE).unwrap().valid);
    }
}

#[test]
fn verdicts_agree_with_the_solver_with_a_bad_guide_or_none() {
    agrees_with_the_solver(kalah("kalah:4x4"));
    agrees_with_the_solver(nim("nim:2,3,5:misere"));
    agrees_with_the_solver(mancala("oware:2x3"));
}

#[test]
fn the_exact_margin_is_proved_and_no_more() {
    let folder = tempfile::tempdir().unwrap();
    let [exact, beyond] = ["exact", "beyond"].map(|name| folder.path().join(name));
    let solver = solver(&kalah("kalah:4x3"));
    let start = Position::start(solver.game());
    let prove =
        |margin, path| ProofSearch::new(&solver).margin(margin).run(&start, path, &Limits::NONE);
    assert_eq!(prove(7, &beyond).unwrap().verdict, ProofVerdict::Refuted);
    assert_eq!(prove(6, &exact).unwrap().verdict, ProofVerdict::Proved);
    let found = verify(&solver, &exact, &Limits::NONE).unwrap();
    assert!(found.valid && found.margin == 6);
    assert!(prove(5, &exact).is_err());

    fs::write(&beyond, fs::read_to_string(&exact).unwrap().replace("margin 6", "margin 7"))
        .unwrap();
    assert!(!verify(&solver, &beyond, &Limits::NONE).unwrap().valid);
}

#[test]
fn every_call_keeps_its_work() {
    let folder = tempfile::tempdir().unwrap();
    let [path, unfinished] = ["proof", "proof.unfinished"].map(|name| folder.path().join(name));
    let game = kalah("kalah:6x4");
    let model =
        Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/kalah-6x4.safetensors"));
    let search = ProofSearch::new(&solver(&game)).guide(&model.unwrap()).unwrap();
    let mut examined = 0;
    for threads in 1..=3 {
        let prove = || search.run(&Position::start(&game), &path, &Limits::nodes(1)).unwrap();
        let result = thread_pool(threads).unwrap().install(prove);
        assert!(result.verdict == ProofVerdict::Unknown && result.positions > examined);
        assert!(unfinished.exists() && !path.exists());
        assert!(threads < 3 || result.defences.iter().any(|defence| defence.open > 0));
        examined = result.positions;
    }
}

fn fault<G: Game>(
    game: &G,
    folder: &Path,
    id: &str,
    position: &str,
    answers: &str,
) -> Option<String> {
    let path = folder.join("certificate");
    fs::write(
        &path,
        format!("Cairn certificate, version 1\ngame {id}\nposition {position}\n{answers}\n"),
    )
    .unwrap();
    verify(&solver(game), &path, &Limits::NONE).unwrap().fault
}

#[test]
fn a_losing_move_a_missing_defence_and_other_rules_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let game = nim("nim:1,2");
    let check = |answers: &str| fault(&game, folder.path(), "nim:1,2", "1,2", answers);
    assert_eq!([check("h2-1 h2-1 h1-1"), check("h2-1 * *"), check("*")], [None, None, None]);
    for (answers, cause) in [
        ("h2-2", "does not win"),
        ("h1-1 *", "does not win"),
        ("h2-1 h2-1", "has no answer"),
        ("h2-1 h1-1 h2-1", "not a legal move"),
        ("h2-1 * * *", "answers to no defence"),
    ] {
        assert!(check(answers).unwrap().contains(cause), "{answers}: {:?}", check(answers));
    }
    let misere = nim("nim:1,2:misere");
    assert!(fault(&misere, folder.path(), "nim:1,2", "1,2", "*").unwrap().contains("it is about"));
    assert!(
        fault(&misere, folder.path(), "nim:1,2:misere", "1,2", "h2-1 * *")
            .unwrap()
            .contains("finds no win")
    );
}

#[test]
fn a_cycle_does_not_prove_itself() {
    let folder = tempfile::tempdir().unwrap();
    let game = Loop { ends_on_repetition: false, ply_cap: 10_001 };
    let check = |answers: &str| fault(&game, folder.path(), "loop", "first", answers);
    thread_pool(1).unwrap().install(|| {
        assert!(check("1").unwrap().contains("does not win"));
        assert!(check(&"1 ".repeat(3000)).is_some());
    });
}

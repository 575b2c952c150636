use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use cairn_core::{Game, Limits, Openings, Position, Progress, Stop, Update, thread_pool};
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

/// Proves `kalah:6x3` until `most` parts are done. Returns also how many there were to do.
fn prove_some(path: &Path, most: u64) -> (ProofVerdict, u64) {
    let game = kalah("kalah:6x3");
    let (stop, parts) = (Stop::new(), Arc::new(Mutex::new(None)));
    let mut config = SolverConfig::with_memory(1 << 20);
    config.progress = Progress::new({
        let (stop, parts) = (stop.clone(), parts.clone());
        move |update| {
            if let Update::Task { name: "proving", done, total } = update {
                parts.lock().unwrap().get_or_insert(total);
                if done == most {
                    stop.raise();
                }
            }
        }
    });
    let model =
        Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/kalah-6x3.safetensors"));
    let search = ProofSearch::new(&Solver::with_config(&game, config));
    let mut search = search.guide(&model.unwrap()).unwrap();
    search.parts = 10;
    let prove = || search.run(&Position::start(&game), path, &Limits::NONE.until(&stop)).unwrap();
    let verdict = thread_pool(1).unwrap().install(prove).verdict;
    (verdict, parts.lock().unwrap().unwrap())
}

#[test]
fn a_proof_resumes_after_its_last_whole_part() {
    let folder = tempfile::tempdir().unwrap();
    let [path, journal] = ["proof", "proof.unfinished"].map(|name| folder.path().join(name));
    let (verdict, parts) = prove_some(&path, 4);
    assert!(verdict == ProofVerdict::Unknown && !path.exists());

    // A kill tears the fourth part's line.
    let saved = fs::read(&journal).unwrap();
    fs::write(&journal, &saved[..saved.len() - 3]).unwrap();
    assert_eq!(prove_some(&path, u64::MAX), (ProofVerdict::Proved, parts - 3));
    assert!(!journal.exists());
    assert!(verify(&solver(&kalah("kalah:6x3")), &path, &Limits::NONE).unwrap().valid);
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
    let game = Loop { ends_on_repetition: false, ply_cap: 10_000 };
    assert!(fault(&game, folder.path(), "loop", "first", "1").is_some());
    assert!(fault(&game, folder.path(), "loop", "first", &"1 ".repeat(3000)).is_some());
}

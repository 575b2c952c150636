//! The library as another crate uses it.
#![cfg(feature = "train")]

use std::ops::ControlFlow;

use cairn::games::{Kalah, Mancala};
use cairn::{
    Arena, ErrorKind, Event, Limits, Model, Player, Position, Solver, Stop, Trainer, builtin_model,
    load_player,
};
use cairn_testkit::{kalah, mancala};
use tempfile::{TempDir, tempdir};

fn trainer(folder: &TempDir) -> Trainer<Kalah> {
    let trainer = Trainer::new(&kalah("kalah:3x2")).dir(folder.path());
    trainer.set("net.width", 16).set("selfplay.games", 32).set("evaluation.pairs", 2)
}

fn go_on(_: Event<'_>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

#[test]
fn a_run_that_its_callback_stopped_resumes_to_the_same_model() {
    let [whole, parts] = [(); 2].map(|()| tempdir().unwrap());
    assert!(!trainer(&whole).run(&Limits::iterations(4), go_on).unwrap().interrupted);

    let stopped = trainer(&parts).run(&Limits::iterations(4), |event| match event {
        Event::Iteration(iteration) if iteration.metrics.iteration == 2 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert!(stopped.is_ok_and(|run| run.interrupted && run.iteration == Some(2)));
    assert!(parts.path().join("report.html").exists());

    trainer(&parts).run(&Limits::iterations(4), go_on).unwrap();
    let [whole, parts] =
        [whole, parts].map(|folder| Model::load(folder.path()).unwrap().to_bytes());
    assert!(whole == parts);
}

#[test]
fn the_adversary_follows_self_play_that_has_a_limit() {
    let folder = tempdir().unwrap();
    let trainer = trainer(&folder).then_unbeatable();
    assert!(trainer.run(&Limits::NONE, go_on).unwrap_err().to_string().contains("needs a limit"));
    let run = trainer.run(&Limits::iterations(2), go_on).unwrap();
    assert!(run.unbeatable && run.iteration > Some(2));
}

#[test]
fn a_panic_in_the_callback_is_an_error_that_the_page_shows() {
    let folder = tempdir().unwrap();
    let failed = trainer(&folder).run(&Limits::iterations(4), |event| {
        assert!(!matches!(event, Event::Iteration(log) if log.metrics.iteration == 1), "a fuse");
        ControlFlow::Continue(())
    });
    assert_eq!(failed.unwrap_err().kind(), ErrorKind::Internal);
    assert!(std::fs::read_to_string(folder.path().join("report.html")).unwrap().contains("a fuse"));
}

#[test]
fn a_bad_setting_is_refused_before_anything_is_written() {
    let folder = tempdir().unwrap();
    for (key, value, cause) in [
        ("net.widht", "8", "`net.width`"),
        ("game", "oware", "cannot change it"),
        ("evaluation.opponents", "uci:true", "evaluation.opponents"),
    ] {
        let error =
            trainer(&folder).set(key, value).run(&Limits::iterations(0), go_on).unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(cause), "{error}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn errors_have_kinds_and_no_advice_about_flags() {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    let solver = Solver::new(&kalah("kalah:3x2"));
    let random = || Player::random(solver.game());
    let arena = || Arena::new(&solver).player(random()).player(random());
    let stop = Stop::new();
    stop.raise();
    let errors = [
        (trainer(&folder).run(&Limits::iterations(0), go_on).err(), ErrorKind::FolderTaken),
        (arena().dir(folder.path()).run().err(), ErrorKind::FolderTaken),
        (arena().until(&stop).run().err(), ErrorKind::Stopped),
        (builtin_model(solver.game()).err(), ErrorKind::NoModel),
        (load_player(&solver, "minimax:x").err(), ErrorKind::Input),
    ];
    for (error, kind) in errors {
        let error = error.unwrap();
        assert!(error.kind() == kind && !error.to_string().contains("--"), "{error:?}");
    }
}

#[test]
fn a_position_of_another_game_of_the_same_type_is_refused() {
    let [oware, congkak]: [Mancala; 2] = ["oware", "congkak"].map(mancala);
    let position = Position::start(&congkak);
    assert!(Solver::new(&oware).solve(&position, &Limits::nodes(10)).is_err());
    assert!(Player::random(&oware).search(&position, &Limits::NONE).is_err());
}

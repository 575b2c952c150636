//! Settings files and defaults.

use crate::Sandbox;
use crate::figures::with_cases;
use crate::training::train;

#[test]
fn a_file_is_read_as_toml_whatever_numbers_it_has() {
    let cairn = with_cases();
    train(&cairn, "quoted-key.toml --iterations 0 --out quoted");
    let stored = cairn.read("quoted/config.toml");
    assert!(stored.contains("seed = 3") && stored.contains("cpuct = 1.414"), "{stored}");

    train(&cairn, "kalah:4x3 --iterations 0 --out a#1");
    train(&cairn, "hash-in-path.toml --iterations 0 --out run");
    assert!(cairn.read("run/config.toml").contains("initial_model = \"a#1\""));
    assert!(train(&cairn, "run --iterations 1").starts_with("Resuming after iteration 0."));
}

#[test]
fn a_removed_setting_is_unknown_when_it_is_typed() {
    let cairn = Sandbox::new();
    cairn.write("mine.toml", "game = 'kalah:3x2'\ntrain.sparsity = 0.1");
    for arguments in [
        "train mine.toml",
        "train kalah:3x2 --set search.cache=1",
        "sweep kalah:3x2 --vary search.cache=1,2",
    ] {
        cairn.refuses(&format!("{arguments} --iterations 0"), "unknown setting");
    }
}

#[test]
fn halusa_has_the_defaults_of_a_game_with_a_score_and_no_relay() {
    let cairn = Sandbox::new();
    cairn.run("train halusa --iterations 0 --set evaluation.pairs=0 --out run", "");
    let stored = cairn.read("run/config.toml");
    for line in ["pairs = 8", "move_margins = true", "start = 8000000"] {
        assert!(stored.contains(line), "{stored}");
    }
}

#[test]
fn boards_that_a_run_has_seen_cannot_be_held_out_later() {
    let cairn = Sandbox::new();
    train(&cairn, "kalah:3x2 --iterations 1 --set selfplay.held_out=0.1 --out run");
    cairn.refuses("train run --iterations 2 --set selfplay.held_out=0.2", "cannot rise");
}

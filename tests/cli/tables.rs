//! Endgame tables and the endings that they measure.

use crate::{Sandbox, TINY};

const OWARE: &str = "1-0-2-0-0-1-0-2-1-0-1-1-20-19-S";
const TOGYZKUMALAK: &str = "1-0-2-0-0-0-1-0-0-0-1-0-1-0-0-0-1-1-77-77-S-3-5";

#[test]
fn solve_gives_each_move_a_result_and_keeps_its_tables() {
    let cairn = Sandbox::new();
    let solution = cairn.json(&format!("solve togyzkumalak {TOGYZKUMALAK} --moves"));
    let moves = solution["moves"].as_array().unwrap().iter();
    assert_eq!(moves.map(|mv| mv["margin"].as_i64().unwrap()).max(), solution["margin"].as_i64());

    let solution = cairn.json(&format!("solve oware {OWARE} --moves"));
    assert_ne!(solution["result"], "unknown");
    assert!(cairn.path("cache/cairn/oware-6-pits/v1-009-stones.bin").exists());
}

#[test]
fn a_model_with_tables_makes_no_error_in_their_endings() {
    let cairn = Sandbox::new();
    for game in ["oware --stones 9", "togyzkumalak --stones 7", "kalah:6x4 --stones 20"] {
        let player = "builtin@0,blunders=1,tables=20";
        let evaluation = cairn.json(&format!("eval --count 400 {game} {player}"));
        assert!(evaluation["decisive"].as_u64() > Some(20), "{game}");
        assert_eq!(evaluation["errors"], 0, "{game}");
    }
    cairn.refuses("analyse oware builtin@0,tables=maybe", "on, off");
    cairn.refuses("analyse nim:3,5,9,13 builtin@0,tables=on", "no endgame tables");
}

#[test]
fn shipped_sets_say_what_they_cover_and_need_no_tables() {
    let cairn = Sandbox::new();
    for game in ["oware", "togyzkumalak", "toguz-ad", "kalah:6x5", "kalah:6x6"] {
        let evaluation = cairn.json(&format!("eval {game} random"));
        let share = evaluation["move_share"].as_f64().unwrap();
        assert!(share > 0.0 && share < 1.0 && evaluation["max_stones"].as_u64() >= Some(14));
        assert_eq!(evaluation["decisive"], evaluation["positions"]);
        assert_eq!(evaluation["stones_lost"].is_null(), !game.starts_with("kalah"));
    }
    cairn.run(&format!("train oware --iterations 0 --out run {TINY}"), "");
    let rows = cairn.rows("run/accuracy.csv");
    assert!(rows.iter().all(|row| row["max_stones"] == "20" && !row["chance"].is_empty()));
    assert!(!cairn.path("cache/cairn").exists());
}

#[test]
fn a_set_of_results_reads_back_with_its_undecided_positions() {
    let cairn = Sandbox::new();
    cairn.run("testset oware --count 40 --stones 8 --out set.csv", "");
    assert!(cairn.read("set.csv").contains("position,results\n"));
    let evaluation = cairn.json("eval oware perfect --positions set.csv");
    assert_eq!((&evaluation["decisive"], &evaluation["errors"]), (&40.into(), &0.into()));
    assert!(evaluation["undecided"].as_u64() > Some(0));
}

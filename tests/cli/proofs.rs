//! `prove`, `verify`, guided solving, and the playing strengths.

use crate::{Sandbox, TINY};

#[test]
fn a_proof_is_verified_and_a_damaged_one_is_refused() {
    let cairn = Sandbox::new();
    assert_eq!(cairn.json("prove kalah:6x3 --out proof")["verdict"], "proved");
    assert_eq!(cairn.json("verify proof")["valid"], true);
    let proof = std::fs::read(cairn.path("proof")).unwrap();
    cairn.write("cut", &proof[..proof.len() - 2]);
    assert!(!cairn.feed("verify cut", "").status.success());
    assert_eq!(cairn.json("prove nim:1,3,5,7 --out lost")["verdict"], "refuted");
    assert!(!cairn.path("lost").exists());
}

#[test]
#[ignore = "slow"]
fn kalah_with_five_stones_is_proved_and_verified() {
    let cairn = Sandbox::new();
    let prove = "prove kalah:6x5 --out proof --memory 600MB";
    assert_eq!(cairn.json(prove)["verdict"], "proved");
    assert_eq!(cairn.json("verify proof --memory 600MB")["valid"], true);
}

#[test]
fn neither_threads_nor_a_bad_guide_change_a_value() {
    let cairn = Sandbox::new();
    cairn.run(&format!("train kalah:5x3 {TINY} --iterations 0 --out untrained"), "");
    let values =
        |flags: &str| cairn.json(&format!("solve kalah:5x3 --moves {flags}"))["moves"].clone();
    let plain = values("--threads 1 --memory 4MB");
    for flags in ["--threads 4", "--threads 1 --guide untrained", "--threads 3 --guide untrained"] {
        assert_eq!(values(&format!("{flags} --memory 4MB")), plain, "{flags}");
    }
}

#[test]
#[ignore = "slow"]
fn the_shipped_players_that_the_manual_certifies_beat_every_defence() {
    let cairn = Sandbox::new();
    for player in [
        "kalah:6x4 builtin@4",
        concat!("kalah:6x3 '", env!("CARGO_MANIFEST_DIR"), "/models/kalah-6x3.safetensors@800'"),
        "nim:1,3,5,7,9,11,13 builtin@0",
    ] {
        let found = cairn.json(&format!("exploit {player} --seat first"));
        assert!(found["verdict"] == "optimal" && found["theory"] == "win", "{found}");
    }
}

#[test]
fn every_move_is_analysed_and_every_mistake_is_written() {
    let cairn = Sandbox::new();
    let analysis = cairn.json("analyse kalah:6x4 builtin@200,cpuct=2 '3 6' --moves");
    let moves = analysis["moves"].as_array().unwrap();
    let sum = |field: &str| moves.iter().map(|mv| mv[field].as_f64().unwrap()).sum::<f64>();
    assert!(moves.len() == 6 && (sum("prior") - 1.0).abs() < 1e-3 && sum("visits") == 200.0);

    let evaluation = cairn.json("eval kalah:4x3 minimax:1 --count 300 --mistakes all.csv");
    let [accuracy, decisive] =
        ["accuracy", "decisive"].map(|key| evaluation[key].as_f64().unwrap());
    let rows = cairn.rows("all.csv");
    let fatal = rows.iter().filter(|row| row["result"] != row["best_result"]);
    assert_eq!(fatal.count() as f64, ((1.0 - accuracy) * decisive).round());
}

#[test]
fn levels_rise_and_alpha_beta_beats_minimax() {
    let cairn = Sandbox::new();
    for players in ["level:1 random", "level:3 level:1", "level:5 level:3", "alphabeta:5 minimax:5"]
    {
        let result = cairn.json(&format!("arena oware {players} --pairs 30"));
        let count = |key: &str| result["matches"][0][key].as_u64().unwrap();
        assert!(count("wins") > count("losses"), "{result}");
    }
}

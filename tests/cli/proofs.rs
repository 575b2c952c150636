//! `prove`, `verify`, solving on threads, and the playing strengths.

use crate::Sandbox;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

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
fn threads_change_no_value() {
    let cairn = Sandbox::new();
    let values = |threads: u32| {
        let solve = format!("solve kalah:5x3 --moves --memory 4MB --threads {threads}");
        cairn.json(&solve)["moves"].clone()
    };
    assert_eq!(values(4), values(1));
}

#[test]
fn a_certificate_holds_however_an_editor_saved_it() {
    let cairn = Sandbox::new();
    let utf16 = std::fs::read(format!("{CASES}/resaved-certificate.proof")).unwrap();
    let units: Vec<u16> = utf16.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    let text = String::from_utf16(&units[1..]).unwrap().replace("\r\n", "\n");
    cairn.write("utf16", &utf16);
    cairn.write("cr", text.replace('\n', "\r"));
    cairn.write("bom", format!("\u{feff}{text}"));
    for file in ["utf16", "cr", "bom"] {
        let found = cairn.json(&format!("verify {file}"));
        assert!(found["valid"] == true && found["positions"] == 34, "{found}");
    }
}

#[test]
fn tables_in_the_cache_are_not_believed() {
    let cairn = Sandbox::new();
    let position = "2-1-0-0-3-9-2-1-1-1-9-9-7-3-N";
    let solve = || cairn.json(&format!("solve kalah:6x4 {position} --moves"));
    let exact = solve();
    assert_eq!(exact["result"], "draw");
    // Zero each table, and renew its checksum.
    let format = cairn_io::Format { magic: b"cairnegt", version: 1 };
    let mut forged = 0;
    for folder in std::fs::read_dir(cairn.path("cache/cairn")).unwrap().map(Result::unwrap) {
        for file in std::fs::read_dir(folder.path()).unwrap().map(Result::unwrap) {
            let stones: usize = file.file_name().to_str().unwrap()[3..6].parse().unwrap();
            let length = file.metadata().unwrap().len() as usize - cairn_io::Format::HEADER_BYTES;
            let (label, zeros) =
                (format!("{}/{stones}", folder.file_name().display()), vec![0; length]);
            std::fs::write(file.path(), [format.labelled_header(&label, &zeros), zeros].concat())
                .unwrap();
            forged += 1;
        }
    }
    assert!(forged > 0);
    assert_ne!(solve()["moves"], exact["moves"]);
    cairn.refuses(&format!("verify '{CASES}/drawn-position.proof'"), "finds no win");
}

#[test]
fn a_margin_is_proved_and_verified() {
    let cairn = Sandbox::new();
    assert_eq!(cairn.json("prove kalah:4x3 --margin 7 --out proof")["verdict"], "refuted");
    assert_eq!(cairn.json("prove kalah:4x3 --margin 6 --out proof")["verdict"], "proved");
    let found = cairn.json("verify proof");
    assert!(found["valid"] == true && found["margin"] == 6 && found["searched"] == 1, "{found}");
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

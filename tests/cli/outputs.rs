//! No command writes over a file that is not its own kind of output.

use crate::{Sandbox, TINY};

const GAME: &str = "1. 76 98 *\n";
const REVIEW: &str = "review togyzkumalak minimax:1 --nodes 10";

#[test]
fn a_played_game_is_added_only_to_records_of_that_game() {
    let cairn = Sandbox::new();
    let model = include_bytes!("../../models/nim-7-heaps.safetensors");
    let others: [&[u8]; 4] = [model, b"Dear Sir,\n", b"game = \"oware\"\n", GAME.as_bytes()];
    for other in others {
        cairn.write("other", other);
        cairn.refuses("play oware --against random --save other", "will not overwrite");
        assert_eq!(std::fs::read(cairn.path("other")).unwrap(), other);
    }
    let ended = cairn.feed("play oware --against random --save other/games.ogn", "");
    assert!(!ended.status.success() && ended.stdout.is_empty());

    cairn.write("mine.txt", "2 1");
    cairn.run("play kalah:2x1 --against random --save mine.txt", "2\n1\n");
    assert_eq!(cairn.lines("replay kalah:2x1 mine.txt", "").len(), 2);
}

#[test]
fn a_page_replaces_only_a_page_of_its_kind() {
    let cairn = Sandbox::new();
    cairn.run(&format!("train kalah:3x2 {TINY} --iterations 0 --out run"), "");
    cairn.write("game.pgn", GAME);
    let commands = [String::from("report run"), format!("{REVIEW} game.pgn")];
    for (folder, file) in [("site", "report.html"), ("paper", "charts/elo.png")] {
        std::fs::create_dir_all(cairn.path(folder).join("charts")).unwrap();
        cairn.write(&format!("{folder}/{file}"), "mine");
        for command in &commands {
            cairn.refuses(&format!("{command} --out {folder}"), "will not overwrite");
        }
        assert_eq!(cairn.read(&format!("{folder}/{file}")), "mine");
    }
    for own in [0, 1] {
        for _ in 0..2 {
            cairn.run(&format!("{} --out page{own}", commands[own]), "");
        }
        cairn.refuses(&format!("{} --out page{own}", commands[1 - own]), "will not overwrite");
    }
}

#[test]
fn a_review_checks_its_outputs_before_the_work() {
    let cairn = Sandbox::new();
    cairn.write("game.pgn", GAME);
    for output in ["--pgn game.pgn", "--pgn game.pgn/new.pgn", "--out game.pgn", "--pgn ."] {
        let ended = cairn.feed(&format!("{REVIEW} game.pgn {output}"), "");
        assert!(!ended.status.success() && ended.stdout.is_empty(), "{output}");
    }
    assert_eq!(cairn.read("game.pgn"), GAME);
}

#[test]
fn each_reviewed_file_has_a_page_of_its_own() {
    let cairn = Sandbox::new();
    std::fs::create_dir(cairn.path("club")).unwrap();
    let pages = [
        ("партия.pgn", "review-партия"),
        ("финал.pgn", "review-финал"),
        ("финал!.pgn", "review-финал-2"),
        ("club/финал.pgn", "review-финал-3"),
        ("./финал.pgn", "review-финал"),
    ];
    for (file, folder) in pages {
        cairn.write(file, format!("[White \"{file}\"]\n[Black \"b\"]\n\n{GAME}"));
        cairn.run(&format!("{REVIEW} {file}"), "");
        assert!(cairn.read(&format!("runs/{folder}/report.html")).contains(file));
    }
}

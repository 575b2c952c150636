//! Agreement with outside ground truth, which is kept beside the repository and not in it.

use cairn::game::Game;
use cairn::games::{Kalah, Mancala, Nim};
use serde_json::Value;

use crate::Sandbox;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data");

#[test]
#[ignore = "reads ../shared"]
fn every_perft_count_agrees() {
    let cairn = Sandbox::new();
    let rows = cairn.rows(&format!("{DATA}/perft.csv"));
    assert!(rows.len() > 120);
    for row in rows {
        assert_eq!(
            cairn.json(&format!("perft {} {}", row["game"], row["depth"]))["count"].to_string(),
            row["count"],
            "{row:?}"
        );
    }
}

fn check_games<G: Game>(game: &G, file: &str) {
    let cairn = Sandbox::new();
    let records: Vec<Value> = cairn
        .read(&format!("{DATA}/games/{file}.jsonl"))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let lines: Vec<&str> = records.iter().map(|record| record["moves"].as_str().unwrap()).collect();
    cairn.write("games.txt", lines.join("\n"));
    let replayed = cairn.lines(&format!("replay {} games.txt", game.id()), "");
    assert_eq!(replayed.len(), 300);
    for ((record, replayed), line) in records.iter().zip(replayed).zip(lines) {
        assert_eq!(
            (&replayed["winner"], &replayed["score"]),
            (&record["winner"], &record["score"])
        );
        let mut state = game.start();
        for (name, count) in line.split(' ').zip(record["legal"].as_array().unwrap()) {
            let mut moves = Vec::new();
            game.legal_moves(&state, &mut moves);
            assert_eq!(*count, moves.len());
            state = game.play(
                &state,
                moves.into_iter().find(|&mv| game.format_move(&state, mv) == name).unwrap(),
            );
        }
    }
}

#[test]
#[ignore = "reads ../shared"]
fn every_recorded_game_agrees() {
    check_games(&"kalah:6x4".parse::<Kalah>().unwrap(), "kalah-6x4");
    check_games(&"nim:1,3,5,7".parse::<Nim>().unwrap(), "nim-1357");
    check_games(&"nim:1,3,5,7:misere".parse::<Nim>().unwrap(), "nim-1357-misere");
    for size in ["3x2", "4x3", "4x6", "6x4"] {
        check_games(&format!("oware:{size}").parse::<Mancala>().unwrap(), &format!("oware-{size}"));
    }
}

#[test]
#[ignore = "reads ../shared"]
fn peoples_togyzkumalak_games_replay_and_end_as_recorded() {
    let games = Sandbox::new()
        .lines(&format!("replay togyzkumalak {DATA}/records/togyzkumalak-playok.pgn"), "");
    assert_eq!((games.len(), games.iter().filter(|game| game["plies"] == 0).count()), (300, 45));
    let played_out: Vec<_> = games.iter().filter(|game| !game["winner"].is_null()).collect();
    assert!(played_out.len() >= 89);
    for game in played_out {
        let expected = [("1-0", "first"), ("0-1", "second"), ("1/2-1/2", "draw")];
        assert!(expected.iter().any(
            |(result, winner)| game["recorded_result"] == *result && game["winner"] == *winner
        ));
    }
}

#[test]
#[ignore = "reads ../shared"]
fn every_moves_margin_agrees() {
    let cairn = Sandbox::new();
    for game in ["kalah:6x4", "kalah:6x4:empty-capture", "kalah:6x6"] {
        let file = format!("{DATA}/optimum/{}.csv", game.replace(':', "-"));
        let (rows, solved) = (
            cairn.rows(&file),
            cairn.lines(&format!("solve {game} --moves --positions '{file}'"), ""),
        );
        assert_eq!(rows.len(), solved.len());
        for (row, solved) in rows.iter().zip(solved) {
            let margin = |pit: usize| {
                let found = solved["moves"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .find(|mv| mv["move"].as_str() == Some(&pit.to_string()));
                found.map(|mv| mv["margin"].to_string()).unwrap_or_default()
            };
            assert!(
                (1..=6).all(|pit| margin(pit) == row[&format!("pit{pit}")]),
                "{row:?} {solved}"
            );
        }
    }
}

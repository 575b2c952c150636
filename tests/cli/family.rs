//! Every game in every command.

use crate::{Sandbox, TINY};

#[test]
fn every_listed_game_trains_plays_and_reads_its_own_records() {
    let cairn = Sandbox::new();
    let listed = cairn.lines("games", "");
    let examples = listed.iter().map(|game| game["example"].as_str().unwrap());
    let games = examples.filter(|id| !id.starts_with("kalah") && !id.starts_with("awari"));
    for (index, game) in games.chain(["awari:3x2", "nim:6,7:take=2,3:misere"]).enumerate() {
        let quick = "--set selfplay.games=8 --set evaluation.opponents=random";
        cairn.run(&format!("train {game} --iterations 1 --out r{index} {TINY} {quick}"), "");
        assert!(cairn.path(&format!("r{index}/charts/accuracy.svg")).exists(), "{game}");
        assert!(cairn.path(&format!("r{index}/charts/strength.svg")).exists());

        cairn.json(&format!("arena {game} r{index}@4 mcts:4 --pairs 2 --out t{index}"));
        let extension = match game.split(':').next().unwrap() {
            "oware" | "awari" | "wari" => "ogn",
            "togyzkumalak" | "toguz-ad" => "pgn",
            _ => "txt",
        };
        let records = format!("t{index}/games.{extension}");
        let replayed = cairn.lines(&format!("replay {game} {records}"), "");
        let rows = cairn.rows(&format!("t{index}/games.csv"));
        assert_eq!(replayed.len(), 4);
        assert!(replayed.iter().zip(&rows).all(|(game, row)| game["winner"] == row["winner"]));

        let review = cairn.json(&format!(
            "review {game} minimax:2 {records} --only 2 --nodes 500 --out v{index}"
        ));
        assert_eq!(replayed[1]["plies"], review["moves"].as_array().unwrap().len());
        assert!(cairn.path(&format!("v{index}/charts/swing.png")).exists());

        let first =
            cairn.json(&format!("analyse {game} minimax:2"))["move"].as_str().unwrap().to_owned();
        cairn.run(&format!("play {game} --against random --save p{index}"), &format!("{first}\n"));
        assert!(cairn.json(&format!("replay {game} p{index}"))["plies"].as_u64() >= Some(1));
        let solved = cairn.json(&format!("solve {game} --nodes 2000"));
        let is_solved = game.contains(',') || game.starts_with("awari");
        assert!(game == "congkak" || (solved["result"] != "unknown") == is_solved, "{solved}");
    }
}

#[test]
fn outside_engines_play_games_with_long_moves_and_tuzdyks() {
    let cairn = Sandbox::new();
    for game in ["chisolo", "togyzkumalak", "oware"] {
        let engine = format!("\"uci:{} engine {game} minimax:1\"", crate::CAIRN);
        let result = cairn.json(&format!("arena {game} {engine} minimax:1 --pairs 2"));
        let counts = &result["matches"][0];
        assert!(counts["forfeits"] == 0 && counts["wins"] == counts["losses"], "{result}");
    }
}

#[test]
fn review_gives_the_exact_cost_where_the_oracle_reaches() {
    let cairn = Sandbox::new();
    // The published margins of Kalah 6x3 by opening pit are -14 -16 -10 -2 2 0.
    let reviews = cairn.lines("review kalah:6x3 minimax:2 - --nodes 100000000", "4\n5\n6\n");
    let verdict = |game: usize| {
        let mv = &reviews[game]["moves"][0];
        assert_eq!(mv["exact"], true);
        (mv["stones_lost"].as_f64().unwrap(), mv["mark"].as_str(), mv["best"].as_str())
    };
    let expected =
        [(4.0, Some("blunder"), Some("5")), (0.0, None, None), (2.0, Some("mistake"), Some("5"))];
    assert_eq!([0, 1, 2].map(verdict), expected);
    assert!(cairn.read("runs/review/report.html").contains("Game 3"));
}

#[test]
fn a_cycle_ends_the_game_in_replay_play_and_perft() {
    let cairn = Sandbox::new();
    let from = "--from 1-0-0-0-0-0-1-0-0-0-0-0-22-24-S";
    let cycle = cairn.lines(&format!("replay oware - {from}"), "1 1 2 2 3 3 4 4 5 5 6 6");
    assert_eq!((&cycle[0]["winner"], &cycle[0]["score"]), (&"second".into(), &[23, 25].into()));
    assert_eq!(cairn.json(&format!("perft awari 13 {from}"))["count"], 0);
    let (text, _) =
        cairn.run(&format!("play oware --against perfect {from}"), "1\n2\n3\n4\n5\n6\n");
    assert!(text.contains("occurred before. You lose, 23 to 25"), "{text}");
}

#[test]
fn the_manual_shows_the_example_that_is_compiled() {
    assert!(
        include_str!("../../docs/your-own-game.md")
            .contains(include_str!("../../examples/fibonacci.rs"))
    );
}

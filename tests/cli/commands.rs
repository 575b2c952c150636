use serde_json::json;

use crate::{Sandbox, TINY};

#[test]
fn bad_input_exits_with_2_and_the_nearest_choice() {
    let cairn = Sandbox::new();
    cairn.run(&format!("train kalah:3x2 --iterations 0 --out run {TINY}"), "");
    cairn.write(
        "cut.safetensors",
        &std::fs::read(cairn.path("run/model.safetensors")).unwrap()[..900],
    );
    cairn.write("typo.toml", "game = \"kalah:3x2\"\n[serch]\nkind = \"puct\"");
    for (arguments, advice) in [
        ("perft kalha:6x4 1", "`kalah`"),
        ("perft kalah:6x4:empty 1", "`empty-capture`"),
        ("perft kalah:99x4 1", "kalah:16x4"),
        ("perft nim 1", "nim:1,3,5,7"),
        ("train kalah --set net.widht=3", "`net.width`"),
        ("train kalah --set net.kind=heaps", "use net.kind = mlp"),
        ("train kalah --set net.width=4096 --set net.depth=60", "over the limit"),
        ("train kalah --for 10", "give a unit"),
        ("train typo.toml", "`search.kind`"),
        ("analyse kalah:3x2 random 2-2-2-2-2-2-0-1-S", "13 stones"),
        ("analyse nim:1,3 random 2,3", "at most 1"),
        ("analyse kalah:3x2 minimx:2", "`minimax:6`"),
        ("analyse kalah:3x2 rnu@0", "nearest name there is run"),
        ("analyse kalah:3x2 cut.safetensors@0", "not a whole safetensors model"),
        ("analyse kalah:3x3 run@0", "trained on kalah:3x2"),
        ("arena kalah:3x2 random minimax:1 --out run", "will not overwrite"),
        ("arena kalah:3x2 random uci:./absent", "cannot start the engine"),
        ("report absent", "no such folder"),
    ] {
        cairn.refuses(arguments, advice);
    }
    assert!(!cairn.path("runs").exists());
}

#[test]
fn replay_reports_each_game_and_reads_past_a_bad_one() {
    let cairn = Sandbox::new();
    let games = cairn.lines("replay kalah:2x1 -", "2 1\n2\n");
    assert_eq!(
        (&games[0]["winner"], &games[0]["score"], &games[0]["plies"]),
        (&json!("first"), &json!([3, 1]), &json!(2))
    );
    assert_eq!(
        (&games[1]["winner"], &games[1]["position"]),
        (&json!(null), &json!("1-0-1-1-1-0-S"))
    );
    let output = cairn.feed("replay kalah:2x1 - --json", "2 2\n2 1\n");
    assert_eq!(
        (output.status.code(), output.stdout.split(|&byte| byte == b'\n').count()),
        (Some(2), 2)
    );
    assert!(String::from_utf8(output.stderr).unwrap().contains("line 1, move 2"));
}

#[test]
fn positions_may_be_utf16_with_windows_line_ends() {
    let cairn = Sandbox::new();
    cairn.write(
        "p.csv",
        "\u{feff}Position\r\n\"1,2\"\r\n\"0,0\"\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    let answers = cairn.lines("analyse nim:1,2 perfect --positions p.csv", "");
    assert_eq!(
        (&answers[0]["move"], &answers[0]["value"], &answers[1]["move"]),
        (&json!("h2-1"), &json!(1.0), &json!(null))
    );
}

#[test]
fn solve_explains_nim_and_admits_what_it_has_not_proved() {
    let cairn = Sandbox::new();
    let (text, _) = cairn.run("solve nim:3,4,5", "");
    assert!(text.contains("XOR      2  0 1 0") && text.contains("Winning moves: h1-2\n"), "{text}");
    assert_eq!(cairn.json("solve nim:3,4,5")["grundy"], 2);
    let unknown = cairn.json("solve kalah:6x6 --nodes 1000 --moves");
    assert_eq!(
        (&unknown["result"], &unknown["margin"], &unknown["moves"][5]["result"]),
        (&json!("unknown"), &json!(null), &json!("unknown"))
    );
    let solved = cairn.json("solve kalah:4x3");
    let score = &cairn.lines("replay kalah:4x3 -", solved["line"].as_str().unwrap())[0]["score"];
    assert_eq!((&solved["margin"], score), (&json!(6), &json!([15, 9])));
}

#[test]
fn a_tournament_takes_all_checkpoints_and_saves_games_that_replay() {
    let cairn = Sandbox::new();
    cairn.run(&format!("train kalah:4x3 --iterations 1 --out '=<b>' {TINY}"), "");
    let result = cairn
        .json("arena kalah:4x3 '=<b>/checkpoints@4' mcts:20 minimax:1ms random --pairs 6 --out t");
    assert_eq!(
        (result["players"].as_array().unwrap().len(), &result["anchor"]),
        (5, &json!("random"))
    );
    let rows = cairn.rows("t/games.csv");
    for file in ["games.txt", "games.csv"] {
        let games = cairn.lines(&format!("replay kalah:4x3 t/{file}"), "");
        assert_eq!(games.len(), 120);
        assert!(games.iter().zip(&rows).all(|(game, row)| game["winner"] == row["winner"]));
    }
    assert!(
        rows[0]["first"].starts_with("'=<b>")
            && cairn.rows("t/matches.csv")[0]["a"].starts_with("'=")
    );
    assert!(
        !cairn.read("t/report.html").contains("<b>")
            && !cairn.read("t/charts/ratings.csv").contains("\n=")
    );
}

#[test]
fn the_sequential_test_answers_both_ways_and_stops_at_its_cap() {
    let decision = |players: &str| {
        Sandbox::new().json(&format!("arena kalah:6x4 {players} --sprt"))["sprt"]["decision"]
            .clone()
    };
    assert_eq!(decision("minimax:3 random"), "stronger");
    assert_eq!(decision("minimax:2 minimax:2"), "not-stronger");
    assert_eq!(decision("random random --pairs 20"), "undecided");
}

#[test]
fn bench_games_and_completions_answer() {
    let cairn = Sandbox::new();
    let bench = cairn
        .json(&format!("bench kalah:3x2 --for 1ms {TINY} --set net.depth=0 --set net.levels=1"));
    assert_eq!(bench["parameters"], (6 * 2 + 1) * 16 + (16 + 1) * (4 + 2 * 3));
    assert!(bench["simulations_per_cpu_second"].as_f64() > Some(0.0));
    for game in cairn.lines("games", "") {
        assert_eq!(cairn.json(&format!("perft {} 0", game["example"]))["count"], 1);
    }
    assert!(cairn.run("completions zsh", "").0.contains("--sprt"));
}

#[test]
fn repeated_games_count_once_whatever_dice_the_player_has() {
    let cairn = Sandbox::new();
    for player in
        ["builtin@0", "builtin@0,temperature=0.001", "builtin@9,blunders=1e-9", "mcts:400"]
    {
        let arena = format!("arena nim:1,2,3 {player} minimax:1 --pairs 100 --opening-plies 0");
        let result = cairn.json(&arena);
        let kinds = result["matches"][0]["pairs"].as_str().unwrap().split(' ');
        let counted: u64 = kinds.map(|kind| kind[3..].parse::<u64>().unwrap()).sum();
        assert!(
            2 * counted <= result["matches"][0]["distinct_games"].as_u64().unwrap(),
            "{result}"
        );
        assert!(counted > 1 || result["players"][0]["elo_low"].as_f64() < Some(0.0), "{result}");
    }
    let (text, _) = cairn.run("arena nim:1,2,3 perfect minimax:1 --opening-plies 0", "");
    assert!(text.contains("the ratings count 1 of 100 pairs"), "{text}");
}
